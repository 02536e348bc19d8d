#include "analysis/render/formats.hpp"

#include <format>

#include "analysis/document/formatting.hpp"
#include "core/error.hpp"
#include "core/text.hpp"

namespace foldgrid::analysis {
namespace {

const std::vector<Format> kFormats{
    {"text", {"", ".txt"}, Audience::kHuman, render_text},
    {"html", {".html", ".htm"}, Audience::kHuman, render_html},
    {"markdown", {".md", ".markdown"}, Audience::kHuman, render_markdown},
    {"latex", {".tex"}, Audience::kHuman, render_latex},
    {"csv", {".csv"}, Audience::kMachine, render_csv},
    {"json", {".json"}, Audience::kMachine, render_json}};

}  // namespace

std::vector<std::string> list_format_names() {
  return {std::from_range, std::views::transform(kFormats, &Format::name)};
}

const Format& find_format(const std::string& name, const std::filesystem::path& output) {
  const std::string extension = to_lower(output.extension().string());
  for (const Format& format : kFormats) {
    const bool has_extension = std::ranges::contains(format.extensions, extension);
    if (name.empty() ? has_extension : name == format.name) return format;
  }
  throw InputError({output.string()},
                   std::format("this extension implies no format; give --format, one of {}",
                               format_list(list_format_names())));
}

}  // namespace foldgrid::analysis
