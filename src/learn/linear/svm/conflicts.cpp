#include "learn/linear/svm/conflicts.hpp"

#include <algorithm>

namespace foldgrid::linear::svm {

Conflicts::Conflicts(const Matrix& matrix, const Problem& problem) : problem_(&problem) {
  std::vector<std::uint32_t> positive_rows;
  std::vector<std::uint32_t> negative_rows;
  for (const std::uint32_t set : problem.view->mixed_sets) {
    positive_rows.clear();
    negative_rows.clear();
    for (const std::uint32_t row : problem.view->equal_rows[set]) {
      if (problem.training_mask[row] == 0) continue;
      (matrix.labels[row] == problem.positive_label ? positive_rows : negative_rows).push_back(row);
    }
    if (positive_rows.empty() || negative_rows.empty()) continue;
    class_rows_.add_row(positive_rows);
    class_rows_.add_row(negative_rows);
  }
}

void Conflicts::optimize_duals(double c, float* duals, std::size_t stride) const {
  const DualTerm positive_term = make_dual_term(problem_->loss, c * problem_->positive_weight);
  const DualTerm negative_term = make_dual_term(problem_->loss, c * problem_->negative_weight);
  const auto sum_duals = [&](std::span<const std::uint32_t> class_rows) {
    double total = 0;
    for (const std::uint32_t row : class_rows) total += duals[row * stride];
    return total;
  };
  const auto distribute_duals = [&](std::span<const std::uint32_t> class_rows, double total) {
    const auto dual = static_cast<float>(total / static_cast<double>(class_rows.size()));
    for (const std::uint32_t row : class_rows) duals[row * stride] = dual;
  };

  for (std::size_t i = 0; i < class_rows_.size(); i += 2) {
    const auto p = static_cast<double>(class_rows_[i].size());
    const auto n = static_cast<double>(class_rows_[i + 1].size());
    const double difference = sum_duals(class_rows_[i]) - sum_duals(class_rows_[i + 1]);
    // With the dual sums s for the positive rows and s - difference for the negative ones, D has
    // the slope 2 - d+ s / p - d- (s - difference) / n.
    const DualTerm combined_term{
        positive_term.diagonal / p + negative_term.diagonal / n,
        std::min(p * positive_term.upper_bound, n * negative_term.upper_bound + difference)};
    const double total =
        std::max({combined_term.find_maximizer(2 + negative_term.diagonal * difference / n),
                  difference, 0.0});
    distribute_duals(class_rows_[i], total);
    distribute_duals(class_rows_[i + 1], total - difference);
  }
}

}  // namespace foldgrid::linear::svm
