#include <absl/strings/str_replace.h>

#include <format>

#include "analysis/document/presentation.hpp"
#include "analysis/render/formats.hpp"

namespace foldgrid::analysis {
namespace {

std::string escape_markdown(std::string_view text) {
  constexpr std::string_view kMarkupCharacters = "\\`*_[]|~#$";
  std::string escaped_text;
  for (const char byte : escape_controls(text)) {
    if (kMarkupCharacters.contains(byte)) escaped_text += '\\';
    escaped_text += byte;
  }
  return absl::StrReplaceAll(escaped_text, {{"<", "&lt;"}, {"&", "&amp;"}});
}

std::string render_md_value(const Value& value) {
  std::string text = to_text(value);
  if (std::holds_alternative<Interval>(value)) return text;
  // Markdown dialects differ in how they parse these characters in a code span.
  if (std::holds_alternative<Code>(value) && text.find_first_of("`|\\<") == std::string::npos &&
      !text.empty()) {
    return '`' + text + '`';
  }
  return escape_markdown(text);
}

std::string render_md_paragraph(std::string_view text) {
  return text.empty() ? "" : escape_markdown(text) + "\n\n";
}

std::string render_md_table(const ReportTable& table) {
  const std::vector<VisibleColumn> columns = list_visible_columns(table);
  std::string text =
      std::format("### {}\n\n{}", escape_markdown(table.title), render_md_paragraph(table.caption));
  std::string header = "|";
  std::string delimiter_row = "|";
  for (const VisibleColumn& column : columns) {
    header += std::format(" {} |", escape_markdown(column.heading));
    delimiter_row += column.is_numeric ? "---:|" : ":---|";
  }
  for (const Row& row : table.rows) {
    const bool is_first = &row == &table.rows.front();
    if (!row.group.empty()) text += (is_first ? "" : "\n") + render_md_paragraph(row.group);
    if (is_first || !row.group.empty()) text += std::format("{}\n{}\n", header, delimiter_row);
    text += '|';
    for (const VisibleColumn& column : columns) {
      const TableCell& cell = row.fields[column.index].cell;
      text += std::format(" {0}{1}{0} |", cell.style == Style::kBold ? "**" : "",
                          render_md_value(cell.value));
    }
    text += '\n';
  }
  text += '\n';
  for (const std::string& note : table.notes) text += render_md_paragraph(note);
  return text;
}

std::string render_md_finding(const Finding& finding) {
  std::string text = finding.is_warning ? "- **Warning:** " : "- ";
  if (!finding.task.empty()) text += std::format("**{}**: ", escape_markdown(finding.task));
  for (const Value& part : finding.sentence) text += render_md_value(part);
  return text + '\n';
}

}  // namespace

std::string render_markdown(const ReportDocument& document) {
  std::string text = std::format("# {}\n\n{}", escape_markdown(document.title),
                                 render_md_paragraph(document.subtitle));
  for (const Finding& finding : document.findings) text += render_md_finding(finding);
  if (!document.findings.empty()) text += '\n';
  for (const Section& section : document.sections) {
    if (!section.title.empty()) text += std::format("## {}\n\n", escape_markdown(section.title));
    text += render_md_paragraph(section.intro);
    for (const ReportTable& table : list_tables(section, Audience::kHuman))
      text += render_md_table(table);
  }
  text.pop_back();
  return text;
}

}  // namespace foldgrid::analysis
