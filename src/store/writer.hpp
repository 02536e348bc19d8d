#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "grid/prepare.hpp"
#include "store/log/checkpoints.hpp"
#include "store/records.hpp"

namespace foldgrid {

class Transaction;

/// A cell of the grid that is being run: `config` indexes the Grid's tasks and their configs.
struct CellRef {
  ConfigRef config;
  Split split;
};

/// The cells that a run must compute.
struct RunPlan {
  /// Per task of the grid, in the order of config, repeat and fold.
  std::vector<std::vector<bool>> is_missing;
  std::size_t missing_count = 0;
  /// How many of the missing cells are stored as failed or unconverged.
  std::size_t retried_count = 0;
  /// By task index, then by index into `is_missing`.
  std::map<std::size_t, std::map<std::uint32_t, StoredPartial>> stored_partials;
  /// Cells of the grid that are stored as done, and as failed or unconverged and not retried.
  std::size_t done_count = 0;
  std::size_t failed_count = 0;
  /// Messages for the user about changes since the last run, including the backup path.
  std::vector<std::string> changes;
  /// A serialized LogDescriptor, with which each rank opens its log.
  std::string log_descriptor;
};

/// The exclusive writer of a results file. It holds the lease for its lifetime.
class Writer {
 public:
  /// Creates missing directories. Throws if another writer is alive or `path` is unwritable.
  explicit Writer(const std::filesystem::path& path);
  ~Writer();

  /// Updates the file to `grid`, reusing every stored cell whose key matches. Readers then see the
  /// new grid. `tasks` is indexed like `grid.tasks`, and is not referenced afterwards.
  RunPlan begin(const Grid& grid, std::span<const PreparedTask> tasks, const Provenance& provenance,
                bool should_retry_failed);

  /// Merges the logs, which must all be closed, into the file, and removes the checkpoints. An
  /// interrupted run skips this. Throws after the merge if the logs held fewer than
  /// `computed_count` cells. Returns a message for the user if the file had to be restored.
  std::optional<std::string> finish(std::size_t computed_count);

 private:
  std::unique_ptr<Transaction> transaction_;
  std::filesystem::path log_directory_;
};

/// One rank's log of finished cells. `append` and `flush` may be called from several threads.
class CellLog {
 public:
  CellLog(const std::string& log_descriptor, std::uint32_t rank);
  ~CellLog();

  void append(const CellRef& cell, std::uint32_t correct_count, const CellResult& result);
  /// Writes the buffered records, so that they survive a SIGKILL. They are synced to disk within a
  /// few seconds. Call it after each batch.
  void flush();
  /// Makes the appended records durable.
  void sync();
  /// Throws if anything could not be written.
  void close();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace foldgrid
