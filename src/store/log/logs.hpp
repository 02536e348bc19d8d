#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/descriptor.hpp"
#include "store/catalog.hpp"
#include "store/log/record.hpp"

namespace foldgrid {

/// When the predictions in logs are checked against their checksums.
enum class LogCheck {
  /// During replay: a cell with corrupt predictions counts as missing.
  kEager,
  /// When they are read, which makes replay faster. A mismatch then throws.
  kLazy,
};

/// Returns the directory next to a results file that contains its logs and its lease.
std::filesystem::path get_log_directory(const std::filesystem::path& results_path);

/// Whether `path` is a regular file named GENERATION.RANK.log. Other files belong to the user.
bool is_log_file(const std::filesystem::path& path);

/// Returns the regular files in `directory` that are named GENERATION.RANK.EXTENSION, sorted.
std::vector<std::filesystem::path> list_rank_files(const std::filesystem::path& directory,
                                                   std::string_view extension);

/// Returns the logs of all generations.
inline std::vector<std::filesystem::path> list_logs(const std::filesystem::path& directory) {
  return list_rank_files(directory, "log");
}

/// The logs of one results file. They are held open, so they stay readable after a merge.
class LogSet {
 public:
  LogSet(const std::filesystem::path& directory, std::string generation);

  /// Applies the logged cells to `catalog`, skipping torn and corrupt records.
  void replay(Catalog& catalog, LogCheck check);

  [[nodiscard]] std::size_t get_cell_count() const { return cell_count_; }
  /// The maximum elapsed time among the logged cells.
  [[nodiscard]] double get_elapsed_seconds() const { return elapsed_seconds_; }

  /// Returns the `size` bytes of a cell's packed predictions, if it is logged. The view is valid
  /// until the thread's next call.
  [[nodiscard]] std::optional<std::span<const std::byte>> read_predictions(std::uint32_t task_index,
                                                                           std::size_t cell_index,
                                                                           std::size_t size) const;
  [[nodiscard]] bool has_cells(std::uint32_t task_index) const {
    return !record_offsets_[task_index].empty();
  }

 private:
  /// An offset into the concatenation of all logs; kNoOffset for a cell that is not logged.
  using Offset = std::uint64_t;
  static constexpr Offset kNoOffset = std::numeric_limits<Offset>::max();

  void replay_log(std::uint32_t log_index, std::span<const std::uint32_t> grid_tasks,
                  Catalog& catalog, LogCheck check);

  std::string generation_;
  std::vector<Descriptor> files_;
  /// The start offset of each file, followed by the total size.
  std::vector<Offset> file_offsets_{0};
  /// [task][cell]; empty for a task without logged cells.
  std::vector<std::vector<Offset>> record_offsets_;
  std::size_t cell_count_ = 0;
  double elapsed_seconds_ = 0;
};

}  // namespace foldgrid
