#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "task/disjoint_sets.hpp"
#include "task/task_builder.hpp"

/// What the searches for equal rows and for shared texts read of a table.
namespace foldgrid {

/// Equal rows are copies if independent fields would give fewer equal pairs than this.
inline constexpr double kMaxChancePairCount = 0.01;

/// Whether a column describes its row, or only identifies the row or its file. Ordered by
/// increasing certainty that copies of a row may differ in it.
enum class ColumnUse : std::uint8_t { kData, kPossibleId, kId };

struct ColumnStatistics {
  const RaggedArray<Symbol>* values = nullptr;
  /// The sum of squared value frequencies: the probability that two random rows agree.
  double match_probability = 1;
  std::size_t distinct_count = 0;
  ColumnUse use = ColumnUse::kData;
  /// Whether the column is `split_by`, in which copies never differ.
  bool is_split_key = false;
};

struct TableStatistics {
  const Fields* fields = nullptr;
  /// By symbol, a hash that ignores number format, letter case and the amount of whitespace. Values
  /// with equal hashes count as one value.
  std::vector<std::uint64_t> value_hashes;
  /// By symbol, whether the value has four or more words.
  std::vector<bool> is_long_text;
  /// The labels, then each column but the label, id, group and fold.
  std::vector<ColumnStatistics> columns;
};

TableStatistics compute_table_statistics(const TaskBuilder& builder,
                                         const RaggedArray<Symbol>& labels);

/// A quick test for tables of measurements. True only if no two rows are equal in the `kData`
/// columns, even with any one of those omitted.
bool has_clearly_distinct_rows(const TableStatistics& table);

/// The product of `match_probability` over the indices of LIBSVM rows; 1 without rows. It may stop
/// early and return an upper bound, once that is below `sufficient_bound`.
double compute_index_match_probability(const RaggedArray<SparseEntry>& rows,
                                       double sufficient_bound);

/// Merges the rows that share a label and an instance-specific long text. With `groups_copies`, a
/// column that has such rows links its equal texts under any label: otherwise a fold would train
/// only on a tested text's other labels.
void link_text_copies(const TableStatistics& table, bool groups_copies, DisjointSets& copies);

}  // namespace foldgrid
