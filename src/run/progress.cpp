#include "run/progress.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <format>

#include "core/process.hpp"
#include "core/stop.hpp"

namespace foldgrid {
namespace {

constexpr double kBarIntervalSeconds = 0.2;
constexpr double kMinLineIntervalSeconds = 5;
constexpr double kMaxLineIntervalSeconds = 300;
constexpr const char* kClearLine = "\r\033[K";

/// Under `mpirun`, standard error is a pipe, so this checks the parent process's instead.
bool is_stderr_terminal() {
  if (get_env_string("TERM") == "dumb") return false;
  if (isatty(STDERR_FILENO) != 0) return true;
  std::error_code error;
  const std::string parent_stderr = std::format("/proc/{}/fd/2", getppid());
  return get_env_uint("OMPI_COMM_WORLD_SIZE") &&
         std::filesystem::read_symlink(parent_stderr, error).parent_path() == "/dev/pts";
}

std::size_t get_terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

double compute_done_fraction(const ComputedCells& computed_cells,
                             const ComputedCells& total_cells) {
  return std::clamp(computed_cells.cost_seconds / total_cells.cost_seconds, 0.0, 1.0);
}

}  // namespace

void print_status_line(std::string_view line) {
  std::fputs(std::format("{}\n", line).c_str(), stderr);
}

std::string format_duration(double duration_seconds) {
  if (duration_seconds < 10) return std::format("{:.2g} s", duration_seconds);
  const long total_seconds = std::lround(duration_seconds);
  if (total_seconds < 60) return std::format("{} s", total_seconds);
  if (total_seconds < 3600)
    return std::format("{} min {} s", total_seconds / 60, total_seconds % 60);
  return std::format("{} h {} min", total_seconds / 3600, total_seconds % 3600 / 60);
}

std::string format_progress(const ComputedCells& computed_cells, const ComputedCells& total_cells,
                            double elapsed_seconds) {
  const double fraction = compute_done_fraction(computed_cells, total_cells);
  std::string text = std::format("{}/{} cells, {:.0f}%", computed_cells.get_cell_count(),
                                 total_cells.get_cell_count(), std::floor(100 * fraction));
  if (computed_cells.failed_count > 0)
    text += std::format(", {} failed", computed_cells.failed_count);
  if (fraction > 0) {
    const double remaining_seconds = std::ceil(elapsed_seconds * (1 - fraction) / fraction);
    text += std::format(", about {} left", format_duration(remaining_seconds));
  }
  return text;
}

ProgressReporter::ProgressReporter(const ComputedCells& total_cells)
    : total_cells_(total_cells),
      is_terminal_(is_stderr_terminal()),
      next_update_seconds_(is_terminal_ ? kBarIntervalSeconds : kMinLineIntervalSeconds) {}

void ProgressReporter::clear_bar() {
  if (is_bar_visible_) std::fputs(kClearLine, stderr);
  is_bar_visible_ = false;
}

void ProgressReporter::update(const ComputedCells& computed_cells) {
  if (is_stopping_) return;
  if (is_stop_requested()) {
    is_stopping_ = true;
    clear_bar();
    print_status_line("stopping; finished cells are saved");
    return;
  }
  const double elapsed_seconds =
      std::chrono::duration<double>(std::chrono::steady_clock::now() - start_time_).count();
  if (elapsed_seconds < next_update_seconds_) return;
  const std::string text = format_progress(computed_cells, total_cells_, elapsed_seconds);
  if (!is_terminal_) {
    print_status_line(std::format("after {}: {}", format_duration(elapsed_seconds), text));
    next_update_seconds_ =
        elapsed_seconds +
        std::clamp(elapsed_seconds / 5, kMinLineIntervalSeconds, kMaxLineIntervalSeconds);
    return;
  }
  constexpr std::size_t kBarWidth = 24;
  const std::string bar_fill(
      static_cast<std::size_t>(compute_done_fraction(computed_cells, total_cells_) * kBarWidth),
      '#');
  const std::string bar = std::format("[{:.<{}}] {}", bar_fill, kBarWidth, text);
  std::fputs((kClearLine + bar.substr(0, get_terminal_width() - 1)).c_str(), stderr);
  is_bar_visible_ = true;
  next_update_seconds_ = elapsed_seconds + kBarIntervalSeconds;
}

}  // namespace foldgrid
