#include "grid/axis.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "core/text.hpp"
#include "grid/task_block.hpp"

namespace foldgrid {
namespace {

void add_to_type_table(TypeTable& table, const std::string& pattern, double number,
                       std::span<const std::string> type_names, const GridEntry& entry) {
  for (const std::string& type : match_types(type_names, pattern, entry)) {
    if (table.by_type.emplace(type, number).second) continue;
    entry.fail(std::format("\"{}\" names the type \"{}\" twice; keep one", table.name, type));
  }
}

TypeTable read_type_order(const GridEntry& entry, std::span<const std::string> type_names) {
  TypeTable table{.name = entry.key};
  const std::string order = entry.get_text();
  double tier = 0;
  for (const std::string_view names : split(order, '>')) {
    for (const std::string_view name : split(names, ',')) {
      if (trim(name).empty()) entry.reject("an order of types such as \"a, b > c\"");
      add_to_type_table(table, std::string(trim(name)), tier, type_names, entry);
    }
    ++tier;
  }
  return table;
}

TypeTable read_type_weights(const GridEntry& entry, std::span<const std::string> type_names) {
  if (!entry.is_table()) {
    entry.fail("each set of weights needs a name, as in { heavy = { compound = 2.6 } }");
  }
  TypeTable table{.name = entry.key};
  for (const GridEntry& weight : entry.get_entries()) {
    if (weight.get_number() <= 0) weight.reject("a weight above 0");
    add_to_type_table(table, weight.key, weight.get_number(), type_names, weight);
  }
  return table;
}

}  // namespace

ParameterAxis::ParameterAxis(const ParameterSpec& spec, const GridEntry& entry,
                             std::span<const std::string> type_names)
    : spec_(&spec) {
  for (const GridEntry& item : entry.get_items()) add_item(item, type_names);
  if (size() == 0) entry.fail(std::format("\"{}\" has no value; give one or remove it", entry.key));
}

void ParameterAxis::add_item(const GridEntry& item, std::span<const std::string> type_names) {
  switch (spec_->kind) {
    case ParameterKind::kFlag:
      explicit_values_.emplace_back(item.get_bool());
      break;
    case ParameterKind::kChoice:
      explicit_values_.emplace_back(item.get_choice(spec_->choices));
      break;
    case ParameterKind::kLabel:
      explicit_values_.emplace_back(item.get_text());
      break;
    case ParameterKind::kNumber:
    case ParameterKind::kInteger:
      if (item.is_table()) return add_range(item);
      explicit_values_.emplace_back(read_number(item));
      break;
    case ParameterKind::kTypeOrder:
    case ParameterKind::kTypeWeights:
      const bool is_order = spec_->kind == ParameterKind::kTypeOrder;
      if (!item.is_table()) {
        item.reject(is_order ? "named, as in { paper = \"a, b > c\" }"
                             : "named, as in { heavy = { a = 2.6 } }");
      }
      for (const GridEntry& table_entry : item.get_entries()) {
        validate_name(table_entry.key, "a " + item.key, table_entry.location);
        explicit_values_.emplace_back(is_order ? read_type_order(table_entry, type_names)
                                               : read_type_weights(table_entry, type_names));
      }
  }
}

double ParameterAxis::read_number(const GridEntry& entry) const {
  const double number = entry.get_number();
  const bool is_integer = spec_->kind == ParameterKind::kInteger;
  if (number < spec_->min_value || number > spec_->max_value ||
      (is_integer && number != std::floor(number))) {
    entry.fail(std::format("\"{}\" must be {} from {} to {}, not {}", spec_->name,
                           is_integer             ? "an integer"
                           : spec_->min_value > 0 ? "a positive number"
                                                  : "a number",
                           format_number(spec_->min_value), format_number(spec_->max_value),
                           format_number(number)));
  }
  return number;
}

void ParameterAxis::add_range(const GridEntry& table) {
  table.check_keys({"from", "to", "points", "scale"},
                   std::format("the range of \"{}\"", table.key));
  const auto get_required_entry = [&](std::string_view key) -> const GridEntry& {
    if (const GridEntry* key_entry = table.find(key)) return *key_entry;
    table.fail(
        std::format("the range of \"{}\" lacks \"{}\"; expected {{ from = 0.01, to = 10, "
                    "points = 4, scale = \"log\" }}",
                    table.key, key));
  };
  NumberRange range{.lower_bound = read_number(get_required_entry("from")),
                    .upper_bound = read_number(get_required_entry("to"))};
  range.point_count = get_required_entry("points").get_integer(
      range.lower_bound == range.upper_bound ? 1 : 2, INT64_MAX);
  if (const auto* scale = table.find("scale"))
    range.is_logarithmic = scale->get_choice({"linear", "log"}) == "log";
  if (range.lower_bound > range.upper_bound) std::swap(range.lower_bound, range.upper_bound);
  if (range.is_logarithmic && range.lower_bound <= 0)
    table.fail("the bounds of a log range must be above 0");
  ranges_.push_back(range);
}

double ParameterAxis::compute_point(const NumberRange& range, std::size_t index) const {
  const double fraction =
      index == 0 ? 0 : static_cast<double>(index) / static_cast<double>(range.point_count - 1);
  const double exact_value =
      range.is_logarithmic
          ? std::exp(std::lerp(std::log(range.lower_bound), std::log(range.upper_bound), fraction))
          : std::lerp(range.lower_bound, range.upper_bound, fraction);
  const double rounded_value =
      parse_number(std::format("{:.6g}", exact_value)).value_or(exact_value);
  return std::clamp(
      spec_->kind == ParameterKind::kInteger ? std::round(rounded_value) : rounded_value,
      spec_->min_value, spec_->max_value);
}

double ParameterAxis::size() const {
  auto count = static_cast<double>(explicit_values_.size());
  for (const NumberRange& range : ranges_) count += static_cast<double>(range.point_count);
  return count;
}

std::vector<double> ParameterAxis::expand_numbers() const {
  std::vector<double> numbers;
  numbers.reserve(static_cast<std::size_t>(size()));
  for (const ParameterValue& value : explicit_values_) numbers.push_back(std::get<double>(value));
  for (const NumberRange& range : ranges_) {
    for (std::size_t i = 0; i < range.point_count; ++i) numbers.push_back(compute_point(range, i));
  }
  return numbers;
}

std::string format_parameter_value(const ParameterValue& value) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* number = std::get_if<double>(&value)) return format_number(*number);
  if (const auto* table = std::get_if<TypeTable>(&value)) return table->name;
  return std::get<std::string>(value);
}

}  // namespace foldgrid
