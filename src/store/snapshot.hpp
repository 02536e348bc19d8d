#pragma once

#include <filesystem>
#include <memory>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "core/error.hpp"
#include "store/catalog.hpp"
#include "store/format/format.hpp"
#include "store/log/logs.hpp"

namespace foldgrid {

/// NFS cannot read a file that another host has replaced or removed, even while it is open.
class StaleFileError : public InputError {
 public:
  explicit StaleFileError(const std::filesystem::path& path)
      : InputError({path.string()},
                   "another host replaced or removed the results file while it was being read "
                   "(stale file handle); run the command again") {}
};

/// A consistent, thread-safe view of a results file overlaid with its logs. Any method throws
/// InputError if the file is missing, corrupt, not a results file, or of a newer format. Those that
/// read on demand may throw StaleFileError.
class Snapshot {
 public:
  Snapshot(std::filesystem::path path, LogCheck check);

  [[nodiscard]] const std::filesystem::path& get_path() const { return path_; }
  [[nodiscard]] const Catalog& get_catalog() const { return catalog_; }
  [[nodiscard]] const std::string& get_generation() const { return generation_; }
  [[nodiscard]] const LogSet& get_logs() const { return *logs_; }

  [[nodiscard]] const Instances& get_instances(std::uint32_t task_index) const;
  [[nodiscard]] const Folds& get_folds(std::uint32_t task_index) const;

  /// Packs the predictions at the width that the size of `row` implies.
  void read_row(ConfigRef config, std::uint32_t repeat, std::span<std::byte> row) const;
  /// Per instance of the task.
  [[nodiscard]] std::vector<LabelId> read_predictions(ConfigRef config, std::uint32_t repeat) const;

  /// The result reads from this snapshot, and must not outlive it.
  [[nodiscard]] TaskArraySource get_array_source(std::uint32_t task_index) const;

  /// Reads all data, to detect corruption.
  void verify() const;

  /// After a StaleFileError: closes the file, and returns a snapshot of the one that replaced it.
  /// Values that were already read stay valid; array sources do not.
  [[nodiscard]] const Snapshot& get_successor() const;

 private:
  /// Each member is read on first use.
  struct TaskCache {
    std::optional<h5::Handle> group;
    std::optional<Instances> instances;
    std::optional<Folds> folds;
    std::optional<RowLayout> layout;
    std::optional<results_format::PredictionRows> rows;
  };

  [[nodiscard]] bool try_open();
  template <class Action>
  decltype(auto) translate_errors(Action action) const;
  template <class Value, class Reader>
  const Value& get_cached_value(std::optional<Value> TaskCache::* member, std::uint32_t task_index,
                                Reader reader) const;
  [[nodiscard]] const RowLayout& get_layout(std::uint32_t task_index) const;
  [[nodiscard]] std::vector<LabelId> read_unpacked_row(ConfigRef config,
                                                       std::uint32_t repeat) const;
  void read_stored_row(ConfigRef config, std::uint32_t repeat, std::span<std::byte> row) const;

  std::filesystem::path path_;
  mutable std::optional<h5::Handle> file_;
  std::string generation_;
  std::optional<LogSet> logs_;
  Catalog catalog_;
  mutable std::recursive_mutex mutex_;
  mutable std::vector<TaskCache> caches_;
  mutable std::unique_ptr<const Snapshot> successor_;
};

}  // namespace foldgrid
