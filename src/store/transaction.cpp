#include "store/transaction.hpp"

#include <fcntl.h>

#include <format>

#include "core/atomic_file.hpp"
#include "core/error.hpp"

namespace foldgrid {
namespace {

std::vector<TaskArraySource> list_array_sources(const Snapshot& snapshot) {
  std::vector<TaskArraySource> arrays;
  arrays.reserve(snapshot.get_catalog().tasks.size());
  for (std::uint32_t task = 0; task < snapshot.get_catalog().tasks.size(); ++task) {
    arrays.push_back(snapshot.get_array_source(task));
  }
  return arrays;
}

/// Rejects a directory or a device before a log directory is created for it.
std::filesystem::path validate_results_path(const std::filesystem::path& path) {
  std::error_code ignored_error;
  const std::filesystem::file_status status = std::filesystem::status(path, ignored_error);
  if (!path.has_filename() || (exists(status) && !is_regular_file(status))) {
    throw InputError({path.string()},
                     "this is not a file; name a results file, such as results/NAME.h5");
  }
  return path;
}

void remove_logs(std::span<const std::filesystem::path> logs) {
  // A log that cannot be removed is ignored later, as its generation is obsolete.
  std::error_code ignored_error;
  for (const std::filesystem::path& log : logs) std::filesystem::remove(log, ignored_error);
}

}  // namespace

Transaction::Transaction(const std::filesystem::path& path)
    : path_(validate_results_path(path)), lease_(path) {
  real_path_ = get_log_directory(path).replace_extension();
  if (exists(real_path_)) old_snapshot_ = std::make_unique<Snapshot>(path, LogCheck::kEager);
}

std::string Transaction::publish_file(const std::filesystem::path& target, const Catalog& catalog,
                                      std::span<const TaskArraySource> arrays) const {
  std::string generation = generate_unique_token();
  const std::filesystem::path temporary_path = lease_.get_workspace() / (generation + ".h5");
  try {
    results_format::write_file(temporary_path, generation, catalog, arrays);
    if (exists(real_path_)) {
      std::error_code ignored_error;
      permissions(temporary_path, status(real_path_).permissions(), ignored_error);
    }
    sync_to_disk(temporary_path);
    rename_verified(temporary_path, target);
    sync_to_disk(absolute(target).parent_path());
  } catch (const std::system_error& error) {
    lease_.throw_if_lost();
    throw_unwritable(path_, error.code());
  } catch (const CorruptDataError& error) {
    throw std::runtime_error(std::format("cannot write {}: {}", path_.string(), error.what()));
  }
  return generation;
}

std::filesystem::path Transaction::find_backup_path() const {
  for (std::size_t number = 1;; ++number) {
    std::filesystem::path backup_path =
        path_.parent_path() /
        std::format("{}.{}{}", path_.stem().string(), number, path_.extension().string());
    if (!exists(symlink_status(backup_path))) return backup_path;
  }
}

std::filesystem::path Transaction::back_up_old_file() const {
  std::filesystem::path backup_path = find_backup_path();
  // A results file is never modified in place, so a hard link is equivalent to a copy.
  if (old_snapshot_->get_logs().get_cell_count() == 0) {
    old_snapshot_->verify();
    std::error_code error;
    create_hard_link(real_path_, backup_path, error);
    if (!error) return backup_path;
  }
  publish_file(backup_path, old_snapshot_->get_catalog(), list_array_sources(*old_snapshot_));
  return backup_path;
}

std::string Transaction::replace(const Catalog& catalog, std::span<const TaskArraySource> arrays) {
  // Listed before the rename, after which another run could take the lease and create its own logs.
  const std::vector<std::filesystem::path> logs = list_logs(get_log_directory(real_path_));
  generation_ = publish_file(real_path_, catalog, arrays);
  written_file_.emplace(real_path_, O_RDONLY);
  old_snapshot_.reset();
  // On NFS only a link, and not a descriptor, preserves a file that another host removes.
  const std::filesystem::path link_path = lease_.get_workspace() / "written.h5";
  std::error_code ignored_error;
  remove(link_path, ignored_error);
  create_hard_link(real_path_, link_path, ignored_error);
  remove_logs(logs);
  return generation_;
}

std::string Transaction::restore_written_file() const try {
  std::string notice = path_.string() + " was moved or removed during the run, and was restored";
  const std::filesystem::path temporary_path = lease_.get_workspace() / (generation_ + ".h5");
  copy_file(written_file_->get_proc_path(), temporary_path);
  sync_to_disk(temporary_path);
  if (exists(real_path_)) {
    const std::filesystem::path backup_path = find_backup_path();
    rename_verified(real_path_, backup_path);
    notice = std::format("{} was replaced during the run; the replacement was renamed to {}",
                         path_.string(), backup_path.string());
  }
  rename_verified(temporary_path, real_path_);
  return notice;
} catch (const std::system_error& error) {
  throw std::runtime_error(
      std::format("{} was moved or replaced during the run, and cannot be restored ({}); move it "
                  "back to that path and run the same command again",
                  path_.string(), error.code().message()));
}

Transaction::MergeResult Transaction::merge_logs() {
  old_snapshot_.reset();
  const std::vector<std::filesystem::path> logs = list_logs(get_log_directory(real_path_));
  lease_.throw_if_lost();
  MergeResult merge_result;
  if (logs.empty()) return merge_result;
  std::error_code ignored_error;
  if (written_file_ && !equivalent(written_file_->get_proc_path(), real_path_, ignored_error))
    merge_result.notice = restore_written_file();
  old_snapshot_ = std::make_unique<Snapshot>(path_, LogCheck::kLazy);
  if (written_file_ && old_snapshot_->get_generation() != generation_) {
    old_snapshot_.reset();
    throw std::runtime_error(
        std::format("{} was overwritten during the run, so its logs no longer match it; run the "
                    "same command again",
                    path_.string()));
  }
  merge_result.cell_count = old_snapshot_->get_logs().get_cell_count();
  if (merge_result.cell_count > 0) {
    replace(old_snapshot_->get_catalog(), list_array_sources(*old_snapshot_));
  } else {
    remove_logs(logs);
  }
  return merge_result;
}

}  // namespace foldgrid
