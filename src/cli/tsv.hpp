#pragma once

#include <string>
#include <string_view>

#include "task/instances.hpp"

/// The cells of the TSV that commands print. A tab, line feed, carriage return or backslash is
/// written as \t, \n, \r or \\; nothing is quoted, so a row splits on its tabs.
namespace foldgrid {

/// Appends `text`, escaped, without a separator.
void append_tsv_cell(std::string& line, std::string_view text);

/// The same for an instance's gold labels, joined as `import` reads them.
void append_gold_cell(std::string& line, const Instances& instances, std::size_t instance);

/// Appends the id and group cells of an instance, each followed by a tab.
void append_id_cells(std::string& line, const Instances& instances, std::size_t instance);

std::string escape_tsv(std::string_view text);

/// The inverse of `escape_tsv`. A backslash that starts no escape sequence is literal.
std::string unescape_tsv(std::string_view cell);

}  // namespace foldgrid
