#include <algorithm>
#include <format>
#include <map>
#include <numeric>
#include <ranges>
#include <set>

#include "core/text.hpp"
#include "grid/model_block.hpp"

namespace foldgrid {
namespace {

/// Describes the choices that make a key applicable: "svm with loss = hinge".
std::string describe_choices(const Learner& learner, const Parameters& parameters) {
  std::string text(learner.name);
  for (const ParameterSpec& spec : learner.parameters) {
    if (spec.kind != ParameterKind::kChoice || !parameters.contains(spec.name)) continue;
    const ParameterValue& value = parameters.at(spec.name);
    if (!spec.is_always_named && value == spec.default_value) continue;
    text += std::format(" with {} = \"{}\"", spec.name, format_parameter_value(value));
  }
  return text;
}

/// The changes of one choice that would make `key` apply to a setting.
std::vector<std::string> find_enabling_choices(std::string_view key, const SettingList& list,
                                               std::size_t setting) {
  const std::vector<ParameterSpec>& specs = list.get_learner(setting).parameters;
  const auto key_spec = std::ranges::find(specs, key, &ParameterSpec::name);
  std::vector<std::string> changes;
  for (auto spec = specs.begin(); key_spec != specs.end() && spec != key_spec; ++spec) {
    for (const std::string& choice : spec->choices) {
      Parameters parameters = list.get_parameters(setting);
      parameters[spec->name] = choice;
      if (key_spec->is_applicable(parameters))
        changes.push_back(std::format("{} = \"{}\"", spec->name, choice));
    }
  }
  return changes;
}

std::vector<ParameterValue> collect_symbols(std::span<const ModelBlock> blocks) {
  std::set<ParameterValue> symbols;
  std::map<std::pair<std::string, std::string>, TypeTable> tables;
  const auto add_symbol = [&](const ModelBlock& block, const std::string& key,
                              const ParameterValue& symbol) {
    symbols.insert(symbol);
    const auto* table = std::get_if<TypeTable>(&symbol);
    if (table == nullptr) return;
    if (tables.try_emplace({key, table->name}, *table).first->second == *table) return;
    throw InputError(
        block.locations.get(key),
        std::format("two different values of {} are named \"{}\"; rename one", key, table->name));
  };
  for (const ModelBlock& block : blocks) {
    for (const auto& [learner, axes] : block.learners) {
      for (const auto [spec, axis] : std::views::zip(learner->parameters, axes)) {
        if (spec.is_numeric()) continue;
        const auto values = axis ? axis->get_explicit_values() : std::span(&spec.default_value, 1);
        for (const ParameterValue& value : values) add_symbol(block, spec.name, value);
      }
    }
  }
  return {symbols.begin(), symbols.end()};
}

/// Appends the Cartesian product of one learner's axes to a list that already has their symbols.
class AxisProduct {
 public:
  AxisProduct(const LearnerAxes& axes, const Location& location, SettingList& list)
      : axes_(axes), location_(location), list_(list), codes_(axes.axes.size()) {}

  /// Also adds to `used_keys` the keys that apply to some setting.
  void add_settings(std::set<std::string>& used_keys) {
    row_ = {static_cast<double>(axes_.learner - get_learners().data())};
    add_suffix_settings(0);
    for (std::size_t index = 0; index < codes_.size(); ++index) {
      if (!codes_[index].empty()) used_keys.insert(axes_.learner->parameters[index].name);
    }
  }

 private:
  void add_suffix_settings(std::size_t index) {
    if (index == codes_.size()) return list_.rows.add_row(row_);
    const ParameterSpec& spec = axes_.learner->parameters[index];
    if (!spec.is_applicable(parameters_)) return add_suffix_settings(index + 1);
    if (codes_[index].empty()) codes_[index] = encode_axis(spec, axes_.axes[index]);
    for (const double code : codes_[index]) {
      parameters_[spec.name] = list_.decode_value(spec, code);
      row_.push_back(code);
      add_suffix_settings(index + 1);
      row_.pop_back();
    }
    parameters_.erase(spec.name);
  }

  [[nodiscard]] double encode_value(const ParameterValue& value) const {
    if (const auto* number = std::get_if<double>(&value)) return *number;
    return static_cast<double>(std::ranges::lower_bound(list_.symbols, value) -
                               list_.symbols.begin());
  }

  [[nodiscard]] std::vector<double> encode_axis(const ParameterSpec& spec,
                                                const std::optional<ParameterAxis>& axis) const {
    if (!axis) {
      if (spec.has_default()) return {encode_value(spec.default_value)};
      throw InputError(location_,
                       std::format("{} needs the key \"{}\"; add it to this [[model]]",
                                   describe_choices(*axes_.learner, parameters_), spec.name));
    }
    std::vector<double> codes;
    if (spec.is_numeric()) {
      codes = axis->expand_numbers();
    } else {
      for (const ParameterValue& symbol : axis->get_explicit_values())
        codes.push_back(encode_value(symbol));
    }
    std::ranges::sort(codes);
    codes.erase(std::unique(codes.begin(), codes.end()), codes.end());
    return codes;
  }

  const LearnerAxes& axes_;
  const Location& location_;
  SettingList& list_;
  /// Per parameter; empty until it first applies.
  std::vector<std::vector<double>> codes_;
  Parameters parameters_;
  std::vector<double> row_;
};

void add_block_settings(const ModelBlock& block, SettingList& list) {
  const std::size_t first_setting = list.rows.size();
  std::set<std::string> used_keys{"learner", "ablation"};
  for (const LearnerAxes& axes : block.learners) {
    AxisProduct(axes, block.locations.table, list).add_settings(used_keys);
  }
  for (const auto& [key, location] : block.locations.keys) {
    if (used_keys.contains(key)) continue;
    const std::vector<std::string> changes = find_enabling_choices(key, list, first_setting);
    throw InputError(
        location,
        std::format("\"{}\" has no effect on any config of this [[model]]; remove it{}{}", key,
                    changes.empty() ? "" : ", or use ", join_strings(changes, " or ")));
  }
}

}  // namespace

ExpandedSettings expand_settings(std::span<const ModelBlock> blocks) {
  SettingList unsorted_list{.symbols = collect_symbols(blocks)};
  std::vector<std::uint32_t> setting_blocks;
  for (std::uint32_t block = 0; block < blocks.size(); ++block) {
    add_block_settings(blocks[block], unsorted_list);
    setting_blocks.resize(unsorted_list.rows.size(), block);
  }

  // Earlier parameters determine which later ones apply, so rows differ before they are misaligned.
  std::vector<std::uint32_t> order(unsorted_list.rows.size());
  std::ranges::iota(order, 0U);
  std::ranges::stable_sort(order, [&](std::uint32_t a, std::uint32_t b) {
    return std::ranges::lexicographical_compare(unsorted_list.rows[a], unsorted_list.rows[b]);
  });
  ExpandedSettings expanded_settings{{.symbols = std::move(unsorted_list.symbols)}};
  expanded_settings.list.rows.items.reserve(unsorted_list.rows.items.size());
  for (std::size_t i = 0; i < order.size(); ++i) {
    const std::span<const double> row = unsorted_list.rows[order[i]];
    expanded_settings.blocks.items.push_back(setting_blocks[order[i]]);
    if (i + 1 < order.size() && std::ranges::equal(row, unsorted_list.rows[order[i + 1]])) continue;
    expanded_settings.list.rows.add_row(row);
    expanded_settings.blocks.end_row();
  }
  return expanded_settings;
}

}  // namespace foldgrid
