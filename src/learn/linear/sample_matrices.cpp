#include "learn/linear/sample_matrices.hpp"

#include <algorithm>
#include <utility>

#include "core/parallel.hpp"
#include "core/stop.hpp"
#include "feature/fold_transform.hpp"

namespace foldgrid::linear {
namespace {

/// The size of some types' evidence.
struct EvidenceSize {
  double column_count = 0;
  double entry_count = 0;
  /// The same for the types that have real values.
  double real_column_count = 0;
  double real_entry_count = 0;

  EvidenceSize operator+(const EvidenceSize& other) const {
    return {column_count + other.column_count, entry_count + other.entry_count,
            real_column_count + other.real_column_count, real_entry_count + other.real_entry_count};
  }
};

EvidenceSize make_size(double column_count, double entry_count, bool has_real_values) {
  return {column_count, entry_count, has_real_values ? column_count : 0,
          has_real_values ? entry_count : 0};
}

/// A table counts the pairs of its columns.
constexpr double kMaxTableColumns = 4096;

/// Whether the primal solver is the faster one: there are few columns, each in many rows.
bool is_table(const EvidenceSize& size, double row_count, double part_count) {
  constexpr double kMinRowsPerColumn = 2;
  constexpr double kMinEntriesPerColumn = 24;
  // A bag of words may have few columns too, but they are far sparser.
  constexpr double kMinDensity = 1.0 / 32;
  // Real columns are stored densely, and each problem inverts their covariance.
  constexpr double kMinRealDensity = 1.0 / 16;
  constexpr double kMaxRealPairsPerRow = 64;
  constexpr double kMaxRealColumns = 1024;
  const double part_real_count = size.real_column_count / part_count;
  return size.column_count <= std::min(kMaxTableColumns, row_count / kMinRowsPerColumn) &&
         size.entry_count >= kMinEntriesPerColumn * size.column_count &&
         size.entry_count >= kMinDensity * size.column_count * row_count / part_count &&
         size.real_entry_count >= kMinRealDensity * part_real_count * row_count &&
         part_real_count * size.real_column_count <= kMaxRealPairsPerRow * row_count &&
         part_real_count <= kMaxRealColumns;
}

EvidenceSize measure_evidence(const TypeEvidence& type, std::span<const std::uint32_t> instances) {
  std::vector<std::uint8_t> is_present(type.evidence_count);
  std::size_t entry_count = 0;
  bool has_real_values = false;
  for (const std::uint32_t i : instances) {
    for (const EvidenceId id : type.rows[i]) is_present[to_index(id)] = 1;
    entry_count += type.rows[i].size();
    if (has_real_values || type.values.empty()) continue;
    const auto values = std::span(type.values).subspan(type.rows.offsets[i], type.rows[i].size());
    has_real_values = std::ranges::any_of(values, [](float value) { return value != 1; });
  }
  return make_size(static_cast<double>(std::ranges::count(is_present, 1)),
                   static_cast<double>(entry_count), has_real_values);
}

std::vector<const TypeEvidence*> select_types(std::span<const TypeEvidence* const> types,
                                              std::span<const SettingCells> settings) {
  std::vector<const TypeEvidence*> selected_types(types.size());
  for (const SettingCells& group : settings) {
    for (const TypeId type : group.setting.types)
      selected_types[to_index(type)] = types[to_index(type)];
  }
  return selected_types;
}

/// The number of leading `settings` whose types together have at most kMaxTableColumns.
std::size_t count_settings_per_table(std::span<const SettingCells> settings,
                                     std::vector<EvidenceSize> sizes) {
  double column_count = 0;
  for (std::size_t i = 0; i < settings.size(); ++i) {
    for (const TypeId type : settings[i].setting.types) {
      column_count += std::exchange(sizes[to_index(type)].column_count, 0);
    }
    if (column_count > kMaxTableColumns) return i;
  }
  return settings.size();
}

}  // namespace

bool needs_sample_matrices(const Dataset& dataset, const Solver& solver, const Setting& setting) {
  // A fixed test set may add columns that the training rows lack.
  const double column_fraction = dataset.folds.count == 1 ? 0.25 : 1;
  EvidenceSize size;
  for (const TypeId id : setting.types) {
    const TypeEvidence& type = dataset.types[to_index(id)];
    if (!type.unfitted_templates.empty()) return true;
    size = size + make_size(column_fraction * type.evidence_count,
                            setting.train_share * static_cast<double>(type.rows.items.size()),
                            !type.values.empty());
  }
  return solver.has_table_solver(setting.loss) &&
         is_table(size, setting.train_share * static_cast<double>(dataset.size()),
                  dataset.part_count);
}

bool prefers_sample_matrices(const Dataset& dataset, const Solver& solver) {
  Setting setting;
  for (std::size_t i = 0; i < dataset.types.size(); ++i) setting.types.push_back(narrow<TypeId>(i));
  return needs_sample_matrices(dataset, solver, setting);
}

void visit_sample_matrices(const Dataset& dataset, const Solver& solver,
                           std::span<const SettingCells> settings, const MatricesVisitor& visit) {
  const Split split = settings.front().setting.split;
  const double train_share = settings.front().setting.train_share;
  MatrixSource source{.dataset = dataset};
  source.trainable_instances = get_training_instances(dataset, split, train_share);
  source.test_only_instances = get_test_indices(dataset.folds, split);
  const auto excluded_instances = get_excluded_instances(dataset, split, train_share);

  std::vector<const TypeEvidence*> types;
  types.reserve(dataset.types.size());
  for (const TypeEvidence& type : dataset.types) types.push_back(&type);
  types = select_types(types, settings);
  std::vector<TypeEvidence> refitted_types(types.size());
  std::vector<EvidenceSize> sizes(types.size());
  parallel_for(types.size(), [&](std::size_t index) {
    if (types[index] == nullptr) return;
    throw_if_stopped();
    if (const auto type = narrow<TypeId>(index); needs_refit(dataset, type, train_share)) {
      refitted_types[index] =
          refit_evidence(dataset, type, fit_type_scales(*types[index], excluded_instances));
      types[index] = &refitted_types[index];
    }
    sizes[index] = measure_evidence(*types[index], source.trainable_instances);
  });

  std::vector<SettingCells> table_settings;
  std::vector<SettingCells> other_settings;
  for (const SettingCells& group : settings) {
    EvidenceSize size;
    for (const TypeId type : group.setting.types) size = size + sizes[to_index(type)];
    const bool has_table =
        solver.has_table_solver(group.setting.loss) &&
        is_table(size, static_cast<double>(source.trainable_instances.size()), dataset.part_count);
    (has_table ? table_settings : other_settings).push_back(group);
  }
  const auto visit_settings = [&](std::span<const SettingCells> selected_settings, bool has_table) {
    source.types = select_types(types, selected_settings);
    source.is_table = has_table;
    source.is_folding_enabled = !has_table && solver.unfold_weights != nullptr;
    visit(Matrices(source, solver), selected_settings);
  };
  for (std::span remaining_settings = table_settings; !remaining_settings.empty();) {
    const std::size_t count = count_settings_per_table(remaining_settings, sizes);
    visit_settings(remaining_settings.first(count), /*has_table=*/true);
    remaining_settings = remaining_settings.subspan(count);
  }
  if (!other_settings.empty()) visit_settings(other_settings, /*has_table=*/false);
}

}  // namespace foldgrid::linear
