#include "grid/leaks/column_summary.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "core/group_by.hpp"

namespace foldgrid {
namespace {

double compute_design_effect(const LabelSample& sample) {
  if (sample.groups.empty()) return 1;
  const ColumnSummary groups(encode_keys(sample.groups), sample);
  // One group gives no estimate of the variance between groups.
  if (groups.value_count < 2) return 1;
  double mean_size = 0;
  for (const double size : groups.row_counts) mean_size += size * size / sample.size();
  return 1 + (mean_size - 1) * std::max(0.0, groups.strength);
}

/// The label frequencies of key 0 and of each other key that occurs, in ascending order.
/// `get_key(row)` is at most `max_key`.
RaggedArray<LabelFrequency> count_key_labels(const LabelSample& sample, std::size_t max_key,
                                             const auto& get_key) {
  constexpr std::size_t kMaxCountersPerRow = 8;
  const std::size_t label_count = sample.label_counts.size();
  RaggedArray<LabelFrequency> cells;
  const auto end_key = [&] {
    if (cells.empty() || cells.items.size() > cells.offsets.back()) cells.end_row();
  };
  if (max_key * label_count <= kMaxCountersPerRow * sample.size()) {
    std::vector<std::uint32_t> counts((max_key + 1) * label_count);
    for (std::size_t row = 0; const LabelId label : sample.labels)
      ++counts[get_key(row++) * label_count + to_index(label)];
    for (auto count = counts.begin(); count != counts.end(); end_key()) {
      for (std::size_t label = 0; label < label_count; ++label, ++count) {
        if (*count > 0) cells.items.push_back({static_cast<LabelId>(label), *count});
      }
    }
    return cells;
  }
  // A stable sort by key leaves the labels of each key in ascending order.
  const auto labels = group_by<LabelId>(max_key + 1, [&](const auto& emit) {
    for (const std::uint32_t row : sample.rows_by_label) emit(get_key(row), sample.labels[row]);
  });
  for (std::size_t key = 0; key <= max_key; ++key, end_key()) {
    for (LabelId previous_label = kNoLabel; const LabelId label : labels[key]) {
      if (std::exchange(previous_label, label) != label) cells.items.push_back({label});
      ++cells.items.back().count;
    }
  }
  return cells;
}

/// The number of pairs of one row of `left` and one of `right` with the same label.
double count_agreeing_pairs(std::span<const LabelFrequency> left,
                            std::span<const LabelFrequency> right) {
  double pair_count = 0;
  auto right_it = right.begin();
  for (const auto [label, count] : left) {
    while (right_it != right.end() && right_it->label < label) ++right_it;
    if (right_it != right.end() && right_it->label == label)
      pair_count += 1.0 * count * right_it->count;
  }
  return pair_count;
}

double compute_log_evidence(const ColumnSummary& column) {
  const double design_effect = column.sample.design_effect;
  double max_log_evidence = 0;
  for (const double concentration : {0.05, 0.5, 5.0, 50.0}) {
    double sum = 0;
    for (std::size_t code = 1; code <= column.value_count; ++code) {
      const double size = column.row_counts[code] / design_effect;
      if (size <= 1) continue;
      sum += std::lgamma(concentration) - std::lgamma(concentration + size);
      for (const auto [label, count] : column.cells[code]) {
        const double fraction = 1.0 * column.label_counts[to_index(label)] / column.filled_count;
        const double prior = concentration * fraction;
        const double weight = count / design_effect;
        sum += std::lgamma(prior + weight) - std::lgamma(prior) - weight * std::log(fraction);
      }
    }
    max_log_evidence = std::max(max_log_evidence, sum);
  }
  return max_log_evidence;
}

void measure_association(ColumnSummary& column) {
  if (column.distinct_label_count < 2 || column.value_count == column.filled_count) return;
  const double row_count = column.filled_count;
  double total_impurity = row_count;
  for (const double count : column.label_counts) total_impurity -= count * count / row_count;
  total_impurity /= row_count - 1;

  double within_value_impurity = 0;
  double adjacent_impurity = 0;
  double adjacent_weight = 0;
  double repeated_count = 0;
  for (std::size_t code = 1; code <= column.value_count; ++code) {
    const double size = column.row_counts[code];
    within_value_impurity +=
        size - count_agreeing_pairs(column.cells[code], column.cells[code]) / size;
    if (size > 1) repeated_count += size;
    if (code == 1) continue;
    const double previous_size = column.row_counts[code - 1];
    const double weight = std::min(size, previous_size);
    adjacent_weight += weight;
    adjacent_impurity +=
        weight * (1 - count_agreeing_pairs(column.cells[code - 1], column.cells[code]) /
                          (size * previous_size));
  }
  column.strength = 1 - within_value_impurity / (row_count - column.value_count) / total_impurity;
  if (adjacent_weight > 0)
    column.adjacent_strength = 1 - adjacent_impurity / adjacent_weight / total_impurity;
  column.repeated_fraction = repeated_count / row_count;
}

/// Whether rows with equal `keys` have equal `values`, among the rows where `column` is filled.
bool is_functional_dependency(std::span<const std::uint32_t> keys,
                              std::span<const std::uint32_t> values, const EncodedColumn& column) {
  std::vector<std::uint32_t> last_values(std::ranges::max(keys) + 1);
  for (std::size_t row = 0; row < keys.size(); ++row) {
    if (column.codes[row] == kMissingCode) continue;
    const std::uint32_t previous_value = std::exchange(last_values[keys[row]], values[row]);
    if (previous_value != 0 && previous_value != values[row]) return false;
  }
  return true;
}

}  // namespace

LabelSample make_label_sample(const Task& task, std::size_t column_count) {
  constexpr double kFalsePositiveRate = 0.001;
  const Instances& instances = task.instances;
  std::vector<bool> is_copy(instances.size());
  for (std::size_t set = 0; set < instances.copy_sets.size(); ++set) {
    for (const std::uint32_t copy : instances.copy_sets[set].subspan(1)) is_copy[copy] = true;
  }
  LabelSample sample{
      .label_names = instances.label_names,
      .label_counts = std::vector<std::uint32_t>(instances.label_names.size()),
      .min_log_evidence = std::log(static_cast<double>(column_count) / kFalsePositiveRate)};
  for (std::uint32_t instance = 0; instance < task.train_count; ++instance) {
    if (is_copy[instance]) continue;
    sample.instances.push_back(instance);
    sample.labels.push_back(instances.gold[instance].front());
    ++sample.label_counts[to_index(sample.labels.back())];
    if (!instances.groups.empty())
      sample.groups.push_back(std::to_underlying(instances.groups[instance]) + 1);
  }
  sample.rows_by_label = group_by<std::uint32_t>(sample.label_counts.size(), [&](const auto& emit) {
                           for (std::uint32_t row = 0; row < sample.size(); ++row)
                             emit(to_index(sample.labels[row]), row);
                         }).items;
  sample.design_effect = compute_design_effect(sample);
  return sample;
}

ColumnSummary::ColumnSummary(EncodedColumn column, const LabelSample& label_sample)
    : ColumnSummary(count_key_labels(label_sample, column.value_count,
                                     [&](std::size_t row) { return column.codes[row]; }),
                    label_sample) {
  EncodedColumn::operator=(std::move(column));
}

ColumnSummary::ColumnSummary(RaggedArray<LabelFrequency> label_frequencies,
                             const LabelSample& label_sample)
    : sample(label_sample),
      cells(std::move(label_frequencies)),
      row_counts(cells.size()),
      label_counts(sample.label_counts) {
  value_count = narrow<std::uint32_t>(cells.size() - 1);
  for (std::size_t code = 0; code <= value_count; ++code) {
    for (const LabelFrequency cell : cells[code]) row_counts[code] += cell.count;
  }
  for (const auto [label, count] : cells[kMissingCode]) label_counts[to_index(label)] -= count;
  filled_count = sample.size() - row_counts[kMissingCode];
  distinct_label_count =
      narrow<std::uint32_t>(label_counts.size() - std::ranges::count(label_counts, 0U));
  measure_association(*this);
}

double ColumnSummary::get_log_evidence() const {
  constexpr double kNegligibleStrength = 0.02;
  if (!log_evidence_)
    log_evidence_ = strength >= kNegligibleStrength ? compute_log_evidence(*this) : 0;
  return *log_evidence_;
}

bool ColumnSummary::is_free_text() const {
  constexpr std::size_t kMinSpacesPerValue = 3;
  if (is_numeric() || is_mostly_repeated()) return false;
  std::size_t space_count = 0;
  for (const std::string_view value : values) space_count += std::ranges::count(value, ' ');
  return space_count >= kMinSpacesPerValue * value_count;
}

bool ColumnSummary::is_nested_in_groups() const {
  return !sample.groups.empty() && is_functional_dependency(codes, sample.groups, *this);
}

bool ColumnSummary::contains_groups() const {
  return sample.groups.empty() || is_functional_dependency(sample.groups, codes, *this);
}

bool ColumnSummary::has_smooth_trend() const {
  // With few values, the one step between two labels is a large fraction of all steps.
  constexpr std::size_t kMinManyValueCount = 10;
  return adjacent_strength >= (value_count >= kMinManyValueCount ? 0.5 : 0.25) * strength;
}

double measure_pair_strength(const ColumnSummary& first, const ColumnSummary& second) {
  const auto get_key = [&](std::size_t row) { return get_pair_key(first, second, row); };
  const std::size_t max_key = std::size_t{first.value_count} * second.value_count;
  return ColumnSummary(count_key_labels(first.sample, max_key, get_key), first.sample).strength;
}

double compute_total_entropy(std::span<const std::uint32_t> counts) {
  const double total = std::ranges::fold_left(counts, 0.0, std::plus());
  double entropy = 0;
  for (const double count : counts) {
    if (count > 0) entropy -= count * std::log(count / total);
  }
  return entropy;
}

}  // namespace foldgrid
