#include <absl/strings/str_replace.h>
#include <unicode/unistr.h>

#include <format>
#include <map>
#include <set>
#include <utility>

#include "analysis/document/presentation.hpp"
#include "analysis/render/formats.hpp"

namespace foldgrid::analysis {
namespace {

/// A table is split into floats of this many lines, as a float cannot span pages.
constexpr std::size_t kLinesPerFloat = 36;

constexpr std::string_view kLatexPreamble = R"(\documentclass{article}
\usepackage[a4paper,margin=2cm]{geometry}
\usepackage{booktabs,graphicx,iftex}
\setlength{\parindent}{0pt}
\setlength{\parskip}{1ex}
\setlength{\belowcaptionskip}{1ex}
\raggedright
)";

constexpr std::string_view kUnicodePreamble = R"(\ifPDFTeX
  % pdflatex shows a character that it has no glyph for as its code point.
  % For Japanese, Chinese or Korean use lualatex or xelatex, with the Noto CJK fonts.
  \newcommand{\fallback}[2]{\ifcsname u8:\detokenize{#1}\endcsname\else
    \DeclareUnicodeCharacter{#2}{{\tiny[U+#2]}}\fi}
  \usepackage[T1]{fontenc}
  \IfFileExists{lmodern.sty}{\usepackage{lmodern}}{}
)";

constexpr std::string_view kUnicodeEnginePreamble = R"(\else
  \usepackage{fontspec}
  \IfFontExistsTF{Noto Serif CJK JP}{\setmainfont{Noto Serif CJK JP}}{}
  \IfFontExistsTF{Noto Sans Mono CJK JP}{\setmonofont{Noto Sans Mono CJK JP}}{}
\fi
)";

std::string escape_latex(std::string_view text) {
  // `[` or `*` at the start of a row would be parsed as an argument of the preceding line break.
  static const std::map<char, std::string_view> escapes{{'\\', R"(\textbackslash{})"},
                                                        {'~', R"(\textasciitilde{})"},
                                                        {'^', R"(\textasciicircum{})"},
                                                        {'<', R"(\textless{})"},
                                                        {'>', R"(\textgreater{})"},
                                                        {'|', R"(\textbar{})"},
                                                        {'`', R"(\textasciigrave{})"},
                                                        {'"', R"(\texttt{"})"},
                                                        {'[', "{[}"},
                                                        {'*', "{*}"}};
  constexpr std::string_view kReservedCharacters = "&%$#_{}";
  constexpr std::string_view kLigatureCharacters = "-',";
  std::string output;
  for (const char byte : escape_controls(text)) {
    if (output.ends_with(byte) && kLigatureCharacters.contains(byte)) output += R"(\kern0pt)";
    if (kReservedCharacters.contains(byte)) output += '\\';
    output += escapes.contains(byte) ? escapes.at(byte) : std::string_view(&byte, 1);
  }
  return output;
}

/// For example `$1.7\times10^{-602}$` or `$85.27\ (+1.20^{*})$`.
std::string render_latex_value(const Value& value) {
  std::string text = to_text(value);
  if (std::holds_alternative<std::string>(value)) return escape_latex(text);
  if (std::holds_alternative<Code>(value)) return R"(\texttt{)" + escape_latex(text) + '}';
  if (text.empty() || text == "-") return text.empty() ? "" : "--";
  if (std::holds_alternative<std::uint64_t>(value) || std::holds_alternative<Fraction>(value)) {
    return text;
  }
  if (text.contains('e')) text = absl::StrReplaceAll(text, {{"e", R"(\times10^{)"}}) + '}';
  return '$' + absl::StrReplaceAll(text, {{"*", "^{*}"}, {" (", "\\ ("}}) + '$';
}

std::string render_latex_row(const Row& row, const std::vector<VisibleColumn>& columns) {
  std::string line;
  for (const VisibleColumn& column : columns) {
    const TableCell& cell = row.fields[column.index].cell;
    const std::string value = render_latex_value(cell.value);
    if (&column != &columns.front()) line += " & ";
    line += cell.style == Style::kBold ? R"({\bfseries\boldmath )" + value + '}' : value;
  }
  return line + " \\\\\n";
}

std::string render_latex_float(std::string_view caption, const std::vector<VisibleColumn>& columns,
                               std::string_view lines) {
  std::string alignment;
  std::string header;
  for (const VisibleColumn& column : columns) {
    alignment += column.is_numeric ? 'r' : 'l';
    header += (&column == &columns.front() ? "" : " & ") + escape_latex(column.heading);
  }
  return std::format(R"(\begin{{table}}[!htbp]
\centering\small
\caption{{{}}}
\resizebox{{\ifdim\width>\linewidth\linewidth\else\width\fi}}{{!}}{{%
\begin{{tabular}}{{{}}}
\toprule
{} \\
\midrule
{}\bottomrule
\end{{tabular}}}}
\end{{table}}
)",
                     caption, alignment, header, lines);
}

