#include "store/log/logs.hpp"

#include <fcntl.h>
#include <sys/resource.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "core/text.hpp"

namespace foldgrid {
namespace {

/// A buffered reader, which needs one system call for many small records.
class LogReader {
 public:
  LogReader(const Descriptor& file, std::uint64_t size) : file_(&file), file_bytes_(size) {}

  /// Returns fewer than `size` bytes at the end of the log. The view is valid until the next call.
  std::span<const std::byte> read(std::uint64_t offset, std::size_t size) {
    constexpr std::size_t kReadAheadBytes = 4096;
    if (!contains(offset, size)) return {};
    if (offset < buffer_offset_ || offset + size > buffer_offset_ + bytes_.size()) {
      buffer_offset_ = offset;
      bytes_.resize(std::max(size, kReadAheadBytes));
      bytes_.resize(file_->read_at(offset, bytes_));
    }
    const auto remaining_bytes = std::span(bytes_).subspan(offset - buffer_offset_);
    return remaining_bytes.first(std::min(size, remaining_bytes.size()));
  }

  [[nodiscard]] bool contains(std::uint64_t offset, std::size_t size) const {
    return offset + size <= file_bytes_;
  }

 private:
  const Descriptor* file_;
  std::uint64_t file_bytes_;
  std::uint64_t buffer_offset_ = 0;
  std::vector<std::byte> bytes_;
};

bool is_valid_header(const LogHeader& header, std::span<const std::uint32_t> grid_tasks,
                     const Catalog& catalog) {
  if (header.task_index >= grid_tasks.size()) return false;
  const TaskRecord& task = catalog.tasks[grid_tasks[header.task_index]];
  return header.config_index < task.configs.size() && header.repeat < task.repeat_count &&
         header.fold < task.fold_count && header.state > to_index(CellState::kMissing) &&
         header.state <= to_index(CellState::kFailed) &&
         header.precision_count <= task.type_names.size() &&
         header.tested_count <= catalog.metadata[grid_tasks[header.task_index]].tested_count;
}

/// A job may have more ranks, and so more logs, than the usual limit of 1,024 open files.
void raise_open_file_limit(std::size_t file_count) {
  constexpr std::size_t kReservedFileCount = 256;
  rlimit limit{};
  if (::getrlimit(RLIMIT_NOFILE, &limit) != 0 || file_count + kReservedFileCount <= limit.rlim_cur)
    return;
  limit.rlim_cur = limit.rlim_max;
  ::setrlimit(RLIMIT_NOFILE, &limit);
}

bool is_rank_file(const std::filesystem::path& path, std::string_view extension) {
  const std::string name = path.filename().string();
  const std::vector<std::string_view> parts = split(name, '.');
  std::error_code ignored_error;
  return parts.size() == 3 && is_unique_token(parts[0]) && parse_integer(parts[1]) &&
         parts[2] == extension && is_regular_file(path, ignored_error);
}

}  // namespace

std::filesystem::path get_log_directory(const std::filesystem::path& results_path) {
  // Every symbolic link to the file must resolve to the same logs and the same lease.
  return std::filesystem::weakly_canonical(std::filesystem::absolute(results_path)) += ".logs";
}

bool is_log_file(const std::filesystem::path& path) { return is_rank_file(path, "log"); }

std::vector<std::filesystem::path> list_rank_files(const std::filesystem::path& directory,
                                                   std::string_view extension) {
  std::error_code error;
  std::vector<std::filesystem::path> paths;
  for (const auto& entry : std::filesystem::directory_iterator(directory, error)) {
    if (is_rank_file(entry.path(), extension)) paths.push_back(entry.path());
  }
  if (error && error != std::errc::no_such_file_or_directory) throw std::system_error(error);
  std::ranges::sort(paths);
  return paths;
}

LogSet::LogSet(const std::filesystem::path& directory, std::string generation)
    : generation_(std::move(generation)) {
  const std::vector<std::filesystem::path> logs = list_logs(directory);
  raise_open_file_limit(logs.size());
  for (const std::filesystem::path& log : logs) {
    if (!log.filename().string().starts_with(generation_)) continue;
    try {
      files_.emplace_back(log, O_RDONLY);
      file_offsets_.push_back(file_offsets_.back() + files_.back().size());
    } catch (const std::system_error& error) {
      // A concurrent merge removed the log; the caller detects that the file was replaced.
      if (error.code() != std::errc::no_such_file_or_directory) throw;
    }
  }
}

void LogSet::replay(Catalog& catalog, LogCheck check) {
  record_offsets_.resize(catalog.tasks.size());
  std::vector<std::uint32_t> grid_tasks;
  for (std::uint32_t task = 0; task < catalog.tasks.size(); ++task) {
    if (catalog.metadata[task].is_in_grid) grid_tasks.push_back(task);
  }
  for (std::uint32_t i = 0; i < files_.size(); ++i) replay_log(i, grid_tasks, catalog, check);
}

void LogSet::replay_log(std::uint32_t log_index, std::span<const std::uint32_t> grid_tasks,
                        Catalog& catalog, LogCheck check) {
  LogReader reader(files_[log_index], file_offsets_[log_index + 1] - file_offsets_[log_index]);
  LogHeader header;
  std::vector<double> precisions;
  std::string reason;
  for (std::uint64_t offset = 0; reader.read(offset, sizeof header).size() == sizeof header;) {
    std::memcpy(&header, reader.read(offset, sizeof header).data(), sizeof header);
    const auto prefix = reader.read(
        offset, is_valid_header(header, grid_tasks, catalog) ? header.get_prefix_bytes() : 0);
    if (prefix.size() != header.get_prefix_bytes() ||
        compute_prefix_checksum(prefix, generation_) != header.checksum) {
      // After corruption, resynchronize at the next offset where the checksum matches.
      ++offset;
      continue;
    }
    const std::uint32_t task_index = grid_tasks[header.task_index];
    TaskMetadata& metadata = catalog.metadata[task_index];
    const std::size_t packed_bytes = header.tested_count * metadata.get_prediction_bytes();
    const std::uint64_t packed_offset = offset + prefix.size();
    if (!reader.contains(packed_offset, packed_bytes)) return;
    const Offset record_offset =
        file_offsets_[log_index] + std::exchange(offset, packed_offset + packed_bytes);

    precisions.resize(header.precision_count);
    std::ranges::copy(prefix.subspan(sizeof header, precisions.size() * sizeof(double)),
                      std::as_writable_bytes(std::span(precisions)).begin());
    reason.assign(reinterpret_cast<const char*>(prefix.last(header.reason_bytes).data()),
                  header.reason_bytes);
    if (check == LogCheck::kEager &&
        compute_checksum(reader.read(packed_offset, packed_bytes)) != header.predictions_checksum) {
      continue;
    }

    const auto state = static_cast<CellState>(header.state);
    const std::size_t cell_index = get_cell_index(catalog.tasks[task_index], header.config_index,
                                                  {header.repeat, FoldId{header.fold}});
    metadata.cells.set(cell_index,
                       {state, header.tested_count, header.correct_count, header.covered_count},
                       reason, precisions);
    record_offsets_[task_index].resize(metadata.cells.records.size(), kNoOffset);
    record_offsets_[task_index][cell_index] = record_offset;
    elapsed_seconds_ = std::max(elapsed_seconds_, static_cast<double>(header.elapsed_ms) / 1000);
    ++cell_count_;
  }
}

std::optional<std::span<const std::byte>> LogSet::read_predictions(std::uint32_t task_index,
                                                                   std::size_t cell_index,
                                                                   std::size_t size) const {
  // Covers most record prefixes, so that one system call reads the record.
  constexpr std::size_t kTypicalPrefixBytes = 512;
  const Offset record_offset = record_offsets_[task_index][cell_index];
  if (record_offset == kNoOffset) return std::nullopt;
  const std::size_t log_index =
      std::ranges::upper_bound(file_offsets_, record_offset) - file_offsets_.begin() - 1;
  thread_local std::vector<std::byte> record;
  const auto read_record = [&](std::size_t byte_count) {
    if (record.size() < byte_count) record.resize(byte_count);
    return files_[log_index].read_at(record_offset - file_offsets_[log_index],
                                     std::span(record).first(byte_count));
  };
  const auto check_record = [](bool is_valid) {
    if (is_valid) return;
    throw std::runtime_error(
        "a log of the results file is corrupt; run the grid again to compute the lost cells");
  };

  const std::size_t bytes_read = read_record(kTypicalPrefixBytes + size);
  LogHeader header;
  check_record(bytes_read >= sizeof header);
  std::memcpy(&header, record.data(), sizeof header);
  if (header.state == to_index(CellState::kFailed)) {
    std::fill_n(record.begin(), size, kNoPredictionByte);
    return std::span(record).first(size);
  }
  const std::size_t record_bytes = header.get_prefix_bytes() + size;
  check_record(bytes_read >= record_bytes ||
               (record_offset + record_bytes <= file_offsets_[log_index + 1] &&
                read_record(record_bytes) == record_bytes));
  const auto packed_labels = std::span(record).subspan(header.get_prefix_bytes(), size);
  check_record(compute_checksum(packed_labels) == header.predictions_checksum);
  return packed_labels;
}

}  // namespace foldgrid
