#include "analysis/document/presentation.hpp"

#include <unicode/uchar.h>
#include <unicode/unistr.h>
#include <format>

#include "analysis/document/formatting.hpp"

namespace foldgrid::analysis {
namespace {

bool is_printable_ascii(std::string_view text) {
  return std::ranges::all_of(text, [](char byte) { return byte >= ' ' && byte <= '~'; });
}

struct ValueFormatter {
  std::string operator()(std::monostate) const { return ""; }
  std::string operator()(const std::string& text) const { return escape_controls(text); }
  std::string operator()(const Code& code) const { return escape_controls(code.text); }
  std::string operator()(std::uint64_t count) const { return format_count(count); }
  std::string operator()(Fraction fraction) const {
    return std::isnan(fraction.value) ? "-" : format_percent(fraction.value);
  }
  std::string operator()(Points difference) const { return format_points(difference.value); }
  std::string operator()(double number) const { return std::format("{:g}", number); }
  std::string operator()(Interval interval) const { return format_points(interval); }
  std::string operator()(PValue p) const { return format_p_value(p); }
  std::string operator()(const MarkedScore& marked_score) const {
    const auto& [score, contrast] = marked_score;
    if (!contrast) return score ? format_percent(*score) : "";
    std::string difference = format_points(contrast->difference);
    if (contrast->adjusted_p.is_significant()) difference += '*';
    if (contrast->is_untestable) difference += '?';
    return score ? std::format("{} ({})", format_percent(*score), difference) : difference;
  }
};

ReportTable to_table(const LinePlot& plot) {
  ReportTable table{plot.id, plot.title, plot.caption};
  table.matrix = {"series", "score", {{"axis", "", {plot.x_name}}}};
  for (std::size_t point = 0; point < plot.x.size(); ++point) {
    Row& row = table.add_row({{"x", plot.x_name, {std::format("{:g}", plot.x[point])}}});
    for (const LinePlot::Series& series : plot.series) {
      row.fields.push_back({series.name, series.name, {Fraction{series.y[point]}}});
    }
  }
  return table;
}

}  // namespace

std::string escape_controls(std::string_view text) {
  if (is_printable_ascii(text)) return std::string(text);
  constexpr char16_t kControlPictures = 0x2400;
  constexpr char16_t kReplacement = 0xfffd;
  icu::UnicodeString utf16 = icu::UnicodeString::fromUTF8(text);
  for (int i = 0; i < utf16.length(); ++i) {
    if (u_charType(utf16[i]) != U_CONTROL_CHAR) continue;
    utf16.setCharAt(
        i, utf16[i] < u' ' ? static_cast<char16_t>(kControlPictures + utf16[i]) : kReplacement);
  }
  std::string escaped_text;
  return utf16.toUTF8String(escaped_text);
}

std::size_t get_display_width(std::string_view text) {
  if (is_printable_ascii(text)) return text.size();
  const icu::UnicodeString utf16 = icu::UnicodeString::fromUTF8(text);
  std::size_t width = 0;
  for (int i = 0; i < utf16.length(); i = utf16.moveIndex32(i, 1)) {
    const UChar32 character = utf16.char32At(i);
    if ((U_GET_GC_MASK(character) & (U_GC_MN_MASK | U_GC_ME_MASK | U_GC_CF_MASK)) != 0) continue;
    const int width_class = u_getIntPropertyValue(character, UCHAR_EAST_ASIAN_WIDTH);
    width += width_class == U_EA_WIDE || width_class == U_EA_FULLWIDTH ? 2 : 1;
  }
  return width;
}

std::string to_text(const Value& value) { return std::visit(ValueFormatter{}, value); }

std::string to_text(const Finding& finding) {
  std::string text = finding.task.empty() ? "" : escape_controls(finding.task) + ": ";
  for (const Value& part : finding.sentence) text += to_text(part);
  return text;
}

std::string format_contrast(const Contrast& contrast) {
  return std::format("{} points, interval {}, adjusted p = {}", format_points(contrast.difference),
                     format_points(contrast.interval), format_p_value(contrast.adjusted_p));
}

std::vector<VisibleColumn> list_visible_columns(const ReportTable& table) {
  std::vector<VisibleColumn> columns;
  const std::size_t column_count = table.rows.empty() ? 0 : table.rows.front().fields.size();
  for (std::size_t index = 0; index < column_count; ++index) {
    const auto nonempty_row = std::ranges::find_if(table.rows, [&](const Row& row) {
      return !std::holds_alternative<std::monostate>(row.fields[index].cell.value);
    });
    if (nonempty_row == table.rows.end() || nonempty_row->fields[index].heading.empty()) continue;
    const Field& field = nonempty_row->fields[index];
    // Scores that are followed by a difference are left-aligned, like text.
    const auto* marked_score = std::get_if<MarkedScore>(&field.cell.value);
    const bool is_text = std::holds_alternative<std::string>(field.cell.value) ||
                         std::holds_alternative<Code>(field.cell.value) ||
                         (marked_score != nullptr && marked_score->score);
    VisibleColumn& column = columns.emplace_back(index, escape_controls(field.heading), !is_text);
    column.width = get_display_width(column.heading);
    for (const Row& row : table.rows) {
      const std::string text = to_text(row.fields[index].cell.value);
      column.width = std::max(column.width, get_display_width(text));
    }
  }
  return columns;
}

std::vector<ReportTable> list_tables(const Section& section, Audience audience) {
  std::vector<ReportTable> tables;
  for (const Block& block : section.blocks) {
    if (const auto* plot = std::get_if<LinePlot>(&block)) tables.push_back(to_table(*plot));
    const auto* table = std::get_if<ReportTable>(&block);
    if (table != nullptr && (table->audience == Audience::kBoth || table->audience == audience)) {
      tables.push_back(*table);
    }
  }
  return tables;
}

}  // namespace foldgrid::analysis
