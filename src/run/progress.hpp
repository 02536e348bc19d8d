#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <string_view>

namespace foldgrid {

/// Cells that were computed in this run.
struct ComputedCells {
  std::uint64_t done_count = 0;
  /// Includes the cells that did not converge.
  std::uint64_t failed_count = 0;
  /// The results that covered only some of a cell's subproblems.
  std::uint64_t partial_count = 0;
  /// The estimated cost of all results; a batch's cost is divided evenly among its cells.
  double cost_seconds = 0;

  [[nodiscard]] std::uint64_t get_cell_count() const { return done_count + failed_count; }

  ComputedCells& operator+=(const ComputedCells& other) {
    done_count += other.done_count;
    failed_count += other.failed_count;
    partial_count += other.partial_count;
    cost_seconds += other.cost_seconds;
    return *this;
  }
};

/// Prints `line` to standard error. Ignores write errors, which must not fail a run.
void print_status_line(std::string_view line);

/// "0.25 s", "42 s", "3 min 20 s", "2 h 5 min"
std::string format_duration(double duration_seconds);

/// "120/480 cells, 25%, about 30 s left". The percentage and the time are weighted by cost.
std::string format_progress(const ComputedCells& computed_cells, const ComputedCells& total_cells,
                            double elapsed_seconds);

/// Reports progress on standard error: as a bar on a terminal, and otherwise as lines at increasing
/// intervals. Prints nothing before the first interval has elapsed.
class ProgressReporter {
 public:
  explicit ProgressReporter(const ComputedCells& total_cells);
  ProgressReporter(const ProgressReporter&) = delete;
  ProgressReporter& operator=(const ProgressReporter&) = delete;
  ~ProgressReporter() { clear_bar(); }

  /// Cheap between two updates of the display. Also reports a stop request, once.
  void update(const ComputedCells& computed_cells);

 private:
  void clear_bar();

  ComputedCells total_cells_;
  std::chrono::steady_clock::time_point start_time_ = std::chrono::steady_clock::now();
  bool is_terminal_;
  double next_update_seconds_;
  bool is_bar_visible_ = false;
  bool is_stopping_ = false;
};

}  // namespace foldgrid
