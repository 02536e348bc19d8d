#include "grid/select.hpp"

#include "tests/grid/parsing.hpp"

namespace foldgrid::test {

struct SelectFixture {
  GridTask task = parse_grid(kThreeTypeGrid +
                                 "[[model]]\nlearner = 'svm'\nc = [0.1, 1]\nbias = [true, "
                                 "false]\nablation = 'drop-two'\n"
                                 "[[model]]\nlearner = 'decision-list'\n"
                                 "[[model]]\nlearner = 'constant'\nlabel = ['2.1', '2.10', 'a,b']",
                             "g.toml")
                      .tasks[0];
  std::vector<ConfigName> imported_names;
  std::vector<std::string> type_names{"a", "b", "c"};

  [[nodiscard]] ConfigCandidates make_candidates() const {
    const std::size_t grid_config_count = task.configs.size();
    return {grid_config_count + imported_names.size(),
            [this, grid_config_count](std::size_t i) -> ConfigCandidate {
              if (i >= grid_config_count) return {imported_names[i - grid_config_count]};
              return {task.configs.make_name(i), task.configs.get_feature_set(i).types, type_names};
            }};
  }

  [[nodiscard]] std::string select_name(std::string_view terms) const {
    return make_candidates()
        .get_candidate(select_unique_config(make_candidates(), terms))
        .name.text;
  }
  [[nodiscard]] std::size_t count_matches(std::string_view terms) const {
    return select_configs(make_candidates(), terms).size();
  }
};

BOOST_FIXTURE_TEST_SUITE(select_test, SelectFixture)

BOOST_AUTO_TEST_CASE(every_name_selects_its_config) {
  for (const ConfigName& name : list_config_names(task))
    BOOST_TEST(select_name(name.text) == name.text);
}

BOOST_AUTO_TEST_CASE(unambiguous_terms_select_one_config) {
  BOOST_TEST(select_name("alpha=.5") == "decision-list,alpha=0.5,ordering=likelihood,features=all");
  BOOST_TEST(select_name("features=-c|a, c = 1e-1, bias=false") ==
             "svm,bias=false,c=0.1,features=-a|c");
  BOOST_TEST(select_name("bias=true,c=1,features=all") == "svm,c=1,features=all");
  BOOST_TEST(select_name("features=all,c=1.0,svm") == "svm,c=1,features=all");
}

BOOST_AUTO_TEST_CASE(terms_match_default_parameter_values) {
  BOOST_TEST(count_matches("") == task.configs.size());
  BOOST_TEST(count_matches("svm") == 16);
  BOOST_TEST(count_matches("learner=svm,loss=squared-hinge,c=0.10") == 8);
  BOOST_TEST(count_matches("features=all") == 5);
  BOOST_TEST(count_matches("svm,alpha=0.5") == 0);
}

BOOST_AUTO_TEST_CASE(imported_system_matches_by_name) {
  imported_names.push_back({.text = "bert,lr=0.001"});
  BOOST_TEST(select_name("bert") == "bert,lr=0.001");
  BOOST_TEST(select_name("lr=1e-3") == "bert,lr=0.001");
}

BOOST_AUTO_TEST_CASE(zero_or_multiple_matches_list_candidates) {
  BOOST_TEST(contains_substrings(
      capture_input_error([&] { select_unique_config(make_candidates(), "svm,c=1"); }),
      {"8 configs match", "svm,c=1,features=-a|b"}));
  BOOST_TEST(contains_substrings(capture_input_error([&] {
                                   select_unique_config(make_candidates(), "decision-list,alpha=3");
                                 }),
                                 {"no config matches", "alpha=0.5"}));
}

BOOST_AUTO_TEST_CASE(feature_set_matches_by_types_regardless_of_name) {
  task = parse_grid(kThreeTypeGrid +
                        "[[model]]\nlearner = 'svm'\n[ablation]\nmode = 'drop-one'\nsets = { lex = "
                        "['a', 'b'] }",
                    "g.toml")
             .tasks[0];
  BOOST_TEST(select_name("features=-c") == "svm,c=1,features=lex");
  BOOST_TEST(select_name("svm,c=1,features=only:c") == "svm,c=1,features=no-lex");
  BOOST_TEST(select_name("features=only:c|b") == "svm,c=1,features=-a");
  for (const char* unmatched_terms :
       {"features=-d", "features=-a|b|c", "features=only:a|a", "features=-"})
    BOOST_TEST(count_matches(unmatched_terms) == 0, unmatched_terms);
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
