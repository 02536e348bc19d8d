#include "dual_bound.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

// The dual is max sum_i (a_i - d_i a_i^2 / 2) - |Z'a|^2 / 2 subject to 0 <= a_i <= u_i, with
// (d_i, u_i) = (0, cost_i) for the hinge loss and (1 / (2 cost_i), infinity) for the squared hinge.
namespace foldgrid::test {
namespace {

/// A dual variable a with the Lagrange multipliers s and t of its lower and upper bounds.
struct DualVariable {
  double a = 0;
  double s = 0;
  double t = 0;
};

double multiply_row(const BinaryProblem::Row& row, const std::vector<double>& vector) {
  double sum = 0;
  for (const auto& [column, value] : row.entries) sum += value * vector[column];
  return sum;
}

/// Renumbers the columns by ascending frequency, which limits the fill-in of elimination.
void sort_columns(BinaryProblem& problem) {
  std::vector<std::pair<std::size_t, std::size_t>> frequencies(problem.column_count);
  for (std::size_t j = 0; j < frequencies.size(); ++j) frequencies[j].second = j;
  for (const auto& row : problem.rows) {
    for (const auto& [column, value] : row.entries) ++frequencies[column].first;
  }
  std::ranges::sort(frequencies);
  std::vector<std::size_t> new_columns(frequencies.size());
  for (std::size_t j = 0; j < frequencies.size(); ++j) new_columns[frequencies[j].second] = j;
  for (auto& row : problem.rows) {
    for (auto& [column, value] : row.entries) column = new_columns[column];
  }
}

/// Solves (I + Z' diag(theta)^-1 Z) x = Z' diag(theta)^-1 r by Gaussian elimination.
std::vector<double> solve_normal_equations(const BinaryProblem& problem,
                                           const std::vector<double>& theta,
                                           const std::vector<double>& r) {
  const std::size_t n = problem.column_count;
  std::vector<double> matrix(n * n);
  std::vector<double> x(n);
  for (std::size_t i = 0; i < theta.size(); ++i) {
    for (const auto& [j, value] : problem.rows[i].entries) {
      x[j] += value * r[i] / theta[i];
      for (const auto& [k, value_k] : problem.rows[i].entries)
        matrix[j * n + k] += value * value_k / theta[i];
    }
  }
  for (std::size_t j = 0; j < n; ++j) {
    double* pivot_row = &matrix[j * n];
    pivot_row[j] = 1 + std::max(pivot_row[j], 0.0);
    std::vector<std::size_t> nonzeros;
    for (std::size_t k = j + 1; k < n; ++k) {
      if (pivot_row[k] != 0) nonzeros.push_back(k);
    }
    for (auto k = nonzeros.begin(); k != nonzeros.end(); ++k) {
      const double factor = pivot_row[*k] / pivot_row[j];
      double* row = &matrix[*k * n];
      for (auto l = k; l != nonzeros.end(); ++l) row[*l] -= factor * pivot_row[*l];
      x[*k] -= factor * x[j];
    }
  }
  for (std::size_t j = n; j-- > 0;) {
    for (std::size_t k = j + 1; k < n; ++k) x[j] -= matrix[j * n + k] * x[k];
    x[j] /= matrix[j * n + j];
  }
  return x;
}

/// The objectives at a dual point a, and at the primal point w = Z'a.
struct Objectives {
  double primal = 0;
  double dual = 0;
};

/// Also sets `gradient` to the gradient of the negated dual objective.
Objectives evaluate_point(const BinaryProblem& problem, const std::vector<DualVariable>& point,
                          std::vector<double>& gradient) {
  std::vector<double> w(problem.column_count);
  for (std::size_t i = 0; i < point.size(); ++i) {
    for (const auto& [column, value] : problem.rows[i].entries) w[column] += point[i].a * value;
  }
  const double regularizer = std::inner_product(w.begin(), w.end(), w.begin(), 0.0) / 2;
  Objectives objectives{.primal = regularizer, .dual = -regularizer};
  for (std::size_t i = 0; i < point.size(); ++i) {
    const double cost = problem.rows[i].cost;
    const double d = problem.is_hinge ? 0 : 0.5 / cost;
    const double margin = multiply_row(problem.rows[i], w);
    const double violation = std::max(0.0, 1 - margin);
    objectives.primal += cost * (problem.is_hinge ? violation : violation * violation);
    objectives.dual += point[i].a * (1 - d * point[i].a / 2);
    gradient[i] = margin + d * point[i].a - 1;
  }
  return objectives;
}

/// Takes a Newton step toward gradient - s + t = 0, a s = mu and (u - a) t = mu. The step is
/// shortened so that the point stays strictly feasible.
void take_newton_step(const BinaryProblem& problem, const std::vector<double>& gradient, double mu,
                      std::vector<DualVariable>& point) {
  std::vector<double> slacks(point.size());
  std::vector<double> theta(point.size());
  std::vector<double> r(point.size());
  for (std::size_t i = 0; i < point.size(); ++i) {
    const auto [a, s, t] = point[i];
    const double cost = problem.rows[i].cost;
    slacks[i] = problem.is_hinge ? cost - a : HUGE_VAL;
    theta[i] = (problem.is_hinge ? 0 : 0.5 / cost) + s / a + t / slacks[i];
    r[i] = mu / a - mu / slacks[i] - gradient[i];
  }
  // The Woodbury identity reduces (Z Z' + diag(theta)) da = r to a system over the columns.
  const std::vector<double> dw = solve_normal_equations(problem, theta, r);

  constexpr double kBoundaryFraction = 0.99;
  std::vector<DualVariable> step(point.size());
  double max_ratio = kBoundaryFraction;
  for (std::size_t i = 0; i < point.size(); ++i) {
    const auto [a, s, t] = point[i];
    const double da = (r[i] - multiply_row(problem.rows[i], dw)) / theta[i];
    step[i] = {da, (mu - s * da) / a - s, (mu + t * da) / slacks[i] - t};
    max_ratio = std::max({max_ratio, -da / a, da / slacks[i], -step[i].s / s});
    if (problem.is_hinge) max_ratio = std::max(max_ratio, -step[i].t / t);
  }
  const double length = kBoundaryFraction / max_ratio;
  for (std::size_t i = 0; i < point.size(); ++i) {
    point[i].a += length * step[i].a;
    point[i].s += length * step[i].s;
    point[i].t += length * step[i].t;
  }
}

}  // namespace

double compute_dual_bound(BinaryProblem problem, double tolerance) {
  constexpr int kMaxIterations = 200;
  constexpr double kCenteringFactor = 0.1;
  sort_columns(problem);
  std::vector<DualVariable> point;
  for (const auto& row : problem.rows) point.push_back({.a = row.cost / 2});
  std::vector<double> gradient(point.size());
  Objectives objectives = evaluate_point(problem, point, gradient);
  // Large initial multipliers keep the first steps away from the boundary.
  const double multiplier = 1 + std::max(std::ranges::max(gradient), -std::ranges::min(gradient));
  for (auto& [a, s, t] : point) {
    s = multiplier;
    t = problem.is_hinge ? multiplier : 0;
  }

  double bound = 0;
  for (int iteration = 0; iteration < kMaxIterations; ++iteration) {
    double complementarity = 0;
    for (std::size_t i = 0; i < point.size(); ++i) {
      const auto [a, s, t] = point[i];
      const double cost = problem.rows[i].cost;
      const bool is_feasible = a >= 0 && (!problem.is_hinge || a <= cost);
      if (!is_feasible) return bound;
      complementarity += a * s + (cost - a) * t;
    }
    bound = std::max(bound, objectives.dual);
    if (objectives.primal < (1 + tolerance) * bound) break;
    const auto constraint_count = static_cast<double>(point.size() * (problem.is_hinge ? 2 : 1));
    take_newton_step(problem, gradient, kCenteringFactor * complementarity / constraint_count,
                     point);
    objectives = evaluate_point(problem, point, gradient);
  }
  return bound;
}

}  // namespace foldgrid::test
