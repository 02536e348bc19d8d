#include <algorithm>

#include "learn/learner.hpp"

namespace foldgrid {

// Each learner's own source file defines its function.
Learner make_majority_learner();
Learner make_constant_learner();
Learner make_decision_list_learner();
Learner make_svm_learner();

std::span<const Learner> get_learners() {
  static const std::vector<Learner> table = [] {
    std::vector<Learner> rows{
        make_majority_learner(),
        make_constant_learner(),
        make_decision_list_learner(),
        make_svm_learner(),
    };
    for (Learner& row : rows) {
      row.parameters.push_back(
          {.name = "train_share", .default_value = 1.0, .min_value = 1e-6, .max_value = 1});
    }
    return rows;
  }();
  return table;
}

const Learner* find_learner(std::string_view name) {
  const auto table = get_learners();
  const auto match = std::ranges::find(table, name, &Learner::name);
  return match == table.end() ? nullptr : &*match;
}

}  // namespace foldgrid
