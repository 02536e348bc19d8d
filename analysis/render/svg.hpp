#pragma once

#include <string>
#include <string_view>

#include "analysis/document/document.hpp"

namespace foldgrid::analysis {

/// Escapes `text` for the content of an element or of a quoted attribute.
std::string escape_html(std::string_view text);

/// Inline SVG, whose classes report.css styles.
std::string render_svg(const ForestPlot& plot);
std::string render_svg(const LinePlot& plot);

}  // namespace foldgrid::analysis
