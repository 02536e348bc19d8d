#include "cli/tsv.hpp"

#include <absl/strings/str_replace.h>

#include <algorithm>

#include "store/import/predictions_table.hpp"

namespace foldgrid {

void append_tsv_cell(std::string& line, std::string_view text) {
  // Almost no text needs an escape, and this test is much faster than the replacement.
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte >= ' ' && byte != '\\'; })) {
    line += text;
  } else {
    line += escape_tsv(text);
  }
}

void append_gold_cell(std::string& line, const Instances& instances, std::size_t instance) {
  const auto gold = instances.gold[instance];
  for (std::size_t index = 0; index < gold.size(); ++index) {
    if (index > 0) line += kGoldSeparator;
    append_tsv_cell(line, instances.label_names[to_index(gold[index])]);
  }
}

void append_id_cells(std::string& line, const Instances& instances, std::size_t instance) {
  append_tsv_cell(line, instances.ids[instance]);
  line += '\t';
  if (!instances.groups.empty()) {
    append_tsv_cell(line, instances.group_names[to_index(instances.groups[instance])]);
  }
  line += '\t';
}

std::string escape_tsv(std::string_view text) {
  return absl::StrReplaceAll(std::string(text),
                             {{"\t", "\\t"}, {"\n", "\\n"}, {"\r", "\\r"}, {"\\", "\\\\"}});
}

std::string unescape_tsv(std::string_view cell) {
  return absl::StrReplaceAll(std::string(cell),
                             {{"\\t", "\t"}, {"\\n", "\n"}, {"\\r", "\r"}, {"\\\\", "\\"}});
}

}  // namespace foldgrid
