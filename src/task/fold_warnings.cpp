#include <algorithm>
#include <format>
#include <map>
#include <ranges>

#include "core/text.hpp"
#include "task/label_mismatch.hpp"
#include "task/task_builder.hpp"

namespace foldgrid {
namespace {

/// How the instances of one label or part are distributed over the folds.
struct FoldDistribution {
  std::size_t tested_count = 0;
  std::optional<FoldId> first_fold;
  bool has_multiple_folds = false;

  /// Whether one fold tests all the instances, so that its training set has none.
  [[nodiscard]] bool lacks_training_data() const { return tested_count > 0 && !has_multiple_folds; }
};

template <class GetIndex>
std::vector<FoldDistribution> compute_distributions(const Folds& folds, std::size_t count,
                                                    GetIndex get_index) {
  std::vector<FoldDistribution> distributions(count);
  for (const auto [i, fold] : std::views::enumerate(folds.assignments.front())) {
    FoldDistribution& distribution = distributions[get_index(i)];
    if (!distribution.first_fold) distribution.first_fold = fold;
    distribution.has_multiple_folds |= distribution.first_fold != fold;
    if (fold != kNeverTested) ++distribution.tested_count;
  }
  return distributions;
}

void warn_with_names(Notices& notices, std::string_view description,
                     std::span<const std::string> names) {
  constexpr std::size_t kMaxNameCount = 20;
  if (names.empty()) return;
  std::string name_list = join_strings(names | std::views::take(kMaxNameCount), ", ");
  if (names.size() > kMaxNameCount)
    name_list += std::format(" and {} more", names.size() - kMaxNameCount);
  notices.warn(std::format("{}: {}", description, name_list));
}

void warn_about_rare_labels(const Instances& instances, const Folds& folds, Notices& notices) {
  const auto distributions =
      compute_distributions(folds, instances.label_names.size(),
                            [&](std::size_t i) { return to_index(instances.gold[i].front()); });
  std::vector<std::string> rare_labels;
  std::vector<std::string> untrained_labels;
  for (const auto& [name, distribution] : std::views::zip(instances.label_names, distributions)) {
    const bool is_rare = distribution.tested_count > 0 && distribution.tested_count < folds.count;
    if (!is_rare && !distribution.lacks_training_data()) continue;
    (is_rare ? rare_labels : untrained_labels)
        .push_back(std::format("\"{}\" ({})", name, distribution.tested_count));
  }
  warn_with_names(notices,
                  std::format("labels with fewer instances than the {} folds", folds.count),
                  rare_labels);
  warn_with_names(notices,
                  folds.count == 1
                      ? "labels seen only in the test set, which no config can predict"
                      : "labels that occur in only one fold, which no config can predict there",
                  untrained_labels);
}

void warn_about_label_names(const Instances& instances, Notices& notices) {
  if (instances.label_names.size() == 1) {
    notices.warn(
        std::format("every instance has the same label \"{}\", so every config has accuracy 1; "
                    "check the task's `label`",
                    instances.label_names.front()));
  }
  constexpr std::size_t kMinInstanceCount = 20;
  if (instances.size() >= kMinInstanceCount &&
      2 * instances.label_names.size() > instances.size()) {
    notices.warn(
        std::format("{} instances have {} different labels; `label` must name a field of classes, "
                    "not a measurement or an id",
                    instances.size(), instances.label_names.size()));
  }
  std::map<std::string, std::string_view> name_by_normal_form;
  std::vector<std::string> similar_pairs;
  for (const std::string& name : instances.label_names) {
    const auto [entry, is_new] = name_by_normal_form.emplace(normalize_label(name), name);
    if (!is_new) similar_pairs.push_back(std::format(R"("{}" and "{}")", entry->second, name));
  }
  warn_with_names(notices,
                  "labels that differ only in case, whitespace, quotes, zeros or a final period "
                  "are distinct (`label_map` can merge them)",
                  similar_pairs);
}

void warn_about_untrained_parts(const Instances& instances, const Folds& folds, Notices& notices) {
  if (instances.parts.empty()) return;
  const auto distributions =
      compute_distributions(folds, instances.part_names.size(),
                            [&](std::size_t i) { return to_index(instances.parts[i]); });
  std::vector<std::string> untrained_parts;
  for (const auto& [name, distribution] : std::views::zip(instances.part_names, distributions)) {
    if (distribution.lacks_training_data()) untrained_parts.push_back('"' + name + '"');
  }
  warn_with_names(notices,
                  "values of `split_by` with no training instances in the fold that tests them",
                  untrained_parts);
}

void warn_about_fold_sizes(const TaskBuilder& builder, const Folds& folds) {
  constexpr std::size_t kImbalanceRatio = 3;
  std::vector<std::size_t> sizes(folds.count);
  for (const FoldId fold : folds.assignments.front()) {
    if (fold != kNeverTested) ++sizes[to_index(fold)];
  }
  const auto [min_size, max_size] = std::ranges::minmax(sizes);
  if (max_size < kImbalanceRatio * min_size) return;
  builder.notices->warn(
      std::format("the folds are unbalanced, with {} to {} instances{}", min_size, max_size,
                  builder.keys.fold.empty() ? ", because groups are not split" : ""));
}

}  // namespace

void warn_about_folds(const TaskBuilder& builder, const Instances& instances, const Folds& folds) {
  warn_about_label_names(instances, *builder.notices);
  warn_about_rare_labels(instances, folds, *builder.notices);
  warn_about_untrained_parts(instances, folds, *builder.notices);
  warn_about_fold_sizes(builder, folds);
}

}  // namespace foldgrid
