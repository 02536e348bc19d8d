#include "store/snapshot.hpp"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <format>
#include <ranges>

#include "core/error.hpp"

namespace foldgrid {
namespace {

/// Changes whenever a writer replaces the file.
std::array<std::int64_t, 3> read_results_identity(const std::filesystem::path& path) {
  const Location location{path.string()};
  struct stat status{};
  if (::stat(path.c_str(), &status) != 0) {
    if (errno != ENOENT) throw std::system_error(errno, std::generic_category());
    throw InputError(location, "no such results file; `foldgrid run GRID` writes results/NAME.h5");
  }
  if (!S_ISREG(status.st_mode)) {
    throw InputError(location, "this is not a file; name a results file, such as results/NAME.h5");
  }
  return {static_cast<std::int64_t>(status.st_ino), status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

h5::Handle open_results_file(const std::filesystem::path& path) {
  const Location location{path.string()};
  std::optional<h5::Handle> file = h5::open_file(path);
  if (!file || h5::read_text_attribute(*file, "format") != results_format::kName) {
    throw InputError(location,
                     "this is not a foldgrid results file, or its header is corrupt; it was not "
                     "modified: name another file, or rename this one");
  }
  const std::uint64_t version = h5::read_number_attribute(*file, "format_version");
  if (version > results_format::kVersion) {
    throw InputError(location,
                     std::format("its format is version {}, and this foldgrid reads up to "
                                 "version {}; use a newer foldgrid",
                                 version, results_format::kVersion));
  }
  return std::move(*file);
}

}  // namespace

template <class Action>
decltype(auto) Snapshot::translate_errors(Action action) const try {
  return action();
} catch (const CorruptDataError& error) {
  throw InputError({path_.string()},
                   std::format("the results file is corrupt ({}) and was not modified; restore it "
                               "from a backup, or rename it and run the grid again",
                               error.what()));
} catch (const std::system_error& error) {
  if (error.code().value() == ESTALE) throw StaleFileError(path_);
  throw InputError({path_.string()}, "cannot read it or its logs: " + error.code().message());
}

template <class Value, class Reader>
const Value& Snapshot::get_cached_value(std::optional<Value> TaskCache::* member,
                                        std::uint32_t task_index, Reader reader) const {
  const std::scoped_lock lock(mutex_);
  std::optional<Value>& value = caches_.at(task_index).*member;
  const std::string& name = catalog_.tasks[task_index].name;
  if (value) return *value;
  if (!file_) throw StaleFileError(path_);
  translate_errors([&] { value.emplace(reader(results_format::open_task(*file_, name))); });
  return *value;
}

Snapshot::Snapshot(std::filesystem::path path, LogCheck check) : path_(std::move(path)) {
  // A file system that is no longer exported gives ESTALE permanently.
  constexpr int kMaxStaleCount = 10;
  for (int stale_count = 0;;) {
    try {
      const bool is_loaded = translate_errors([&] {
        if (!try_open()) return false;
        catalog_ = results_format::read_catalog(*file_);
        logs_->replay(catalog_, check);
        return true;
      });
      if (is_loaded) break;
    } catch (const StaleFileError&) {
      if (++stale_count == kMaxStaleCount) throw;
    }
  }
  caches_ = std::vector<TaskCache>(catalog_.tasks.size());
}

// A writer removes logs only after it has replaced the file. So if the identity of the file is
// unchanged after the logs are opened, no log was missed.
bool Snapshot::try_open() {
  file_.reset();
  const auto identity = read_results_identity(path_);
  file_.emplace(open_results_file(path_));
  generation_ = h5::read_text_attribute(*file_, "generation");
  logs_.emplace(get_log_directory(path_), generation_);
  // Opening makes an NFS client revalidate the attributes that it has cached.
  const Descriptor current_file(path_, O_RDONLY);
  return read_results_identity(path_) == identity;
}

const Snapshot& Snapshot::get_successor() const {
  const std::scoped_lock lock(mutex_);
  if (successor_) return *successor_;
  // HDF5 would share the stale descriptor with a new file that reuses the inode number.
  for (TaskCache& cache : caches_) {
    cache.group.reset();
    cache.rows.reset();
  }
  file_.reset();
  successor_ = std::make_unique<Snapshot>(path_, LogCheck::kEager);
  return *successor_;
}

const Instances& Snapshot::get_instances(std::uint32_t task_index) const {
  return get_cached_value(&TaskCache::instances, task_index, [&](const h5::Handle& group) {
    return results_format::read_instances(group, catalog_.metadata[task_index]);
  });
}

const Folds& Snapshot::get_folds(std::uint32_t task_index) const {
  return get_cached_value(&TaskCache::folds, task_index, [&](const h5::Handle& group) {
    return results_format::read_folds(group, catalog_.tasks[task_index],
                                      catalog_.metadata[task_index]);
  });
}

const RowLayout& Snapshot::get_layout(std::uint32_t task_index) const {
  return get_cached_value(&TaskCache::layout, task_index,
                          [&](const h5::Handle&) { return RowLayout(get_folds(task_index)); });
}

void Snapshot::read_stored_row(ConfigRef config, std::uint32_t repeat,
                               std::span<std::byte> row) const {
  const TaskRecord& task = catalog_.tasks[config.task_index];
  const TaskMetadata& metadata = catalog_.metadata[config.task_index];
  std::unique_lock lock(mutex_);
  const auto& rows =
      get_cached_value(&TaskCache::rows, config.task_index, [&](const h5::Handle& group) {
        return results_format::PredictionRows(group, task, metadata);
      });
  rows.read(config.config_index, repeat, row);
  lock.unlock();
  if (!logs_->has_cells(config.task_index)) return;

  const RowLayout& layout = get_layout(config.task_index);
  for (std::uint32_t fold = 0; fold < task.fold_count; ++fold) {
    const Split split{repeat, FoldId{fold}};
    const auto columns = layout.columns[get_cell_index(task, 0, split)];
    const auto packed_labels =
        logs_->read_predictions(config.task_index, get_cell_index(task, config.config_index, split),
                                columns.size() * metadata.get_prediction_bytes());
    if (packed_labels) scatter_into_row(*packed_labels, columns, row);
  }
}

void Snapshot::read_row(ConfigRef config, std::uint32_t repeat, std::span<std::byte> row) const {
  if (row.size() == catalog_.metadata[config.task_index].get_row_bytes()) {
    translate_errors([&] { read_stored_row(config, repeat, row); });
  } else {
    pack_predictions(read_unpacked_row(config, repeat), row);
  }
}

std::vector<LabelId> Snapshot::read_unpacked_row(ConfigRef config, std::uint32_t repeat) const {
  const TaskMetadata& metadata = catalog_.metadata[config.task_index];
  std::vector<std::byte> row(metadata.get_row_bytes());
  return translate_errors([&] {
    read_stored_row(config, repeat, row);
    std::vector<LabelId> labels = unpack_predictions(row, metadata.get_prediction_bytes());
    const std::optional<LabelId> invalid_label =
        find_invalid_label(labels, metadata.label_names.size());
    if (!invalid_label) return labels;
    throw CorruptDataError(
        std::format("config {}: predicted label id {} is outside 0..{}",
                    catalog_.tasks[config.task_index].configs.get_text(config.config_index),
                    to_index(*invalid_label), std::ssize(metadata.label_names) - 1));
  });
}

std::vector<LabelId> Snapshot::read_predictions(ConfigRef config, std::uint32_t repeat) const {
  std::vector<LabelId> tested_labels = read_unpacked_row(config, repeat);
  const std::size_t instance_count = catalog_.metadata[config.task_index].instance_count;
  if (tested_labels.size() == instance_count) return tested_labels;
  const RowLayout& layout = get_layout(config.task_index);
  std::vector<LabelId> labels(instance_count, kNoLabel);
  for (const auto [i, label] : std::views::zip(layout.instances, tested_labels)) labels[i] = label;
  return labels;
}

TaskArraySource Snapshot::get_array_source(std::uint32_t task_index) const {
  const auto fill_row = [this, task_index](std::uint32_t config, auto repeat, auto row) {
    read_row({task_index, config}, repeat, row);
  };
  const h5::Handle& group = get_cached_value(&TaskCache::group, task_index, std::identity());
  return {.folds = &get_folds(task_index), .fill_row = fill_row, .stored_instances = &group};
}

void Snapshot::verify() const {
  for (std::uint32_t task_index = 0; task_index < catalog_.tasks.size(); ++task_index) {
    static_cast<void>(get_instances(task_index));
    static_cast<void>(get_folds(task_index));
    std::vector<std::byte> row(catalog_.metadata[task_index].get_row_bytes());
    for (std::uint32_t config = 0; config < catalog_.tasks[task_index].configs.size(); ++config) {
      for (std::uint32_t repeat = 0; repeat < catalog_.tasks[task_index].repeat_count; ++repeat) {
        read_row({task_index, config}, repeat, row);
      }
    }
  }
}

}  // namespace foldgrid
