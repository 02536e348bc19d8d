#include <algorithm>
#include <array>
#include <utility>

#include "core/stop.hpp"
#include "learn/linear/simd_targets.hpp"
#include "learn/linear/vector_math.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "learn/linear/vector_math_simd.cpp"
#include <hwy/foreach_target.h>
// foreach_target.h must come first.
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace foldgrid::linear::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

double sum_products(const double* a, const double* b, std::size_t count) {
  // Element i goes to partial sum i mod kSumCount.
  constexpr std::size_t kSumCount = 16;
  const hn::CappedTag<double, 4> tag;
  constexpr std::size_t kStep = hn::MaxLanes(tag);
  double sum = 0;
  std::size_t i = 0;
  if (count >= kSumCount) {
    std::array<hn::Vec<decltype(tag)>, kSumCount / kStep> sums;
    sums.fill(hn::Zero(tag));
    for (; i + kSumCount <= count; i += kSumCount) {
#pragma GCC unroll 16
      for (std::size_t v = 0; v < sums.size(); ++v) {
        const std::size_t index = i + v * kStep;
        sums[v] = hn::Add(sums[v], hn::Mul(hn::LoadU(tag, a + index), hn::LoadU(tag, b + index)));
      }
    }
    std::array<double, 4> totals{};
#pragma GCC unroll 4
    for (std::size_t v = 0, stride = 4 / kStep; v < stride; ++v) {
      hn::StoreU(hn::Add(hn::Add(sums[v], sums[v + stride]),
                         hn::Add(sums[v + 2 * stride], sums[v + 3 * stride])),
                 tag, &totals[v * kStep]);
    }
    sum = (totals[0] + totals[1]) + (totals[2] + totals[3]);
  }
  double tail_sum = 0;
  for (; i < count; ++i) tail_sum += a[i] * b[i];
  return sum + tail_sum;
}

void add_scaled(double factor, const double* source, double* destination, std::size_t count) {
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) destination[i] += factor * source[i];
}

void invert_in_place(SquareMatrix& matrix) {
  for (std::size_t pivot = 0; pivot < matrix.size; ++pivot) {
    throw_if_stopped();
    double* pivot_row = &matrix[pivot, 0];
    const double scale = 1 / std::exchange(pivot_row[pivot], 1);
    for (std::size_t column = 0; column < matrix.size; ++column) pivot_row[column] *= scale;
    for (std::size_t row = 0; row < matrix.size; ++row) {
      if (row == pivot) continue;
      const double factor = matrix[row, pivot];
      add_scaled(-factor, pivot_row, &matrix[row, 0], matrix.stride);
      matrix[row, pivot] = -factor * scale;
    }
  }
}

void multiply_in_place(const SquareMatrix& matrix, const std::uint32_t* indices, double* vector) {
  const hn::CappedTag<double, 4> tag;
  constexpr std::size_t kStep = hn::MaxLanes(tag);
  constexpr std::size_t kSize = SquareMatrix::kPadding;
  thread_local std::vector<double> product_buffer;
  product_buffer.resize(std::max(product_buffer.size(), matrix.stride));
  double* const product = product_buffer.data();
  for (std::size_t first = 0; first < matrix.stride; first += kSize) {
    // The even and the odd rows have separate sums, which halves the latency.
    std::array<hn::Vec<decltype(tag)>, kSize / kStep> even_sums;
    even_sums.fill(hn::Zero(tag));
    auto odd_sums = even_sums;
    const auto add_row = [&](std::size_t row, auto& sums) HWY_ATTR {
      const auto factor = hn::Set(tag, vector[indices[row]]);
      const double* values = &matrix.values[row * matrix.stride + first];
#pragma GCC unroll 8
      for (std::size_t v = 0; v < kSize / kStep; ++v) {
        sums[v] = hn::Add(sums[v], hn::Mul(factor, hn::Load(tag, values + v * kStep)));
      }
    };
    for (std::size_t row = 0; row < matrix.size; row += 2) {
      add_row(row, even_sums);
      if (row + 1 < matrix.size) add_row(row + 1, odd_sums);
    }
#pragma GCC unroll 8
    for (std::size_t v = 0; v < kSize / kStep; ++v) {
      hn::StoreU(hn::Add(even_sums[v], odd_sums[v]), tag, product + first + v * kStep);
    }
  }
  for (std::size_t i = 0; i < matrix.size; ++i) vector[indices[i]] = product[i];
}

}  // namespace
}  // namespace foldgrid::linear::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foldgrid::linear {

HWY_EXPORT(sum_products);
HWY_EXPORT(add_scaled);
HWY_EXPORT(invert_in_place);
HWY_EXPORT(multiply_in_place);

double compute_dot(std::span<const double> a, std::span<const double> b) {
  return HWY_DYNAMIC_DISPATCH(sum_products)(a.data(), b.data(), a.size());
}

void add_multiple(double factor, std::span<const double> source, std::span<double> destination) {
  HWY_DYNAMIC_DISPATCH(add_scaled)(factor, source.data(), destination.data(), source.size());
}

void invert_matrix(SquareMatrix& matrix) { HWY_DYNAMIC_DISPATCH(invert_in_place)(matrix); }

void multiply_elements(const SquareMatrix& matrix, std::span<const std::uint32_t> indices,
                       std::span<double> vector) {
  HWY_DYNAMIC_DISPATCH(multiply_in_place)(matrix, indices.data(), vector.data());
}

}  // namespace foldgrid::linear
#endif
