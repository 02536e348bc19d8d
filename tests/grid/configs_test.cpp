#include <format>

#include "core/random.hpp"
#include "core/text.hpp"
#include "tests/grid/parsing.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(configs_test)

/// Concatenates `member` of every config name except the baseline's, each after a space.
std::string format_configs(const std::string& models,
                           std::string ConfigName::* member = &ConfigName::text) {
  const std::vector<ConfigName> names =
      list_config_names(parse_grid(kThreeTypeGrid + models, "g.toml").tasks[0]);
  BOOST_TEST(names.front().text == "majority");
  std::string text;
  for (const ConfigName& name : std::span(names).subspan(1)) text += ' ' + name.*member;
  return text;
}

std::string format_feature_sets(const std::string& ablation) {
  return format_configs("[[model]]\nlearner = 'svm'\n[ablation]\n" + ablation,
                        &ConfigName::features);
}

std::string format_axis_values(const std::string& learner, const std::string& key,
                               const std::string& axis) {
  const Grid grid = parse_grid(
      std::format("{}[[model]]\nlearner = '{}'\n{} = {}", kThreeTypeGrid, learner, key, axis),
      "g.toml");
  std::vector<std::string> values;
  for (std::size_t config = 1; config < grid.tasks[0].configs.size(); ++config) {
    values.push_back(format_number(grid.tasks[0].configs[config].get<double>(key)));
  }
  return join_strings(values, " ");
}

BOOST_AUTO_TEST_CASE(config_name_lists_non_default_parameters_alphabetically) {
  BOOST_TEST(format_configs("").empty());
  BOOST_TEST(format_configs("[[model]]\nlearner = 'majority'").empty());
  BOOST_TEST(format_configs("[[model]]\nlearner = 'constant'\nlabel = ['N2', 1]") ==
             " constant,label=1 constant,label=N2");
  BOOST_TEST(format_configs("[[model]]\nlearner = ['svm', 'decision-list']") ==
             " decision-list,alpha=0.5,ordering=likelihood,features=all svm,c=1,features=all");
  BOOST_TEST(format_configs("[[model]]\nlearner = 'svm'\nloss = 'hinge'\nbias = false\nc = "
                            "1e-5\nclass_weight = 'none'\ntrain_share = 0.50") ==
             " svm,bias=false,c=1e-05,loss=hinge,train_share=0.5,features=all");
}

BOOST_AUTO_TEST_CASE(axes_and_blocks_expand_without_duplicates) {
  BOOST_TEST(
      format_configs("[[model]]\nlearner = 'svm'\nc = [1, 1.0, 0.1]\nbias = [true, false]\n"
                     "[[model]]\nlearner = 'svm'\nc = [10, 1]") ==
      " svm,bias=false,c=0.1,features=all svm,c=0.1,features=all svm,bias=false,c=1,features=all"
      " svm,c=1,features=all svm,c=10,features=all");
}

BOOST_AUTO_TEST_CASE(axis_expands_only_where_its_parameter_applies) {
  const std::string model =
      "[[model]]\nlearner = 'decision-list'\nordering = ['fixed', 'likelihood']\n"
      "type_order = { p = 'a > b, c', q = 'c > a' }\n";
  BOOST_TEST(format_configs(model) ==
             " decision-list,alpha=0.5,ordering=fixed,type_order=p,features=all"
             " decision-list,alpha=0.5,ordering=fixed,type_order=q,features=all"
             " decision-list,alpha=0.5,ordering=likelihood,features=all");
  const Grid grid = parse_grid(kThreeTypeGrid + model, "g.toml");
  BOOST_TEST(std::format("{}", grid.tasks[0].configs[1].get<TypeTable>("type_order").by_type) ==
             R"({"a": 0, "b": 1, "c": 1})");
}

BOOST_AUTO_TEST_CASE(ranges_are_rounded_to_six_digits) {
  BOOST_TEST(
      format_axis_values("svm", "c", "{ from = 0.001, to = 10, points = 9, scale = 'log' }") ==
      "0.001 0.00316228 0.01 0.0316228 0.1 0.316228 1 3.16228 10");
  BOOST_TEST(format_axis_values("svm", "c", "{ from = 0.4, to = 0.1, points = 4 }") ==
             "0.1 0.2 0.3 0.4");
  BOOST_TEST(format_axis_values("svm", "c", "[0.123456789, 2, { from = 1, to = 2, points = 4 }]") ==
             "0.123456789 1 1.33333 1.66667 2");
  BOOST_TEST(format_axis_values("decision-list", "min_count", "{ from = 1, to = 3, points = 9 }") ==
             "1 2 3");
}

