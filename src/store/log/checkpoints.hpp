#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "core/descriptor.hpp"
#include "core/hash.hpp"
#include "learn/partial_result.hpp"

/// A checkpoint, GENERATION.RANK.checkpoint in the log directory, holds the partial results of one
/// rank's unfinished cells. They are identified by `compute_cell_key`, so any later run of the same
/// build can use them. No reader of results opens a checkpoint.
namespace foldgrid {

/// The name of a checkpoint, and the offset of a partial result in it.
using CheckpointLocation = std::pair<std::string, std::uint64_t>;

/// The work that earlier runs have done on an unfinished cell.
struct StoredPartial {
  /// The union over `locations`, less one subproblem if it would be full.
  SubproblemSet subproblems;
  std::vector<CheckpointLocation> locations;
};

template <class Archive>
void members(Archive& archive, StoredPartial& partial) {
  auto& [subproblems, locations] = partial;
  transfer(archive, subproblems, locations);
}

/// Writes a rank's next checkpoint, which replaces the previous one atomically in `commit`.
class CheckpointWriter {
 public:
  CheckpointWriter(const std::string& log_descriptor, std::uint32_t rank);

  /// `packed_result` is a partial CellResult, as `pack` encodes it.
  void append(Digest cell_key, const Bytes& packed_result);
  /// Without any `append`, it only removes the previous checkpoint.
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path temporary_path_;
  std::optional<Descriptor> file_;
};

/// The valid partial results in the checkpoints of a log directory. It requires the lease.
class CheckpointIndex {
 public:
  explicit CheckpointIndex(std::filesystem::path directory);

  [[nodiscard]] bool is_empty() const { return records_.empty(); }
  /// Selects the records that cover the cell's finished subproblems, and marks their files as used.
  std::optional<StoredPartial> select_records(Digest cell_key);
  void remove_unused_files() const;

 private:
  struct Record {
    CheckpointLocation location;
    SubproblemSet subproblems;
  };

  std::filesystem::path directory_;
  std::map<Digest, std::vector<Record>> records_;
  std::set<std::string> used_names_;
};

/// Throws if the record has become unreadable since it was indexed.
CellResult read_partial_result(const std::string& log_descriptor,
                               const CheckpointLocation& location);

/// Removes the checkpoints in `directory`, including incomplete ones, except for `kept_names`.
void remove_checkpoints(const std::filesystem::path& directory,
                        const std::set<std::string>& kept_names = {});

}  // namespace foldgrid
