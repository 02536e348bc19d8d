#include <absl/strings/str_replace.h>

#include <array>
#include <format>

#include "analysis/document/presentation.hpp"
#include "analysis/render/formats.hpp"
#include "analysis/render/svg.hpp"
#include "core/ids.hpp"
#include "core/text.hpp"

namespace foldgrid::analysis {
namespace {

constexpr std::string_view kStyleSheet =
#include "report.css.inc"
    ;
constexpr std::string_view kSortingScript =
#include "report.js.inc"
    ;

constexpr std::string_view kHtmlHead = R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
)";

std::string render_element(std::string_view tag, std::string_view css_class,
                           std::string_view text) {
  if (text.empty()) return "";
  return std::format(R"(<{0} class="{1}">{2}</{0}>)", tag, css_class, escape_html(text));
}

std::string render_html_value(const Value& value) {
  std::string text = escape_html(to_text(value));
  if (!std::holds_alternative<Code>(value)) return text;
  // A long name may wrap between its terms, so that the verdict column stays in the viewport.
  return std::format("<code><span>{}</span></code>",
                     absl::StrReplaceAll(text, {{",", ",</span><wbr><span>"}}));
}

/// The numeric sort key of a cell; NaN for text and empty cells.
struct SortKey {
  double operator()(std::uint64_t count) const { return static_cast<double>(count); }
  double operator()(Fraction fraction) const { return fraction.value; }
  double operator()(Points difference) const { return difference.value; }
  double operator()(Interval interval) const { return interval.low; }
  double operator()(PValue p) const { return p.log; }
  double operator()(const auto& /*text*/) const { return std::nan(""); }
};

std::string render_html_cell(const TableCell& cell, const VisibleColumn& column, bool is_sortable) {
  constexpr std::array kStyleClasses{"", " quiet", " strong", " good", " bad"};
  std::string attributes = std::format(R"(class="{}{}")", column.is_numeric ? "number" : "text",
                                       kStyleClasses[to_index(cell.style)]);
  if (const double key = std::visit(SortKey{}, cell.value); is_sortable && !std::isnan(key)) {
    attributes += std::format(R"( data-key="{:.9g}")", key);
  }
  if (cell.opacity > 0) attributes += std::format(R"( style="--shade:{:.2f}")", cell.opacity);
  if (const auto* marked_score = std::get_if<MarkedScore>(&cell.value);
      marked_score != nullptr && marked_score->contrast) {
    attributes +=
        std::format(R"( title="{}")", escape_html(format_contrast(*marked_score->contrast)));
  }
  return std::format("<td {}>{}</td>", attributes, render_html_value(cell.value));
}

std::string render_html_rows(const ReportTable& table, const std::vector<VisibleColumn>& columns) {
  if (columns.empty()) return "";
  const bool is_sortable = !table.matrix && table.rows.size() > 2;
  const char* table_class = table.matrix ? "matrix" : "list";
  std::string html = std::format(R"(<div class="scroll"><table class="{} {}"><thead><tr>)",
                                 table.id, is_sortable ? "sortable" : table_class);
  for (const VisibleColumn& column : columns) {
    html += render_element("th", column.is_numeric ? "number" : "text", column.heading);
  }
  html += "</tr></thead>\n<tbody>";
  for (const Row& row : table.rows) {
    if (!row.group.empty()) {
      html += std::format(R"({}<tr class="group"><th colspan="{}">{}</th></tr>)",
                          &row == &table.rows.front() ? "" : "</tbody><tbody>", columns.size(),
                          escape_html(row.group));
    }
    html += "<tr>";
    for (const VisibleColumn& column : columns) {
      html += render_html_cell(row.fields[column.index].cell, column, is_sortable);
    }
    html += "</tr>\n";
  }
  return html + "</tbody></table></div>";
}

std::string render_html_card(std::string_view css_class, std::string_view title,
                             std::string_view caption, std::string_view content) {
  return std::format("<article class=\"{}\"><h3>{}</h3>{}\n{}</article>\n", css_class,
                     escape_html(title), render_element("p", "caption", caption), content);
}

struct HtmlBlockRenderer {
  std::string operator()(const ReportTable& table) const {
    if (table.audience == Audience::kMachine) return "";
    const std::vector<VisibleColumn> columns = list_visible_columns(table);
    std::size_t width = 0;
    for (const VisibleColumn& column : columns) width += column.width + 3;
    std::string content = render_html_rows(table, columns);
    for (const std::string& note : table.notes) content += render_element("p", "note", note);
    return render_html_card(width <= 64 ? "half" : "full", table.title, table.caption, content);
  }
  std::string operator()(const ForestPlot& plot) const {
    return render_html_card("full", plot.title, plot.caption, render_svg(plot));
  }
  std::string operator()(const LinePlot& plot) const {
    std::string legend;
    for (std::size_t i = 0; i < plot.series.size(); ++i) {
      legend += render_element("li", std::format("s{}", i), plot.series[i].name);
    }
    return render_html_card(
        "half", plot.title, plot.caption,
        std::format(R"(<ul class="legend">{}</ul>{})", legend, render_svg(plot)));
  }
  std::string operator()(const Listing& listing) const {
    std::string lines;
    for (const std::string_view line : split(listing.text, '\n')) {
      lines += escape_html(line.substr(0, line.find_last_not_of('\r') + 1)) + '\n';
    }
    return std::format("<details><summary>{}</summary><pre>{}</pre></details>\n",
                       escape_html(listing.title), lines);
  }
};

std::string render_html_findings(const std::vector<Finding>& findings) {
  if (findings.empty()) return "";
  std::string html = R"(<section class="findings"><h2>Findings</h2><ul>)";
  for (const Finding& finding : findings) {
    html += finding.is_warning ? R"(<li class="warning"><strong>Warning</strong> )" : "<li>";
    html += render_element("span", "task", finding.task);
    for (const Value& part : finding.sentence) html += render_html_value(part);
    html += "</li>\n";
  }
  return html + "</ul></section>\n";
}

}  // namespace

std::string render_html(const ReportDocument& document) {
  std::string links;
  std::string sections;
  for (std::size_t i = 0; i < document.sections.size(); ++i) {
    const Section& section = document.sections[i];
    if (!section.title.empty() && document.sections.size() > 1) {
      links += std::format(R"(<a href="#section{}">{}</a>)", i, escape_html(section.title));
    }
    sections += std::format(R"(<section id="section{}">{}{}<div class="cards">)", i,
                            render_element("h2", "title", section.title),
                            render_element("p", "intro", section.intro));
    for (const Block& block : section.blocks) sections += std::visit(HtmlBlockRenderer{}, block);
    sections += "</div></section>\n";
  }
  return std::format(
      "{0}<title>{1}</title>\n<style>\n{2}</style>\n</head>\n<body>\n"
      "<header><h1>{1}</h1>{3}<nav>{4}</nav></header>\n<main>\n{5}{6}</main>\n"
      "<script>\n{7}</script>\n</body>\n</html>\n",
      kHtmlHead, escape_html(document.title), kStyleSheet,
      render_element("p", "intro", document.subtitle), links,
      render_html_findings(document.findings), sections, kSortingScript);
}

}  // namespace foldgrid::analysis
