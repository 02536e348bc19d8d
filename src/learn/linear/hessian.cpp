#include "learn/linear/hessian.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/stop.hpp"
#include "learn/linear/vector_math.hpp"

namespace foldgrid::linear {

std::size_t choose_dense_size(std::size_t column_count, double entry_count) {
  // A factorization takes size^3 / 6 vectorized steps; limit it to the time of about 30 passes.
  constexpr double kMaxSize = 2000;
  const double size = std::clamp(std::cbrt(600 * entry_count), 200.0, kMaxSize);
  return std::min(column_count, static_cast<std::size_t>(size));
}

Hessian::Hessian(const Terms& terms)
    : terms_(&terms),
      dense_size_(
          choose_dense_size(terms.columns.size(), static_cast<double>(terms.values.size()))),
      curvatures_(terms.size()),
      gram_(dense_size_ * dense_size_),
      factor_(gram_.size()),
      diagonal_(terms.columns.size() - dense_size_) {}

void Hessian::set_curvature(std::size_t term, double curvature) {
  const double change = curvature - std::exchange(curvatures_[term], curvature);
  if (change == 0) return;
  const auto columns = terms_->rows[term];
  const float* values = terms_->values.data() + terms_->rows.offsets[term];
  std::size_t end = columns.size();
  for (; end > 0 && columns[end - 1] >= dense_size_; --end) {
    diagonal_[columns[end - 1] - dense_size_] += change * values[end - 1] * values[end - 1];
  }
  for (std::size_t i = 0; i < end; ++i) {
    double* row = &gram_[columns[i] * dense_size_];
    const double scaled_value = change * values[i];
    for (std::size_t j = i; j < end; ++j) row[columns[j]] += scaled_value * values[j];
  }
}

void Hessian::factorize(double c) {
  for (std::size_t i = 0; i < dense_size_; ++i) {
    throw_if_stopped();
    double* row = &factor_[i * dense_size_];
    for (std::size_t j = i; j < dense_size_; ++j) row[j] = c * gram_[i * dense_size_ + j];
    row[i] += 1;
    const std::size_t size = dense_size_ - i;
    for (std::size_t k = 0; k < i; ++k) {
      const double* upper_row = &factor_[k * dense_size_];
      if (upper_row[i] != 0) add_multiple(-upper_row[i], {upper_row + i, size}, {row + i, size});
    }
    // No pivot of I plus a Gram matrix is below 1, except through rounding.
    const double pivot = std::sqrt(std::max(row[i], 1.0));
    row[i] = pivot;
    for (std::size_t j = i + 1; j < dense_size_; ++j) row[j] /= pivot;
  }
}

void Hessian::precondition(double c, std::span<double> vector) const {
  for (std::size_t i = 0; i < dense_size_; ++i) {
    const double* row = &factor_[i * dense_size_];
    vector[i] /= row[i];
    add_multiple(-vector[i], {row + i + 1, row + dense_size_}, vector.subspan(i + 1));
  }
  for (std::size_t i = dense_size_; i-- > 0;) {
    const double* row = &factor_[i * dense_size_];
    vector[i] -= compute_dot({row + i + 1, row + dense_size_}, vector.subspan(i + 1));
    vector[i] /= row[i];
  }
  const auto tail = vector.subspan(dense_size_);
  for (std::size_t i = 0; i < tail.size(); ++i) tail[i] /= 1 + c * std::abs(diagonal_[i]);
}

std::vector<double> Hessian::solve(double c, std::span<const double> rhs) {
  factorize(c);
  std::vector direction(std::from_range, rhs);
  precondition(c, direction);
  if (diagonal_.empty()) return direction;

  constexpr int kMaxSteps = 500;
  constexpr double kResidualFraction = 0.1;
  std::vector<double> solution(rhs.size());
  std::vector residual(std::from_range, rhs);
  std::vector<double> product;
  double rho = compute_dot(residual, direction);
  const double threshold = kResidualFraction * kResidualFraction * rho;
  for (int step = 0; step < kMaxSteps && rho > threshold; ++step) {
    throw_if_stopped();
    product = direction;
    for (std::size_t term = 0; term < curvatures_.size(); ++term) {
      if (curvatures_[term] == 0) continue;
      terms_->add(term, c * curvatures_[term] * terms_->dot(term, direction), product);
    }
    const double step_size = rho / compute_dot(direction, product);
    add_multiple(step_size, direction, solution);
    add_multiple(-step_size, product, residual);

    product = residual;
    precondition(c, product);
    const double previous_rho = std::exchange(rho, compute_dot(residual, product));
    add_multiple(rho / previous_rho, direction, product);
    direction.swap(product);
  }
  return solution;
}

}  // namespace foldgrid::linear
