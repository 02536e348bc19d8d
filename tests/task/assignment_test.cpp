#include <algorithm>
#include <map>
#include <set>

#include "core/random.hpp"
#include "task/random_folds.hpp"
#include "tests/task/loading.hpp"

namespace foldgrid::test {
BOOST_FIXTURE_TEST_SUITE(assignment_test, TaskFixture)

/// A digit per instance, or - where it is never tested.
std::string format_folds(const Task& task, std::size_t repeat = 0) {
  std::string text;
  for (const FoldId fold : task.folds.assignments.at(repeat)) {
    text += fold == kNeverTested ? "-" : std::to_string(to_index(fold));
  }
  return text;
}

std::size_t compute_range(const std::vector<std::size_t>& counts) {
  return std::ranges::max(counts) - std::ranges::min(counts);
}

BOOST_AUTO_TEST_CASE(instance_folds_are_balanced_in_size_and_label) {
  Random random{1};
  for (int trial = 0; trial < 100; ++trial) {
    const auto k = narrow<std::uint32_t>(2 + random.draw_index(9));
    std::vector<LabelId> labels(k + random.draw_index(300));
    for (LabelId& label : labels)
      label = narrow<LabelId>(random.draw_index(1 + random.draw_index(200)));
    const std::vector<FoldId> fold_ids = assign_instance_folds(labels, k, random);

    std::map<LabelId, std::vector<std::size_t>> counts;
    for (std::size_t i = 0; i < labels.size(); ++i) {
      for (const LabelId label : {labels[i], kNoLabel}) {
        ++counts.try_emplace(label, k).first->second.at(to_index(fold_ids[i]));
      }
    }
    BOOST_TEST(std::ranges::all_of(
        counts, [](const auto& entry) { return compute_range(entry.second) <= 1; }));
  }
}

BOOST_AUTO_TEST_CASE(unequal_group_sizes_produce_no_empty_fold) {
  Random random{2};
  for (int trial = 0; trial < 300; ++trial) {
    const auto k = narrow<std::uint32_t>(2 + random.draw_index(9));
    RaggedArray<LabelId> groups;
    for (std::size_t remaining_count = k + random.draw_index(4); remaining_count > 0;
         --remaining_count) {
      groups.add_row(std::vector(1 + random.draw_index(1U << random.draw_index(10)),
                                 narrow<LabelId>(random.draw_index(20))));
    }
    const std::vector<FoldId> fold_ids = assign_group_folds(groups, k, random);
    BOOST_TEST(std::set(fold_ids.begin(), fold_ids.end()).size() == k);
  }
}

BOOST_AUTO_TEST_CASE(many_groups_balance_each_label) {
  Random random{3};
  RaggedArray<LabelId> groups;
  for (int group = 0; group < 200; ++group) {
    groups.add_row(std::vector(1 + random.draw_index(20), narrow<LabelId>(group % 5 == 0 ? 1 : 0)));
  }
  const std::vector<FoldId> fold_ids = assign_group_folds(groups, 5, random);
  std::vector<std::vector<std::size_t>> counts(2, std::vector<std::size_t>(5));
  for (std::size_t group = 0; group < groups.size(); ++group) {
    counts[to_index(groups[group][0])][to_index(fold_ids[group])] += groups[group].size();
  }
  BOOST_TEST(compute_range(counts[0]) <= 5U);
  BOOST_TEST(compute_range(counts[1]) <= 5U);
}

BOOST_AUTO_TEST_CASE(folds_depend_on_seed_and_repeat_and_do_not_split_groups) {
  std::string csv = "document,label\n";
  for (int group = 1; group <= 12; ++group) {
    for (int row = 0; row < group; ++row) csv += std::format("g{},{}\n", group, row % 2);
  }
  folds.k = 3;
  const std::string single_repeat_folds = format_folds(load(csv));
  folds.repeat_count = 2;
  const Task task = load();
  BOOST_TEST(format_folds(task, 0) == single_repeat_folds);
  BOOST_TEST(format_folds(task, 1) != single_repeat_folds);
  std::set<std::pair<GroupId, char>> group_folds;
  for (std::size_t i = 0; i < single_repeat_folds.size(); ++i)
    group_folds.emplace(task.instances.groups[i], single_repeat_folds[i]);
  BOOST_TEST(group_folds.size() == 12U);
  folds.seed = 2;
  BOOST_TEST(format_folds(load()) != single_repeat_folds);
}

// Stored results are reused only while the folds stay the same.
BOOST_AUTO_TEST_CASE(folds_are_the_same_in_every_release) {
  constexpr std::string_view kRows = "g,label\n1,a\n1,b\n2,a\n3,b\n3,a\n3,a\n4,b\n5,a\n6,b\n6,a\n";
  folds.k = 3;
  BOOST_TEST(format_folds(load(kRows)) == "0220011102");
  spec.group = "g";
  BOOST_TEST(format_folds(load(kRows)) == "0021110022");
}

BOOST_AUTO_TEST_CASE(round_robin_assigns_groups_in_name_order) {
  folds.assign = FoldAssignment::kRoundRobin;
  BOOST_TEST(format_folds(load("document,label\nc,x\na,x\nb,y\na,y\nd,y\n")) == "00101");
  BOOST_TEST(format_folds(load("x,label\nc,x\na,x\nb,y\n")) == "010");
  folds.repeat_count = 2;
  BOOST_TEST(contains_substrings(get_load_error(), {"same in every repeat"}));
}

BOOST_AUTO_TEST_CASE(predefined_folds_are_sorted_numerically) {
  spec.fold = "f";
  spec.extra_train = write_file("extra.csv", "x,label\n1,a\n");
  folds.repeat_count = 3;
  const Task task = load("f,label\n10,a\n9,b\nlast,a\n-1,b\n9,a\n");
  BOOST_TEST(format_folds(task) == "21301-");
  BOOST_TEST(task.folds.get_repeat_count() == 1U);
  BOOST_TEST(contains_substrings(format_warnings(), {"[folds] does not apply"}));
}

BOOST_AUTO_TEST_CASE(predefined_folds_are_validated) {
  spec.fold = "f";
  BOOST_TEST(contains_substrings(get_load_error("f,label\n1,a\n,b\n"),
                                 {"train.csv:3", "every instance a fold"}));
  BOOST_TEST(contains_substrings(get_load_error("f,label\n1,a\n1,b\n"), {"none to train on"}));
  BOOST_TEST(contains_substrings(get_load_error("f,document,label\n1,d,a\n2,e,b\n2,d,b\n"),
                                 {"train.csv:4", "split group \"d\"", "train.csv:2"}));
  spec.locations.keys["group"] = {"grid.toml", 2};
  BOOST_TEST(load().instances.groups.empty());
  spec.test = write_file("test.csv", "f,label\n1,a\n");
  BOOST_TEST(contains_substrings(get_load_error(), {"`fold` and `test`"}));
}

BOOST_AUTO_TEST_CASE(too_few_groups_or_instances_are_an_error) {
  folds.k = 3;
  BOOST_TEST(contains_substrings(get_load_error("document,label\nd,a\nd,b\ne,a\n"),
                                 {"groups", "(2)", "(3)", "k = 2"}));
  BOOST_TEST(contains_substrings(get_load_error("x,label\n1,a\n2,b\n"), {"fewer instances (2)"}));
}

BOOST_AUTO_TEST_CASE(group_leakage_is_reported) {
  spec.extra_train = write_file("extra.csv", "document,label\nd,a\n");
  BOOST_TEST(contains_substrings(get_load_error("document,label\nd,a\ne,b\n"),
                                 {"extra.csv:2", "group \"d\""}));
  spec.test = write_file("test.csv", "document,label\ne,a\nf,a\n");
  BOOST_TEST(format_folds(load()) == "---00");
  BOOST_TEST(
      contains_substrings(format_warnings(), {"both the training and the test set", ": 1 (e)"}));
}

BOOST_AUTO_TEST_CASE(rare_labels_and_unbalanced_folds_cause_warnings) {
  load("x,label\n1,a\n2,a\n3,b\n4,b\n");
  BOOST_TEST(format_warnings().empty());
  load("x,label\n1,a\n2,a\n3,A\n");
  BOOST_TEST(
      contains_substrings(format_warnings(), {"than the 2 folds: \"A\" (1)", "\"A\" and \"a\""}));
  load("x,label\n1,a\n2,a\n");
  BOOST_TEST(contains_substrings(format_warnings(), {"the same label \"a\""}));
  load("document,label\nd,a\nd,b\nd,b\ne,a\n");
  BOOST_TEST(contains_substrings(format_warnings(),
                                 {"in only one fold", "\"b\" (2)", "unbalanced, with 1 to 3"}));
  spec.test = write_file("test.csv", "x,label\n1,new\n1,a\n");
  load("x,label\n1,a\n2,b\n");
  BOOST_TEST(format_warnings() ==
             "labels seen only in the test set, which no config can predict: \"new\" (1)");
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
