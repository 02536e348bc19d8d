#include "analysis/render/svg.hpp"

#include <absl/strings/str_replace.h>

#include <format>

#include "analysis/document/formatting.hpp"
#include "analysis/document/presentation.hpp"

namespace foldgrid::analysis {
namespace {

/// A linear map from values to pixels.
struct AxisScale {
  Interval values;
  Interval pixels;

  double operator()(double value) const {
    return pixels.low +
           (value - values.low) / (values.high - values.low) * (pixels.high - pixels.low);
  }
};

/// At least two round numbers that enclose `range`.
std::vector<double> compute_ticks(Interval range) {
  if (range.high - range.low < 1e-6) range = {range.low - 0.5, range.high + 0.5};
  const double raw_step = (range.high - range.low) / 6;
  const double magnitude = std::pow(10, std::floor(std::log10(raw_step)));
  const double ratio = raw_step / magnitude;
  const double step = magnitude * (ratio > 5 ? 10 : ratio > 2 ? 5 : 2);
  std::vector<double> ticks;
  const long last_index = std::lround(std::ceil(range.high / step - 1e-9));
  for (long i = std::lround(std::floor(range.low / step + 1e-9)); i <= last_index; ++i) {
    ticks.push_back(static_cast<double>(i) * step);
  }
  return ticks;
}

std::string render_line(std::string_view css_class, double x1, double y1, double x2, double y2) {
  return std::format(R"(<line class="{}" x1="{:.1f}" y1="{:.1f}" x2="{:.1f}" y2="{:.1f}"/>)",
                     css_class, x1, y1, x2, y2);
}

std::string render_label(std::string_view css_class, double x, double y, std::string_view text) {
  return std::format(R"(<text class="{}" x="{:.1f}" y="{:.1f}">{}</text>)", css_class, x, y,
                     escape_html(text));
}

std::string render_marker(double x, double y, double radius, std::string_view tooltip) {
  return std::format(R"(<circle cx="{:.1f}" cy="{:.1f}" r="{}"><title>{}</title></circle>)", x, y,
                     radius, escape_html(tooltip));
}

std::string render_frame(double width, double height, std::string_view title,
                         std::string_view content) {
  return std::format(
      R"(<svg viewBox="0 0 {0:.0f} {1:.0f}" width="{0:.0f}" role="img" aria-label="{2}">{3}</svg>)",
      width, height, escape_html(title), content);
}

std::string render_series(const LinePlot& plot, std::size_t index, std::span<const double> x,
                          const AxisScale& y) {
  const LinePlot::Series& series = plot.series[index];
  std::string vertices;
  std::string markers;
  for (std::size_t point = 0; point < x.size(); ++point) {
    if (std::isnan(series.y[point])) continue;
    const double height = y(100 * series.y[point]);
    vertices += std::format("{:.1f},{:.1f} ", x[point], height);
    markers += render_marker(x[point], height, 3.2,
                             std::format("{}, {} = {:g}: {}%", series.name, plot.x_name,
                                         plot.x[point], format_percent(series.y[point])));
  }
  return std::format(R"(<g class="series s{}"><polyline points="{}"/>{}</g>)", index, vertices,
                     markers);
}

}  // namespace

std::string escape_html(std::string_view text) {
  return absl::StrReplaceAll(
      escape_controls(text),
      {{"&", "&amp;"}, {"<", "&lt;"}, {">", "&gt;"}, {"\"", "&quot;"}, {"'", "&#39;"}});
}

std::string render_svg(const ForestPlot& plot) {
  constexpr double kLineHeight = 26;
  constexpr double kCharacterWidth = 7.8;
  constexpr double kPlotWidth = 780;
  Interval range;
  std::size_t max_label_width = 0;
  for (const auto& [label, contrast] : plot.lines) {
    range.low = std::min({range.low, 100 * contrast.interval.low, 100 * contrast.difference});
    range.high = std::max({range.high, 100 * contrast.interval.high, 100 * contrast.difference});
    max_label_width = std::max(max_label_width, get_display_width(label));
  }
  const std::vector<double> ticks = compute_ticks(range);
  const double left_x = kCharacterWidth * static_cast<double>(max_label_width) + 28;
  const AxisScale x{{ticks.front(), ticks.back()}, {left_x, left_x + kPlotWidth}};
  const double bottom_y = kLineHeight * static_cast<double>(plot.lines.size()) + 6;

  std::string content;
  for (const double tick : ticks) {
    content += render_line(tick == 0 ? "zero" : "grid", x(tick), 0, x(tick), bottom_y);
    content += render_label("tick middle", x(tick), bottom_y + 13,
                            tick == 0 ? "0" : std::format("{:+g}", tick));
  }
  content += render_label("axis middle", left_x + kPlotWidth / 2, bottom_y + 34, plot.axis);
  double y = 3 + kLineHeight / 2;
  for (const auto& [label, contrast] : plot.lines) {
    const char* sign_class = contrast.is_a_better ? "good" : "bad";
    content += std::format(
        R"(<g class="estimate {}">{}{}{}{}</g>)",
        contrast.adjusted_p.is_significant() ? sign_class : "quiet",
        render_label("name", 0, y, label),
        render_line("span", x(100 * contrast.interval.low), y, x(100 * contrast.interval.high), y),
        render_marker(x(100 * contrast.difference), y, 4.5, format_contrast(contrast)),
        render_label("value end", x.pixels.high + 190, y,
                     format_points(contrast.difference) + "  " + format_points(contrast.interval)));
    y += kLineHeight;
  }
  return render_frame(x.pixels.high + 192, bottom_y + 46, plot.title, content);
}

std::string render_svg(const LinePlot& plot) {
  constexpr Interval kXPixels{72, 480};
  constexpr Interval kYPixels{230, 12};
  Interval range{100, 0};
  for (const LinePlot::Series& series : plot.series) {
    for (const double fraction : series.y) {
      if (std::isnan(fraction)) continue;
      range = {std::min(range.low, 100 * fraction), std::max(range.high, 100 * fraction)};
    }
  }
  const std::vector<double> ticks = compute_ticks(range);
  const AxisScale y{{ticks.front(), ticks.back()}, kYPixels};
  std::string content;
  for (const double tick : ticks) {
    content += render_line("grid", kXPixels.low - 14, y(tick), kXPixels.high + 14, y(tick));
    content += render_label("tick end", kXPixels.low - 20, y(tick), std::format("{:g}", tick));
  }

  const bool is_log_scale = plot.x.front() > 0 && plot.x.back() / plot.x.front() > 20;
  const auto transform_x = [&](double value) { return is_log_scale ? std::log(value) : value; };
  const AxisScale x{{transform_x(plot.x.front()), transform_x(plot.x.back())}, kXPixels};
  std::vector<double> x_pixels;
  double label_end = 0;
  for (const double value : plot.x) {
    x_pixels.push_back(x(transform_x(value)));
    const std::string label = std::format("{:.3g}", value);
    const double half_width = 3.4 * static_cast<double>(label.size()) + 3;
    if (x_pixels.back() - half_width < label_end) continue;
    content += render_label("tick middle", x_pixels.back(), kYPixels.low + 16, label);
    label_end = x_pixels.back() + half_width;
  }
  content += render_label("axis middle", (kXPixels.low + kXPixels.high) / 2, kYPixels.low + 38,
                          plot.x_name + (is_log_scale ? " (log scale)" : ""));
  content +=
      std::format(R"svg(<g transform="rotate(-90)">{}</g>)svg",
                  render_label("axis middle", -(kYPixels.low + kYPixels.high) / 2, 8, plot.y_name));
  for (std::size_t i = plot.series.size(); i-- > 0;) content += render_series(plot, i, x_pixels, y);
  return render_frame(kXPixels.high + 26, kYPixels.low + 50, plot.title, content);
}

}  // namespace foldgrid::analysis