BOOST_AUTO_TEST_CASE(each_ablation_mode_generates_its_feature_sets) {
  BOOST_TEST(format_feature_sets("") == " all");
  BOOST_TEST(format_feature_sets("mode = 'drop-one'") == " all -a -b -c");
  BOOST_TEST(format_feature_sets("mode = ['only-one']") == " all only:a only:b only:c");
  BOOST_TEST(format_feature_sets("mode = 'drop-two'") == " all -a|b -a|c -b|c");
  BOOST_TEST(format_feature_sets("mode = 'all-subsets'") == " all -a -b -c only:a only:b only:c");
  BOOST_TEST(format_feature_sets("mode = ['drop-two', 'only-one']") == " all only:a only:b only:c");
}

BOOST_AUTO_TEST_CASE(named_set_adds_its_complement) {
  BOOST_TEST(format_feature_sets("sets = { early = ['[ab]'] }") == " all early no-early");
  BOOST_TEST(format_feature_sets("mode = 'drop-one'\nsets.early = ['a', 'b']") ==
             " all early no-early -a -b");
  BOOST_TEST(format_feature_sets("sets = { every = '*' }") == " all");
}

BOOST_AUTO_TEST_CASE(feature_set_name_matches_config_types) {
  const Grid grid = parse_grid(
      kThreeTypeGrid + "d = 'w'\ne = 'v'\n[[model]]\nlearner = 'svm'\nablation = 'all-subsets'",
      "g.toml");
  BOOST_TEST(grid.tasks[0].configs.size() == 32);
  for (std::size_t config = 2; config < grid.tasks[0].configs.size(); ++config) {
    const ConfigName name = grid.tasks[0].configs.make_name(config);
    const bool is_inclusion = name.features.starts_with("only:");
    std::vector<TypeId> expected_types;
    for (std::size_t type_index = 0; type_index < 5; ++type_index) {
      const bool is_listed = name.features.contains(grid.tasks[0].types[type_index].name);
      if (is_listed == is_inclusion) expected_types.push_back(narrow<TypeId>(type_index));
    }
    BOOST_TEST((grid.tasks[0].configs[config].types == expected_types), name.text);
  }
}

BOOST_AUTO_TEST_CASE(model_ablation_overrides_grid_ablation) {
  BOOST_TEST(format_configs("[[model]]\nlearner = 'decision-list'\n"
                            "[[model]]\nlearner = 'svm'\nablation = 'none'\n"
                            "[[model]]\nlearner = 'svm'\nc = 2\nablation = { mode = 'only-one' }\n"
                            "[ablation]\nmode = 'drop-one'",
                            &ConfigName::features) == " all -a -b -c all all only:a only:b only:c");
}

BOOST_AUTO_TEST_CASE(configs_are_independent_of_key_block_and_item_order) {
  const auto describe_shuffled_grid = [](std::uint64_t seed) {
    Random random{seed};
    const auto shuffle_and_join = [&](std::vector<std::string> parts,
                                      std::string_view separator = "\n") {
      random.shuffle(parts);
      return join_strings(parts, separator);
    };
    const auto format_list = [&](std::vector<std::string> items) {
      return '[' + shuffle_and_join(std::move(items), ", ") + ']';
    };
    const Grid grid = parse_grid(
        shuffle_and_join(
            {"[[task]]\n" + shuffle_and_join({"name = 'p'", "train = 'p.csv'", "features.d = 'w'"}),
             "[[task]]\nname = 'q'\ntrain = 'q.csv'",
             "[features]\n" +
                 shuffle_and_join({"a = " + format_list({"'x'", "'v'"}), "b = 'y'", "c = 'z'"}),
             "[[model]]\n" +
                 shuffle_and_join({"learner = " + format_list({"'svm'", "'decision-list'"}),
                                   "c = " + format_list({"1", "0.1", "10"})}),
             "[[model]]\nlearner = 'svm'\nablation = " + format_list({"'drop-two'", "'only-one'"}),
             "[ablation]\n" +
                 shuffle_and_join({"mode = 'drop-one'", "sets.m = " + format_list({"'a'", "'b'"}),
                                   "sets.n = ['b', 'a']"})}),
        "g.toml");
    std::string text;
    for (const GridTask& task : grid.tasks) {
      for (const TypeSpec& type : task.types)
        text += std::format("{} {}\n", type.name, type.templates);
      for (std::size_t config = 0; config < task.configs.size(); ++config) {
        text += task.spec.name + task.configs.make_name(config).text;
        for (const TypeId type : task.configs[config].types) text += std::to_string(to_index(type));
      }
    }
    return text;
  };
  for (std::uint64_t seed = 1; seed < 30; ++seed)
    BOOST_TEST(describe_shuffled_grid(seed) == describe_shuffled_grid(0));
}

