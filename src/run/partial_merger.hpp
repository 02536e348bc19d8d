#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <vector>

#include "run/workload.hpp"

namespace foldgrid {

struct CellId {
  std::uint32_t task_index = 0;
  CellIndex cell_index = 0;

  auto operator<=>(const CellId&) const = default;
};

/// The payload of a kPartialResult message.
using PartialMessage = std::pair<CellId, CellResult>;

/// The rank that merges the shards of a cell. A hash spreads that work over all ranks.
std::uint32_t get_owner_rank(CellId cell, std::uint32_t rank_count);

/// The partial results on one rank: those that it owns, and those that it has yet to send to their
/// owners. Thread-safe, and no lock is held during I/O.
class PartialMerger {
 public:
  PartialMerger(const Workload& workload, std::uint32_t rank) : workload_(workload), rank_(rank) {}

  /// Merges `result`, and on `owner_rank` also the cell's stored partial results. Returns the
  /// cell's final result on that rank, once.
  std::optional<CellResult> add_result(CellId cell, std::uint32_t owner_rank,
                                       const CellResult& result);

  /// Removes the results that other ranks own. Returns each owner with a packed PartialMessage.
  std::vector<std::pair<std::uint32_t, Bytes>> take_messages();

  /// The size of the next checkpoint, or `std::nullopt` if it would add nothing to the last one.
  [[nodiscard]] std::optional<std::size_t> get_checkpoint_bytes() const;
  /// Appends all partial results to `writer`. Must not be called concurrently with itself.
  void write_results(CheckpointWriter& writer);

 private:
  struct Entry {
    std::uint32_t owner_rank = 0;
    /// Not partial if the cell has failed. Its owner then keeps the entry, to ignore other shards.
    CellResult result;
    bool is_saved = false;
  };

  [[nodiscard]] std::optional<CellResult> read_stored_partials(CellId cell) const;
  Digest compute_key(CellId cell);

  const Workload& workload_;
  std::uint32_t rank_;
  /// By task index, computed on demand.
  std::map<std::uint32_t, std::vector<Digest>> repeat_keys_;

  mutable std::mutex mutex_;
  std::map<CellId, Entry> entries_;
  bool has_messages_ = false;
};

}  // namespace foldgrid
