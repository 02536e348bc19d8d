#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <format>
#include <ranges>

#include "core/limits.hpp"
#include "core/suggest.hpp"
#include "task/calendar.hpp"
#include "task/task_builder.hpp"

namespace foldgrid {
namespace {

const Period& find_group_period(const TaskSpec& spec) {
  const auto periods = get_periods();
  const auto period = std::ranges::find(periods, spec.group_period, &Period::name);
  if (period != periods.end()) return *period;
  std::vector<std::string> names;
  for (const Period& candidate : periods) names.emplace_back(candidate.name);
  reject_key(spec, "group_period", "unknown `group_period` \"{}\" ({})", spec.group_period,
             suggest_name(spec.group_period, names));
}

/// Replaces each date in `groups` by the first day of its `group_period`, as YYYY-MM-DD, and a
/// missing-value marker by kEmpty. Throws InputError for an unknown period or any other value.
void replace_dates_by_periods(TaskBuilder& builder, std::span<Symbol> groups) {
  const Period& period = find_group_period(*builder.spec);
  absl::flat_hash_map<Symbol, Symbol> replacements;
  std::vector<Symbol> symbols;
  std::vector<std::string_view> texts;
  for (const Symbol value : groups) {
    if (!replacements.try_emplace(value, kEmpty).second) continue;
    // Markers such as NA have no digit.
    if (builder.get_text(value).find_first_of("0123456789") == std::string_view::npos) continue;
    symbols.push_back(value);
    texts.push_back(builder.get_text(value));
  }
  const auto dates = parse_dates(texts);
  if (!dates || dates->empty()) {
    const auto invalid_text = std::ranges::find_if(
        texts, [](const std::string_view& text) { return !parse_dates(std::span(&text, 1)); });
    reject_key(*builder.spec, "group_period",
               "`group_period` needs dates with one order of day, month and year in \"{}\"{}",
               builder.keys.group,
               invalid_text == texts.end() ? "" : std::format(", which has \"{}\"", *invalid_text));
  }
  for (const auto [symbol, date] : std::views::zip(symbols, *dates)) {
    const std::chrono::year_month_day start_date(period.get_start(date));
    replacements[symbol] = builder.fields.corpus.strings.intern(
        std::format("{}-{:02}-{:02}", int{start_date.year()}, unsigned{start_date.month()},
                    unsigned{start_date.day()}));
  }
  for (Symbol& value : groups) value = replacements.at(value);
}

/// Fills `names` with the distinct `values` in byte order, and returns each value's index in it.
template <class Id>
std::vector<Id> encode_values(std::span<const Symbol> values, const Vocabulary& strings,
                              std::vector<std::string>& names) {
  std::vector<bool> is_seen(strings.size());
  std::vector<Symbol> distinct_values = collect_unseen_values(values, is_seen);
  std::ranges::sort(distinct_values, {}, [&](Symbol value) { return strings[value]; });
  std::vector<Id> id_by_symbol(strings.size());
  for (const Symbol value : distinct_values) {
    id_by_symbol[to_index(value)] = narrow<Id>(names.size());
    names.emplace_back(strings[value]);
  }
  const auto get_id = [&](Symbol value) { return id_by_symbol[to_index(value)]; };
  return values | std::views::transform(get_id) | std::ranges::to<std::vector>();
}

void add_gold_labels(const TaskBuilder& builder, const RaggedArray<Symbol>& labels,
                     Instances& instances) {
  const Vocabulary& strings = builder.fields.corpus.strings;
  std::vector<bool> is_seen(strings.size());
  const std::size_t label_count = collect_unseen_values(labels.items, is_seen).size();
  if (label_count > limits::kMaxLabels) {
    reject_key(
        *builder.spec, "label",
        "\"{}\" has {} different values, more than the limit of {} labels; `label` must name a "
        "field of classes",
        builder.keys.label, label_count, limits::kMaxLabels);
  }
  instances.gold.offsets = labels.offsets;
  instances.gold.items = encode_values<LabelId>(labels.items, strings, instances.label_names);
}

void add_groups(TaskBuilder& builder, Instances& instances) {
  Vocabulary& strings = builder.fields.corpus.strings;
  std::vector<Symbol> groups = builder.get_first_values(builder.keys.group);
  if (!builder.spec->group_period.empty()) replace_dates_by_periods(builder, groups);
  for (std::size_t i = 0; i < groups.size(); ++i) {
    if (groups[i] != kEmpty) continue;
    groups[i] = strings.intern("(alone) " + instances.ids[i]);
    if (builder.ordinals[i].role == Role::kExtraTrain) continue;
    builder.count_notice("instances without a group, each treated as a separate group", i);
  }
  instances.groups = encode_values<GroupId>(groups, strings, instances.group_names);
}

void add_parts(const TaskBuilder& builder, Instances& instances) {
  const Vocabulary& strings = builder.fields.corpus.strings;
  const std::vector<Symbol> parts = builder.get_first_values(builder.keys.split_by);
  for (std::size_t i = 0; i < parts.size(); ++i) {
    if (parts[i] != kEmpty) continue;
    builder.count_notice("instances without a value of `split_by`, which share one classifier", i);
  }
  instances.parts = encode_values<PartId>(parts, strings, instances.part_names);
}

}  // namespace

Instances make_instances(TaskBuilder& builder, const RaggedArray<Symbol>& labels) {
  Instances instances;
  add_gold_labels(builder, labels, instances);
  instances.ids = make_instance_ids(builder);
  if (!builder.keys.group.empty()) add_groups(builder, instances);
  if (!builder.keys.split_by.empty()) add_parts(builder, instances);
  return instances;
}

}  // namespace foldgrid
