#include <algorithm>
#include <format>

#include "task/copies.hpp"
#include "task/row_partition.hpp"

namespace foldgrid {
namespace {

/// Returns the number of other repeated rows that chance does not explain.
std::size_t merge_equal_rows(const TableStatistics& table, DisjointSets& copies) {
  if (has_clearly_distinct_rows(table)) return 0;
  RowPartition partition(table, ColumnUse::kData);
  if (const auto* source_column = partition.find_source_column()) {
    RowPartition reduced_partition(table, ColumnUse::kData, source_column);
    // The pair counts are estimates, which one sampled pair can dominate.
    if (reduced_partition.get_repeated_row_count() >=
            partition.get_repeated_row_count() + kMinRepeatCount &&
        reduced_partition.find_cause() == EqualRowCause::kCopying) {
      partition = std::move(reduced_partition);
    }
  }

  // An id-like column may be a measurement, without which chance explains the equal rows. So each
  // pass compares more columns, and refines the sets of the previous one.
  std::size_t suspect_count = 0;
  for (const ColumnUse max_use : {ColumnUse::kData, ColumnUse::kPossibleId, ColumnUse::kId}) {
    if (!std::ranges::contains(table.columns, max_use, &ColumnStatistics::use)) continue;
    if (max_use != ColumnUse::kData) partition = RowPartition(table, max_use);
    const EqualRowCause cause = partition.find_cause();
    const std::size_t remaining_count = partition.record_copies(cause, copies);
    if (cause != EqualRowCause::kChance) suspect_count = remaining_count;
    if (remaining_count == 0 && !partition.has_empty_rows()) break;
  }
  return suspect_count;
}

}  // namespace

DisjointSets find_copies(const TaskBuilder& builder, const RaggedArray<Symbol>& labels,
                         bool groups_copies) {
  DisjointSets copies(builder.fields.size());
  const TableStatistics table = compute_table_statistics(builder, labels);
  const std::size_t suspect_count = merge_equal_rows(table, copies);
  link_text_copies(table, groups_copies, copies);
  if (suspect_count > 0 && builder.spec->group_duplicates) {
    builder.notices->warn(std::format(
        "{} of {} rows equal an earlier row, far more than independent fields would give, but the "
        "fields have too few values to prove that they are copies, so they count as independent "
        "instances; if they are copies the scores are too high, and deduplicate = true drops them",
        suspect_count, builder.fields.size()));
  }
  return copies;
}

}  // namespace foldgrid
