#include "task/number_formats.hpp"

#include <bit>
#include <cmath>
#include <format>
#include <span>

#include "core/equal_keys.hpp"
#include "core/text.hpp"
#include "task/task_builder.hpp"

namespace foldgrid {
namespace {

/// Excludes long keys, of which several round to one double.
std::optional<double> parse_comparable_number(std::string_view text) {
  constexpr double kMaxExactInteger = 0x1p53;
  const auto number = parse_number(text);
  return number && std::abs(*number) < kMaxExactInteger ? number : std::nullopt;
}

bool is_table(const TaskBuilder& builder) {
  return builder.kind->name == "rows" && builder.fields.sparse_rows.empty();
}

NumberFormats index_number_formats(std::span<const Symbol> values, const Vocabulary& strings) {
  NumberFormats formats;
  for (const Symbol value : values) formats.add_value(strings[value]);
  return formats;
}

/// By symbol, whether another symbol is the same number in a different format.
std::vector<bool> find_number_variants(const Vocabulary& strings) {
  std::vector<std::uint64_t> keys;
  std::vector<std::uint32_t> symbols;
  for (std::uint32_t symbol = 0; symbol < strings.size(); ++symbol) {
    const auto number = parse_comparable_number(strings[Symbol{symbol}]);
    if (!number) continue;
    // Adding zero turns -0 into 0.
    keys.push_back(std::bit_cast<std::uint64_t>(*number + 0.0));
    symbols.push_back(symbol);
  }
  std::vector<bool> has_variant(strings.size());
  for (std::size_t i = 0; const std::uint32_t first : find_first_equal_keys(keys)) {
    if (first != i) has_variant[symbols[i]] = has_variant[symbols[first]] = true;
    ++i;
  }
  return has_variant;
}

/// Rewrites `values`, of `column` in the files of `role`, to the number formats of
/// `reference_values`.
void reformat_values(TaskBuilder& builder, const std::string& column, Role role,
                     std::span<Symbol> values, std::span<const Symbol> reference_values,
                     const std::vector<bool>& has_variant) {
  if (std::ranges::none_of(values, [&](Symbol value) { return has_variant[to_index(value)]; }))
    return;
  const Vocabulary& strings = builder.fields.corpus.strings;
  std::vector<bool> is_seen(strings.size());
  const std::vector<Symbol> known_values = collect_unseen_values(reference_values, is_seen);
  std::vector<Symbol> unseen_values = collect_unseen_values(values, is_seen);
  std::erase_if(unseen_values, [&](Symbol value) {
    return !has_variant[to_index(value)] ||
           (column == builder.keys.label &&
            builder.spec->label_map.contains(std::string(strings[value])));
  });
  if (unseen_values.empty()) return;

  const NumberFormats formats = index_number_formats(known_values, strings);
  // `extra_train` is training data too, so its distinct values remain distinct.
  const NumberFormats role_formats =
      role == Role::kExtraTrain ? index_number_formats(values, strings) : NumberFormats();
  absl::flat_hash_map<Symbol, Symbol> replacements;
  for (const Symbol value : unseen_values) {
    const auto text = formats.find_text(strings[value]);
    if (!text || role_formats.is_ambiguous(strings[value])) continue;
    if (replacements.empty()) {
      builder.notices->count(
          std::format(
              "columns of {} whose numbers are converted to the format of the training data",
              role == Role::kNew ? "the new data" : std::format("`{}`", get_role_key(role))),
          std::format(R"("{}", {} as {})", column, strings[value], *text));
    }
    replacements[value] = strings.find(*text).value();
  }
  for (Symbol& value : values) {
    if (const auto entry = replacements.find(value); entry != replacements.end())
      value = entry->second;
  }
}

void reformat_new_data(TaskBuilder& builder) {
  Vocabulary& strings = builder.fields.corpus.strings;
  std::vector<std::pair<std::string, std::vector<Symbol>>> references;
  for (const auto& [name, texts] : builder.spec->number_formats) {
    const auto column = builder.fields.resolve_name(name);
    if (!column || *column == builder.keys.id) continue;
    std::vector<Symbol>& values = references.emplace_back(*column, std::vector<Symbol>()).second;
    for (const std::string& text : texts) values.push_back(strings.intern(text));
  }
  if (references.empty()) return;
  const std::vector<bool> has_variant = find_number_variants(strings);
  for (const auto& [column, values] : references) {
    reformat_values(builder, column, Role::kNew, builder.fields.columns.at(column).items, values,
                    has_variant);
  }
}

}  // namespace

void NumberFormats::add_value(std::string_view value) {
  const auto number = parse_comparable_number(value);
  if (!number) return;
  std::string_view& text = texts_.try_emplace(*number, value).first->second;
  if (text == value) return;
  text = {};
  has_codes_ = true;
}

std::optional<std::string_view> NumberFormats::find_text(std::string_view value) const {
  const auto number = parse_comparable_number(value);
  if (!number || (has_codes_ && *number != std::trunc(*number))) return std::nullopt;
  const auto entry = texts_.find(*number);
  if (entry == texts_.end() || entry->second.empty()) return std::nullopt;
  return entry->second;
}

bool NumberFormats::is_ambiguous(std::string_view value) const {
  const auto number = parse_comparable_number(value);
  const auto entry = number ? texts_.find(*number) : texts_.end();
  return entry != texts_.end() && entry->second.empty();
}

void reformat_numbers(TaskBuilder& builder) {
  if (!is_table(builder)) return;
  if (builder.is_new_data) {
    reformat_new_data(builder);
    return;
  }
  std::size_t begin = builder.count_instances(Role::kTrain);
  if (begin == builder.fields.size()) return;
  const std::vector<bool> has_variant = find_number_variants(builder.fields.corpus.strings);
  for (const Role role : {Role::kExtraTrain, Role::kTest}) {
    const std::size_t end = begin + builder.count_instances(role);
    for (auto& [name, column] : builder.fields.columns) {
      if (name == builder.keys.id) continue;
      const auto values = std::span(column.items).first(column.offsets[end]);
      reformat_values(builder, name, role, values.subspan(column.offsets[begin]),
                      values.first(column.offsets[begin]), has_variant);
    }
    begin = end;
  }
}

DistinctValues collect_distinct_values(const TaskBuilder& builder) {
  DistinctValues distinct_values;
  if (!is_table(builder)) return distinct_values;
  std::vector<bool> is_seen(builder.fields.corpus.strings.size());
  for (const auto& [name, column] : builder.fields.columns) {
    distinct_values[name] = collect_unseen_values(column.items, is_seen);
    for (const Symbol value : distinct_values[name]) is_seen[to_index(value)] = false;
  }
  return distinct_values;
}

}  // namespace foldgrid
