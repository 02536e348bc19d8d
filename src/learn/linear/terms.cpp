#include "learn/linear/terms.hpp"

#include <algorithm>
#include <limits>

namespace foldgrid::linear {
namespace {

RaggedArray<std::uint32_t> merge_equal_rows(const Matrix& matrix, const Problem& problem) {
  RaggedArray<std::uint32_t> members;
  std::vector<bool> is_merged(matrix.trainable_count);
  const RaggedArray<std::uint32_t>& sets = problem.view->equal_rows;
  for (std::size_t set = 0; set < sets.size(); ++set) {
    for (const bool is_positive : {true, false}) {
      for (const std::uint32_t row : sets[set]) {
        is_merged[row] = true;
        if (problem.training_mask[row] == 0) continue;
        if ((matrix.labels[row] == problem.positive_label) == is_positive)
          members.items.push_back(row);
      }
      if (members.items.size() > members.offsets.back()) members.end_row();
    }
  }
  for (std::uint32_t row = 0; row < matrix.trainable_count; ++row) {
    if (problem.training_mask[row] != 0 && !is_merged[row]) members.add_row({&row, 1});
  }
  return members;
}

}  // namespace

Terms::Terms(const Matrix& matrix, const Problem& problem)
    : members(merge_equal_rows(matrix, problem)) {
  constexpr std::uint32_t kUnusedColumn = std::numeric_limits<std::uint32_t>::max();
  std::vector<std::uint32_t> local_columns(matrix.shared_end, kUnusedColumn);
  for (std::uint32_t column = 0; column < matrix.shared_end; ++column) {
    if (column == kBiasColumn ? !problem.has_bias : problem.view->has_column[column] == 0) continue;
    local_columns[column] = narrow<std::uint32_t>(columns.size());
    columns.push_back(column);
  }

  std::vector<std::pair<std::uint32_t, float>> entries;
  for (std::size_t term = 0; term < members.size(); ++term) {
    const std::uint32_t row = members[term].front();
    const float sign = matrix.labels[row] == problem.positive_label ? 1 : -1;
    entries.clear();
    if (problem.has_bias) entries.emplace_back(local_columns[kBiasColumn], sign);
    for (auto item = matrix.rows.offsets[row]; item < matrix.rows.offsets[row + 1]; ++item) {
      const std::uint32_t column = local_columns[matrix.rows.items[item]];
      if (column != kUnusedColumn) entries.emplace_back(column, sign * matrix.get_value(item));
    }
    std::ranges::sort(entries, {}, [](const auto& entry) { return entry.first; });
    for (const auto& [column, value] : entries) {
      rows.items.push_back(column);
      values.push_back(value);
    }
    rows.end_row();
    const auto member_count = static_cast<double>(members[term].size());
    weights.push_back(problem.get_weight(matrix.labels[row]) * member_count);
    folded_lengths.push_back(
        problem.sum_lengths(matrix.profiles[matrix.row_profiles[row]]).folded_length);
  }
}

}  // namespace foldgrid::linear
