#pragma once

#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>

#include "store/catalog.hpp"
#include "store/hdf5/array.hpp"

/// The tables of a results file, as described in docs/results-file.md. Every released version must
/// remain readable. Version 2 only adds optional tables to version 1.
namespace foldgrid::results_format {

inline constexpr std::string_view kName = "foldgrid results";
inline constexpr std::uint64_t kVersion = 2;

/// Writes a new file without syncing it. `arrays` is indexed like `catalog.tasks`. `generation`
/// identifies the file to its logs. A stop request aborts the writing of a large file.
void write_file(const std::filesystem::path& path, const std::string& generation,
                const Catalog& catalog, std::span<const TaskArraySource> arrays);
Catalog read_catalog(const h5::Handle& file);
h5::Handle open_task(const h5::Handle& file, const std::string& name);

void write_configs(const h5::Handle& group, const TaskRecord& task, const TaskMetadata& metadata);
void read_configs(const h5::Handle& group, TaskRecord& task, TaskMetadata& metadata);

void write_cells(const h5::Handle& group, const TaskRecord& task, const CellTable& cells);
CellTable read_cells(const h5::Handle& group, const TaskRecord& task);

void write_instances(const h5::Handle& group, const Instances& instances);
void copy_instances(const h5::Handle& source, const h5::Handle& destination);
Instances read_instances(const h5::Handle& group, const TaskMetadata& metadata);

void write_folds(const h5::Handle& group, const Folds& folds);
Folds read_folds(const h5::Handle& group, const TaskRecord& task, const TaskMetadata& metadata);

/// Calls `on_progress` after every few megabytes, from any thread.
void write_predictions(const h5::Handle& group, const TaskRecord& task,
                       const TaskMetadata& metadata, const TaskArraySource& arrays,
                       const std::function<void()>& on_progress);

/// A task's matrix of predictions, read a row at a time.
class PredictionRows {
 public:
  PredictionRows(const h5::Handle& group, const TaskRecord& task, const TaskMetadata& metadata);

  void read(std::uint32_t config, std::uint32_t repeat, std::span<std::byte> row) const;

 private:
  h5::Array matrix_;
  std::vector<std::uint64_t> checksums_;
};

}  // namespace foldgrid::results_format
