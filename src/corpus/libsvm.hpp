#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "corpus/text_file.hpp"

namespace foldgrid {

/// One `index:value` of a LIBSVM row.
struct SparseEntry {
  std::uint32_t index = 0;
  float value = 0;
};

struct LibsvmRow {
  /// Normalized. "1,3" gives two labels, and a row that starts with an entry has none.
  std::vector<std::string> labels;
  /// The N of `qid:N`.
  std::string_view query;
  /// By ascending index, without zeros.
  std::vector<SparseEntry> values;
};

/// LIBSVM labels are numbers, so "+1", "1" and "1.0" all become "1". Other text is unchanged.
std::string normalize_libsvm_label(std::string_view text);

/// Advances `lines` to the next row and parses it into `row`. Returns false at the end of the file.
bool read_libsvm_row(LineReader& lines, LibsvmRow& row);

}  // namespace foldgrid
