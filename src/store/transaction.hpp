#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "store/lease/lease.hpp"
#include "store/snapshot.hpp"

namespace foldgrid {

/// The only mechanism that changes a results file: under the lease, a complete new file is written,
/// synced and renamed over it, and only then are its logs removed.
class Transaction {
 public:
  /// Throws if another writer is alive, `path` is unwritable, or the file is not a valid results
  /// file.
  explicit Transaction(const std::filesystem::path& path);

  [[nodiscard]] const std::filesystem::path& get_path() const { return path_; }

  /// The file before this transaction; null if there was none, and after `replace`.
  [[nodiscard]] const Snapshot* get_old_snapshot() const { return old_snapshot_.get(); }

  /// Saves the previous file, with its logged cells, to the first unused path of NAME.1.h5,
  /// NAME.2.h5 ..., and returns that path.
  [[nodiscard]] std::filesystem::path back_up_old_file() const;

  /// Returns the new file's generation.
  std::string replace(const Catalog& catalog, std::span<const TaskArraySource> arrays);

  struct MergeResult {
    std::size_t cell_count = 0;
    /// A message for the user if the file had to be restored.
    std::optional<std::string> notice;
  };
  /// Merges the logged cells into the file that `replace` wrote. If that file was removed or
  /// replaced since, it is restored, and its replacement is renamed to a backup path.
  MergeResult merge_logs();

 private:
  [[nodiscard]] std::filesystem::path find_backup_path() const;
  [[nodiscard]] std::string restore_written_file() const;
  std::string publish_file(const std::filesystem::path& target, const Catalog& catalog,
                           std::span<const TaskArraySource> arrays) const;

  std::filesystem::path path_;
  /// Symbolic links are resolved, so that the rename replaces the file and not a link to it.
  std::filesystem::path real_path_;
  Lease lease_;
  std::unique_ptr<Snapshot> old_snapshot_;
  /// The file that `replace` last wrote, held open because its logs are valid only with it.
  std::optional<Descriptor> written_file_;
  std::string generation_;
};

}  // namespace foldgrid
