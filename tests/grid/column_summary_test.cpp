#include "grid/leaks/column_summary.hpp"

#include <map>

#include "core/random.hpp"
#include "tests/support/checks.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(column_summary_test)

Task make_labelled_task(std::size_t row_count, std::size_t label_count, Random& random) {
  Task task;
  task.train_count = row_count;
  task.instances.label_names.resize(label_count);
  for (std::size_t row = 0; row < row_count; ++row) {
    task.instances.gold.items.push_back(narrow<LabelId>(random.draw_index(label_count)));
    task.instances.gold.end_row();
  }
  return task;
}

EncodedColumn draw_column(std::size_t row_count, std::size_t key_count, Random& random) {
  std::vector<std::uint32_t> keys(row_count);
  for (std::uint32_t& key : keys) key = narrow<std::uint32_t>(random.draw_index(key_count));
  return encode_keys(std::move(keys));
}

// Few labels are counted in a dense table, and many labels by sorting.
BOOST_AUTO_TEST_CASE(contingency_tables_match_a_reference_map) {
  constexpr std::size_t kRowCount = 300;
  Random random{1};
  for (const std::size_t label_count : {2, 5, 100}) {
    for (const std::size_t key_count : {2, 20, 400}) {
      const Task task = make_labelled_task(kRowCount, label_count, random);
      const LabelSample sample = make_label_sample(task, 1);
      const ColumnSummary column(draw_column(kRowCount, key_count, random), sample);
      const ColumnSummary other_column(draw_column(kRowCount, 4, random), sample);
      using Cell = std::pair<std::size_t, LabelId>;
      std::map<Cell, std::uint32_t> expected_counts;
      std::vector<std::uint32_t> pair_keys;
      for (std::size_t row = 0; row < kRowCount; ++row) {
        ++expected_counts[{column.codes[row], sample.labels[row]}];
        pair_keys.push_back(get_pair_key(column, other_column, row));
      }
      std::vector<std::pair<const Cell, std::uint32_t>> counts;
      for (std::size_t code = 0; code <= column.value_count; ++code) {
        for (const auto [label, count] : column.cells[code])
          counts.emplace_back(Cell(code, label), count);
      }
      BOOST_TEST(std::ranges::equal(counts, expected_counts));
      BOOST_TEST(measure_pair_strength(column, other_column) ==
                 ColumnSummary(encode_keys(pair_keys), sample).strength);
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
