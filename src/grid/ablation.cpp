#include "grid/ablation.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <ranges>

#include "grid/task_block.hpp"

namespace foldgrid {
namespace {

/// Whether each type of the task is in a set.
using TypeMask = std::vector<bool>;

/// A candidate name of a set. The minimum candidate determines the set's name and sort order.
struct SetName {
  enum class Kind { kAll, kNamed, kComplement, kDropOne, kOnlyOne, kDropTwo, kDropMany, kOnlyMany };

  Kind kind{};
  /// The number of types listed in `text`.
  std::size_t type_count = 0;
  std::string text;

  auto operator<=>(const SetName&) const = default;
};

class FeatureSetBuilder {
 public:
  explicit FeatureSetBuilder(std::span<const TypeSpec> types) : types_(types) {}

  void add(const Ablation& ablation) {
    using enum SetName::Kind;
    ablation_entries_.emplace_back();
    add_set(TypeMask(types_.size(), true), {.kind = kAll, .text = "all"});
    for (const auto& [name, set] : ablation.sets) add_named_set(name, set);
    for (std::size_t first_type = 0; first_type < types_.size(); ++first_type) {
      if (ablation.modes.contains("drop-one")) add_type_list({first_type}, kDropOne);
      if (ablation.modes.contains("only-one")) add_type_list({first_type}, kOnlyOne);
      if (!ablation.modes.contains("drop-two")) continue;
      for (std::size_t second_type = first_type + 1; second_type < types_.size(); ++second_type)
        add_type_list({first_type, second_type}, kDropTwo);
    }
    if (ablation.modes.contains("all-subsets")) add_subsets();
  }

  FeatureSets build() {
    auto order = entries_ | std::views::transform([](auto& entry) { return &entry; }) |
                 std::ranges::to<std::vector>();
    std::ranges::sort(order, [](auto* a, auto* b) { return a->second.name < b->second.name; });

    FeatureSets result;
    for (auto* entry : order) {
      entry->second.index = result.sets.size();
      result.sets.push_back({entry->second.name.text, entry->first});
    }
    for (const auto& members : ablation_entries_) {
      std::vector<std::size_t>& indices = result.ablation_sets.emplace_back();
      for (const SetEntry* member : members) indices.push_back(member->index);
    }
    return result;
  }

 private:
  struct SetEntry {
    SetName name;
    std::size_t index = 0;
  };
  void add_set(const TypeMask& mask, const SetName& name) {
    std::vector<TypeId> ids;
    for (std::size_t i = 0; i < mask.size(); ++i) {
      if (mask[i]) ids.push_back(narrow<TypeId>(i));
    }
    if (ids.empty()) return;
    SetEntry& entry = entries_.try_emplace(std::move(ids), SetEntry{name}).first->second;
    entry.name = std::min(entry.name, name);
    ablation_entries_.back().push_back(&entry);
  }

  void add_named_set(const std::string& name, const NamedTypeSet& set) {
    TypeMask mask;
    for (const TypeSpec& type : types_) mask.push_back(set.types.contains(type.name));
    for (const bool is_complement : {false, true}) {
      const std::string full_name = is_complement ? "no-" + name : name;
      if (named_masks_.try_emplace(full_name, mask).first->second != mask) {
        throw InputError(set.location,
                         std::format("two different sets are named \"{}\"; rename one", full_name));
      }
      add_set(mask, {.kind = is_complement ? SetName::Kind::kComplement : SetName::Kind::kNamed,
                     .text = full_name});
      mask.flip();
    }
  }

  void add_type_list(const std::vector<std::size_t>& type_indices, SetName::Kind kind) {
    const bool is_inclusion = kind == SetName::Kind::kOnlyOne || kind == SetName::Kind::kOnlyMany;
    TypeMask mask(types_.size(), !is_inclusion);
    std::string name = is_inclusion ? "only:" : "-";
    for (const std::size_t type_index : type_indices) {
      mask[type_index] = is_inclusion;
      name += (type_index == type_indices.front() ? "" : "|") + types_[type_index].name;
    }
    add_set(mask, {kind, type_indices.size(), std::move(name)});
  }

  /// Names each subset by its dropped or its included types, whichever list is shorter.
  void add_subsets() {
    const std::size_t type_count = types_.size();
    for (std::uint64_t bits = 1; bits + 1 < std::uint64_t{1} << type_count; ++bits) {
      std::array<std::vector<std::size_t>, 2> partition;
      for (std::size_t i = 0; i < type_count; ++i) partition[(bits >> i) & 1U].push_back(i);
      const auto& [dropped_types, included_types] = partition;
      if (dropped_types.size() <= included_types.size()) {
        add_type_list(dropped_types, SetName::Kind::kDropMany);
      } else {
        add_type_list(included_types, SetName::Kind::kOnlyMany);
      }
    }
  }

  std::span<const TypeSpec> types_;
  std::map<std::vector<TypeId>, SetEntry> entries_;
  std::map<std::string, TypeMask> named_masks_;
  /// Per ablation.
  std::vector<std::vector<const SetEntry*>> ablation_entries_;
};

NamedTypeSet read_named_set(const GridEntry& entry, std::span<const std::string> type_names) {
  validate_name(entry.key, "a set", entry.location);
  if (entry.key == "all" || entry.key.starts_with("only:")) {
    entry.fail(std::format("the set name \"{}\" is reserved", entry.key));
  }
  NamedTypeSet set{.location = entry.location};
  for (const std::string& pattern : entry.get_texts()) {
    set.types.insert_range(match_types(type_names, pattern, entry));
  }
  if (set.types.empty()) entry.reject("a list of feature types");
  return set;
}

}  // namespace

Ablation read_ablation(const GridEntry& entry, std::span<const std::string> type_names) {
  Ablation ablation;
  const GridEntry* modes = &entry;
  if (entry.is_table()) {
    entry.check_keys({"mode", "sets"}, "[ablation]");
    modes = entry.find("mode");
    if (const GridEntry* sets = entry.find("sets")) {
      for (const GridEntry& set : sets->get_entries())
        ablation.sets[set.key] = read_named_set(set, type_names);
    }
  }
  if (modes == nullptr) return ablation;
  for (const GridEntry& item : modes->get_items()) {
    ablation.modes.insert(
        item.get_choice({"drop-one", "only-one", "drop-two", "all-subsets", "none"}));
  }
  ablation.modes.erase("none");
  return ablation;
}

double count_feature_sets(const Ablation& ablation, std::size_t type_count) {
  const auto real_type_count = static_cast<double>(type_count);
  const double subset_count = std::exp2(real_type_count) - 1;
  if (ablation.modes.contains("all-subsets")) return subset_count;
  double count = 1 + 2 * static_cast<double>(ablation.sets.size());
  for (const std::string& mode : ablation.modes) {
    count += mode == "drop-two" ? real_type_count * (real_type_count - 1) / 2 : real_type_count;
  }
  return std::min(count, subset_count);
}

FeatureSets list_feature_sets(std::span<const Ablation> ablations,
                              std::span<const TypeSpec> types) {
  FeatureSetBuilder builder(types);
  for (const Ablation& ablation : ablations) builder.add(ablation);
  return builder.build();
}

}  // namespace foldgrid