BOOST_AUTO_TEST_CASE(overlapping_blocks_match_reference_expansion) {
  const std::vector<std::string> orderings{"'fixed'", "'likelihood'", "'type'"};
  const std::vector<std::string> alphas{"0.5", "2", "10"};
  const std::vector<std::string> train_shares{"0.5", "1"};
  Random random{3};
  const auto draw_subset = [&](std::vector<std::string> values) {
    random.shuffle(values);
    values.resize(1 + random.draw_index(values.size()));
    return values;
  };
  for (int trial = 0; trial < 50; ++trial) {
    std::string models;
    std::map<std::tuple<std::string, double, std::string>, std::string> expected;
    for (std::size_t block_count = 1 + random.draw_index(3); block_count > 0; --block_count) {
      const std::array axes{draw_subset(orderings), draw_subset(alphas), draw_subset(train_shares)};
      models += std::format(
          "[[model]]\nlearner = 'decision-list'\nordering = [{}]\nalpha = [{}]\ntrain_share = "
          "[{}]\n{}",
          join_strings(axes[0], ","), join_strings(axes[1], ","), join_strings(axes[2], ","),
          std::ranges::count(axes[0], "'fixed'") > 0 ? "type_order.mine = 'a > b'\n" : "");
      for (const std::string& quoted_ordering : axes[0]) {
        const std::string ordering = quoted_ordering.substr(1, quoted_ordering.size() - 2);
        for (const std::string& alpha : axes[1]) {
          for (const std::string& train_share : axes[2]) {
            expected[{ordering, std::stod(alpha), train_share}] =
                std::format(" decision-list,alpha={},ordering={}{}{},features=all", alpha, ordering,
                            train_share == "1" ? "" : ",train_share=" + train_share,
                            ordering == "fixed" ? ",type_order=mine" : "");
          }
        }
      }
    }
    std::string names;
    for (const auto& [sort_key, name] : expected) names += name;
    BOOST_TEST(format_configs(models) == names);
  }
}

BOOST_AUTO_TEST_CASE(oversized_grid_is_rejected_with_its_size) {
  const auto make_subsets_grid = [](int type_count, const std::string& task_keys) {
    std::string text = "[[task]]\ntrain = 'd.csv'\n" + task_keys + "\n[features]\n";
    for (int type = 0; type < type_count; ++type) text += std::format("t{} = 'x'\n", type);
    return text + "[[model]]\nlearner = 'svm'\nablation = 'all-subsets'\n";
  };
  BOOST_TEST(contains_substrings(
      get_grid_error(make_subsets_grid(29, "")),
      {"g.toml", "536870912 configs", "5368709120 cells", "5000000 cells", "--max-cells"}));
  BOOST_TEST(contains_substrings(get_grid_error(make_subsets_grid(21, "test = 't.csv'")),
                                 {"limit of 1000000 configs", "--max-cells"}));
  BOOST_TEST(contains_substrings(
      get_grid_error(make_subsets_grid(2000, ""), {.max_cells = SIZE_MAX}), {"over the limit"}));
  BOOST_TEST(contains_substrings(
      get_grid_error(
          kThreeTypeGrid +
          "[[model]]\nlearner = 'svm'\nc = { from = 1, to = 2, points = 1_000_000_000_000 }"),
      {"over the limit"}));
  BOOST_TEST(get_grid_error(make_subsets_grid(3, ""), {.max_cells = 80}) == "(no error)");
  BOOST_TEST(contains_substrings(get_grid_error(make_subsets_grid(3, ""), {.max_cells = 79}),
                                 {"8 configs and 80 cells"}));
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
