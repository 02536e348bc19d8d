#include <fcntl.h>

#include <chrono>
#include <cstring>
#include <format>
#include <mutex>
#include <optional>

#include "core/descriptor.hpp"
#include "core/stop.hpp"
#include "store/log/record.hpp"
#include "store/packing.hpp"
#include "store/periodic_task.hpp"
#include "store/writer.hpp"

namespace foldgrid {
namespace {

constexpr std::chrono::seconds kLogSyncPeriod{3};
constexpr std::size_t kLogBufferBytes = 256U << 10U;

CellState to_cell_state(Outcome outcome) {
  if (outcome == Outcome::kDone) return CellState::kDone;
  return outcome == Outcome::kUnconverged ? CellState::kUnconverged : CellState::kFailed;
}

/// Completes `header`, and encodes the record into `record`, which grows as needed.
std::span<const std::byte> encode_record(LogHeader header, const CellResult& result,
                                         const LogDescriptor& descriptor,
                                         std::vector<std::byte>& record) {
  header.precision_count = narrow<std::uint32_t>(result.type_precisions.size());
  header.reason_bytes = narrow<std::uint32_t>(result.reason.size());
  const std::size_t width = descriptor.widths.at(header.task_index) - '0';
  const std::size_t size = header.get_prefix_bytes() + header.tested_count * width;
  if (record.size() < size) record.resize(size);

  const auto prefix = std::span(record).first(header.get_prefix_bytes());
  const auto packed_labels = std::span(record).subspan(prefix.size(), size - prefix.size());
  pack_predictions(std::span(result.predictions).first(header.tested_count), packed_labels);
  header.predictions_checksum = compute_checksum(packed_labels);

  std::byte* output = prefix.data();
  for (const std::span<const std::byte> section :
       {std::as_bytes(std::span(&header, 1)), std::as_bytes(std::span(result.type_precisions)),
        std::as_bytes(std::span(result.reason))}) {
    output = std::ranges::copy(section, output).out;
  }
  header.checksum = compute_prefix_checksum(prefix, descriptor.generation);
  std::memcpy(prefix.data(), &header.checksum, sizeof header.checksum);
  return std::span(record).first(size);
}

}  // namespace

std::filesystem::path LogDescriptor::get_rank_path(std::uint32_t rank,
                                                   std::string_view extension) const {
  return directory / std::format("{}.{}.{}", generation, rank, extension);
}

std::string LogDescriptor::to_string() const {
  return generation + " " + widths + " " + directory.string();
}

LogDescriptor LogDescriptor::parse(const std::string& text) {
  const std::size_t generation_end = text.find(' ');
  const std::size_t widths_end = text.find(' ', generation_end + 1);
  return {text.substr(0, generation_end),
          text.substr(generation_end + 1, widths_end - generation_end - 1),
          text.substr(widths_end + 1)};
}

struct CellLog::State {
  LogDescriptor descriptor;
  std::filesystem::path path;
  std::chrono::steady_clock::time_point open_time = std::chrono::steady_clock::now();

  std::mutex mutex;
  std::vector<std::byte> buffer;
  /// Created by the first write, so that an idle rank creates no file.
  std::optional<Descriptor> file;
  bool needs_sync = false;
  /// Nothing may follow a torn record, so the first failure ends the log.
  std::error_code failure;

  /// Held during `sync`, so that a second caller waits for the first one's fsync.
  std::mutex sync_mutex;
  bool is_directory_synced = false;
  std::jthread sync_thread;

  /// This function and `throw_if_failed` require `mutex` to be held.
  void write_buffer() noexcept {
    if (buffer.empty() || failure) return;
    try {
      if (!file) file.emplace(path, O_WRONLY | O_CREAT | O_EXCL);
      file->write(buffer);
      buffer.clear();
      needs_sync = true;
    } catch (const std::system_error& error) {
      failure = error.code();
    }
  }

  void throw_if_failed() const {
    if (failure == std::errc::no_such_file_or_directory) {
      throw std::runtime_error(path.string() +
                               " no longer exists: its directory was removed, or another run has "
                               "taken over; run the same command again");
    }
    if (failure) throw_unwritable(path, failure);
  }

  /// Releases `mutex` during the fsync, so that workers can append.
  void sync() noexcept {
    const std::scoped_lock sync_lock(sync_mutex);
    std::unique_lock lock(mutex);
    write_buffer();
    if (!std::exchange(needs_sync, false)) return;
    lock.unlock();
    try {
      file->sync();
      if (!std::exchange(is_directory_synced, true)) sync_to_disk(descriptor.directory);
      // Throws if the log was unlinked, so that the run fails early.
      static_cast<void>(std::filesystem::file_size(path));
    } catch (const std::system_error& error) {
      lock.lock();
      failure = error.code();
    }
  }
};

CellLog::CellLog(const std::string& log_descriptor, std::uint32_t rank)
    : state_(std::make_unique<State>()) {
  const LogDescriptor& descriptor = state_->descriptor = LogDescriptor::parse(log_descriptor);
  state_->path = descriptor.get_rank_path(rank, "log");
  if (!std::filesystem::is_directory(descriptor.directory)) {
    throw std::runtime_error(std::format(
        "rank {} cannot access {}; put the results on a file system that all nodes share", rank,
        descriptor.directory.string()));
  }
  state_->sync_thread =
      start_periodic_task(kLogSyncPeriod, [state = state_.get()] { state->sync(); });
}

CellLog::~CellLog() {
  state_->sync_thread = {};
  state_->write_buffer();
}

void CellLog::append(const CellRef& cell, std::uint32_t correct_count, const CellResult& result) {
  const CellState state = to_cell_state(result.outcome);
  const auto elapsed_time = std::chrono::steady_clock::now() - state_->open_time;
  LogHeader header{.elapsed_ms = narrow<std::uint64_t>(elapsed_time / std::chrono::milliseconds(1)),
                   .task_index = cell.config.task_index,
                   .config_index = cell.config.config_index,
                   .repeat = cell.split.repeat,
                   .fold = static_cast<std::uint32_t>(cell.split.fold),
                   .state = static_cast<std::uint32_t>(state)};
  if (has_predictions(state)) {
    header.tested_count = narrow<std::uint32_t>(result.predictions.size());
    header.correct_count = correct_count;
    header.covered_count = result.covered_count;
  }
  thread_local std::vector<std::byte> record_buffer;
  const std::span<const std::byte> record =
      encode_record(header, result, state_->descriptor, record_buffer);

  const std::scoped_lock lock(state_->mutex);
  state_->throw_if_failed();
  state_->buffer.append_range(record);
  if (state_->buffer.size() >= kLogBufferBytes) state_->write_buffer();
}

void CellLog::flush() {
  const std::scoped_lock lock(state_->mutex);
  state_->write_buffer();
  state_->throw_if_failed();
}

void CellLog::sync() {
  state_->sync();
  flush();
}

void CellLog::close() {
  state_->sync_thread = {};
  // After a complete run the merge syncs these cells, so syncing the log would be redundant.
  if (is_stop_requested()) state_->sync();
  flush();
  try {
    if (state_->file) state_->file->close();
    state_->file.reset();
  } catch (const std::system_error& error) {
    throw_unwritable(state_->path, error.code());
  }
}

}  // namespace foldgrid
