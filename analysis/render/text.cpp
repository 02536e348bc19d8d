#include "core/text.hpp"
#include "analysis/document/presentation.hpp"
#include "analysis/render/formats.hpp"

namespace foldgrid::analysis {
namespace {

constexpr std::size_t kTextWidth = 100;

/// Wraps `paragraph` after `prefix`, with a hanging indent of the width of `prefix`.
std::string wrap_text(std::string_view prefix, std::string_view paragraph) {
  if (paragraph.empty()) return "";
  const std::string escaped_text = escape_controls(paragraph);
  std::string text(prefix);
  std::size_t line_width = 0;
  for (const std::string_view word : split(escaped_text, ' ')) {
    const std::size_t width = get_display_width(word);
    if (line_width > 0 && prefix.size() + line_width + 1 + width > kTextWidth) {
      text += '\n' + std::string(prefix.size(), ' ');
      line_width = 0;
    } else if (line_width > 0) {
      text += ' ';
      ++line_width;
    }
    text += word;
    line_width += width;
  }
  return text + '\n';
}

std::string underline_title(std::string_view title, char underline) {
  const std::string escaped_text = escape_controls(title);
  return escaped_text + '\n' + std::string(get_display_width(escaped_text), underline) + '\n';
}

/// The cells of `row`, or the headings if it is null.
std::string align_cells(const std::vector<VisibleColumn>& columns, const Row* row) {
  std::string line;
  for (const VisibleColumn& column : columns) {
    const std::string text =
        row != nullptr ? to_text(row->fields[column.index].cell.value) : column.heading;
    const std::string padding(column.width - get_display_width(text), ' ');
    line += "  " + (column.is_numeric ? padding + text : text + padding);
  }
  line.erase(line.find_last_not_of(' ') + 1);
  return line + '\n';
}

std::string render_text_table(const ReportTable& table) {
  const std::vector<VisibleColumn> columns = list_visible_columns(table);
  std::string text = underline_title(table.title, '-') + wrap_text("", table.caption);
  if (!columns.empty()) text += '\n' + align_cells(columns, nullptr);
  for (const Row& row : table.rows) {
    if (!row.group.empty()) text += escape_controls(row.group) + '\n';
    text += align_cells(columns, &row);
  }
  if (!table.notes.empty()) text += '\n';
  for (const std::string& note : table.notes) text += wrap_text("", note);
  return text;
}

}  // namespace

std::string render_text(const ReportDocument& document) {
  std::string text;
  const auto append_block = [&](const std::string& block) {
    if (!block.empty()) text += (text.empty() ? "" : "\n") + block;
  };
  if (!document.title.empty())
    append_block(underline_title(document.title, '=') + wrap_text("", document.subtitle));
  std::string findings;
  for (const Finding& finding : document.findings) {
    findings += wrap_text("- ", (finding.is_warning ? "Warning: " : "") + to_text(finding));
  }
  append_block(findings);
  for (const Section& section : document.sections) {
    if (!section.title.empty())
      append_block(underline_title(section.title, '=') + wrap_text("", section.intro));
    for (const ReportTable& table : list_tables(section, Audience::kHuman))
      append_block(render_text_table(table));
  }
  return text;
}

}  // namespace foldgrid::analysis
