#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "analysis/document/document.hpp"

namespace foldgrid::analysis {

std::string render_text(const ReportDocument& document);
std::string render_markdown(const ReportDocument& document);
/// A complete document, whose tables need only booktabs and graphicx.
std::string render_latex(const ReportDocument& document);
/// A self-contained page without external resources.
std::string render_html(const ReportDocument& document);
/// The rows of all tables under one header.
std::string render_csv(const ReportDocument& document);
std::string render_json(const ReportDocument& document);

struct Format {
  std::string name;
  std::vector<std::string> extensions;
  Audience audience = Audience::kHuman;
  std::string (*render)(const ReportDocument&) = nullptr;
};

std::vector<std::string> list_format_names();

/// The format named `name` or, if that is empty, the one for the extension of `output` (text if
/// `output` is empty). Throws an InputError if none matches.
const Format& find_format(const std::string& name, const std::filesystem::path& output);

}  // namespace foldgrid::analysis