std::string render_latex_table(const ReportTable& table) {
  const std::vector<VisibleColumn> columns = list_visible_columns(table);
  std::string caption = escape_latex(table.title + ". " + table.caption);
  for (const std::string& note : table.notes) caption += ' ' + escape_latex(note);
  // Config names are too long for a justified line without break points.
  absl::StrReplaceAll(
      {{",features=", R"(,\allowbreak features=)"}, {",ordering=", R"(,\allowbreak ordering=)"}},
      &caption);
  if (columns.empty()) return caption + "\n\n";

  std::string text;
  std::string lines;
  std::size_t line_count = 0;
  for (const Row& row : table.rows) {
    if (line_count >= kLinesPerFloat) {
      text += render_latex_float(caption, columns, std::exchange(lines, "")) + "\\clearpage\n";
      caption = escape_latex(table.title) + ", continued.";
      line_count = 0;
    }
    if (!row.group.empty()) {
      lines += std::format("{}\\multicolumn{{{}}}{{l}}{{\\textit{{{}}}}} \\\\\n",
                           line_count == 0 ? "" : "\\addlinespace\n", columns.size(),
                           escape_latex(row.group));
      ++line_count;
    }
    lines += render_latex_row(row, columns);
    ++line_count;
  }
  return text + render_latex_float(caption, columns, lines) + '\n';
}

/// The preamble with which every TeX engine accepts the non-ASCII characters of `body`.
std::string make_unicode_preamble(const std::string& body) {
  const icu::UnicodeString utf16 = icu::UnicodeString::fromUTF8(body);
  std::set<UChar32> characters;
  for (int i = 0; i < utf16.length(); i = utf16.moveIndex32(i, 1)) {
    if (utf16.char32At(i) > '~') characters.insert(utf16.char32At(i));
  }
  if (characters.empty()) return "";
  std::string text(kUnicodePreamble);
  for (const UChar32 character : characters) {
    std::string bytes;
    text += std::format("  \\fallback{{{}}}{{{:04X}}}\n",
                        icu::UnicodeString(character).toUTF8String(bytes), character);
  }
  return text += kUnicodeEnginePreamble;
}

std::string render_latex_findings(const std::vector<Finding>& findings) {
  if (findings.empty()) return "";
  std::string text = "\\begin{itemize}\n";
  for (const Finding& finding : findings) {
    text += finding.is_warning ? R"(\item \textbf{Warning:} )" : R"(\item )";
    if (!finding.task.empty()) text += escape_latex(finding.task) + ": ";
    for (const Value& part : finding.sentence) text += render_latex_value(part);
    text += '\n';
  }
  return text + "\\end{itemize}\n\n";
}

}  // namespace

std::string render_latex(const ReportDocument& document) {
  std::string body =
      std::format("\\section*{{{}}}\n{}\n\n{}", escape_latex(document.title),
                  escape_latex(document.subtitle), render_latex_findings(document.findings));
  for (const Section& section : document.sections) {
    if (&section != &document.sections.front()) body += "\\clearpage\n";
    if (!section.title.empty()) {
      body += std::format("\\subsection*{{{}}}\n{}\n\n", escape_latex(section.title),
                          escape_latex(section.intro));
    }
    for (const ReportTable& table : list_tables(section, Audience::kHuman))
      body += render_latex_table(table);
  }
  return std::format("{}{}\\begin{{document}}\n{}\\end{{document}}\n", kLatexPreamble,
                     make_unicode_preamble(body), body);
}

}  // namespace foldgrid::analysis
