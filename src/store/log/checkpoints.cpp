#include "store/log/checkpoints.hpp"

#include <fcntl.h>

#include <algorithm>
#include <format>
#include <functional>
#include <stdexcept>
#include <system_error>

#include "core/atomic_file.hpp"
#include "core/version.hpp"
#include "store/log/logs.hpp"
#include "store/log/record.hpp"

namespace foldgrid {
namespace {

constexpr std::string_view kCheckpointExtension = "checkpoint";
constexpr std::string_view kIncompleteCheckpointExtension = "checkpoint-new";

/// Followed by `payload_bytes` of a packed CellResult.
struct CheckpointHeader {
  std::uint64_t checksum = 0;
  std::uint64_t payload_bytes = 0;
  Digest cell_key;
};

/// Seeded by the build, since the encoding and the numbering of subproblems are not stable formats.
std::uint64_t compute_record_checksum(Digest cell_key, const Bytes& payload) {
  const Digest seed =
      Hasher().add(get_program_version()).add(get_program_commit()).add(cell_key).get_digest();
  return compute_checksum(payload, seed.low);
}

struct CheckpointRecord {
  CheckpointHeader header;
  CellResult result;
};

/// Returns `std::nullopt` at the end of the file, and for a corrupt record.
std::optional<CheckpointRecord> read_checkpoint_record(const Descriptor& file,
                                                       std::uint64_t offset) {
  CheckpointHeader header;
  if (file.read_at(offset, std::as_writable_bytes(std::span(&header, 1))) != sizeof header ||
      header.payload_bytes > file.size()) {
    return std::nullopt;
  }
  Bytes payload(header.payload_bytes);
  payload.resize(file.read_at(offset + sizeof header, payload));
  if (compute_record_checksum(header.cell_key, payload) != header.checksum) return std::nullopt;
  return CheckpointRecord{header, unpack<CellResult>(std::move(payload))};
}

}  // namespace

CheckpointWriter::CheckpointWriter(const std::string& log_descriptor, std::uint32_t rank) {
  const auto descriptor = LogDescriptor::parse(log_descriptor);
  path_ = descriptor.get_rank_path(rank, kCheckpointExtension);
  temporary_path_ = descriptor.get_rank_path(rank, kIncompleteCheckpointExtension);
}

void CheckpointWriter::append(Digest cell_key, const Bytes& packed_result) try {
  if (!file_) file_.emplace(temporary_path_, O_WRONLY | O_CREAT | O_TRUNC);
  const CheckpointHeader header{compute_record_checksum(cell_key, packed_result),
                                packed_result.size(), cell_key};
  file_->write(std::as_bytes(std::span(&header, 1)));
  file_->write(packed_result);
} catch (const std::system_error& error) {
  throw_unwritable(path_, error.code());
}

void CheckpointWriter::commit() try {
  if (!file_) {
    remove(path_);
    return;
  }
  file_->sync();
  file_->close();
  rename_verified(temporary_path_, path_);
  sync_to_disk(path_.parent_path());
} catch (const std::system_error& error) {
  throw_unwritable(path_, error.code());
}

CheckpointIndex::CheckpointIndex(std::filesystem::path directory)
    : directory_(std::move(directory)) {
  for (const std::filesystem::path& path : list_rank_files(directory_, kCheckpointExtension)) {
    try {
      const Descriptor file(path, O_RDONLY);
      for (std::uint64_t offset = 0; auto record = read_checkpoint_record(file, offset);) {
        records_[record->header.cell_key].emplace_back(
            CheckpointLocation(path.filename().string(), offset),
            std::move(record->result.partial.subproblems));
        offset += sizeof record->header + record->header.payload_bytes;
      }
    } catch (const std::system_error&) {
      // The subproblems of an unreadable checkpoint are computed again.
      continue;
    }
  }
}

std::optional<StoredPartial> CheckpointIndex::select_records(Digest cell_key) {
  const auto entry = records_.find(cell_key);
  if (entry == records_.end()) return std::nullopt;
  // Largest first, which leaves the records that a later run has merged unused.
  std::ranges::stable_sort(entry->second, std::greater(), [](const Record& record) {
    return std::ranges::count(record.subproblems, 1);
  });
  StoredPartial partial;
  for (const auto& [location, subproblems] : entry->second) {
    if (std::ranges::equal(partial.subproblems, subproblems, std::greater_equal())) continue;
    unite_subproblems(partial.subproblems, subproblems);
    partial.locations.push_back(location);
    used_names_.insert(location.first);
  }
  // A cell is finished by the arrival of a result, so one subproblem must remain to be computed.
  if (is_full(partial.subproblems)) partial.subproblems.back() = 0;
  return partial;
}

void CheckpointIndex::remove_unused_files() const { remove_checkpoints(directory_, used_names_); }

CellResult read_partial_result(const std::string& log_descriptor,
                               const CheckpointLocation& location) {
  const auto path = LogDescriptor::parse(log_descriptor).directory / location.first;
  std::string cause = "its checksum does not match";
  try {
    auto record = read_checkpoint_record(Descriptor(path, O_RDONLY), location.second);
    if (record) return std::move(record->result);
  } catch (const std::system_error& error) {
    cause = error.code().message();
  }
  throw std::runtime_error(
      std::format("cannot read {}: {}; run the same command again", path.string(), cause));
}

void remove_checkpoints(const std::filesystem::path& directory,
                        const std::set<std::string>& kept_names) {
  for (const std::string_view extension : {kCheckpointExtension, kIncompleteCheckpointExtension}) {
    for (const std::filesystem::path& path : list_rank_files(directory, extension)) {
      std::error_code ignored_error;
      if (!kept_names.contains(path.filename().string())) remove(path, ignored_error);
    }
  }
}

}  // namespace foldgrid
