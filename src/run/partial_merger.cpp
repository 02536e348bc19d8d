#include "run/partial_merger.hpp"

#include <ranges>
#include <utility>

#include "core/random.hpp"
#include "store/keys.hpp"

namespace foldgrid {

std::uint32_t get_owner_rank(CellId cell, std::uint32_t rank_count) {
  return narrow<std::uint32_t>(Random{cell.task_index, cell.cell_index}.draw_index(rank_count));
}

std::optional<CellResult> PartialMerger::read_stored_partials(CellId cell) const {
  const auto& partials = workload_.tasks[cell.task_index].stored_partials;
  const auto entry = partials.find(cell.cell_index);
  if (entry == partials.end()) return std::nullopt;
  if (const std::scoped_lock lock(mutex_); entries_.contains(cell)) return std::nullopt;
  std::optional<CellResult> merged_result;
  for (const CheckpointLocation& location : entry->second.locations) {
    CellResult result = read_partial_result(workload_.log_descriptor, location);
    if (merged_result) merge_results(result, *merged_result);
    merged_result = std::move(result);
  }
  return merged_result;
}

std::optional<CellResult> PartialMerger::add_result(CellId cell, std::uint32_t owner_rank,
                                                    const CellResult& result) {
  const bool is_owner = owner_rank == rank_;
  const auto stored_result = is_owner ? read_stored_partials(cell) : std::nullopt;

  const std::scoped_lock lock(mutex_);
  auto entry = entries_.find(cell);
  if (entry == entries_.end()) {
    entry = entries_.emplace(cell, Entry{owner_rank, result}).first;
  } else if (entry->second.result.is_partial()) {
    merge_results(entry->second.result, result);
  } else {
    return std::nullopt;
  }
  CellResult& merged_result = entry->second.result;
  if (stored_result) merge_results(merged_result, *stored_result);
  entry->second.is_saved = false;
  has_messages_ = has_messages_ || !is_owner;
  if (!is_owner || merged_result.is_partial()) return std::nullopt;
  if (merged_result.outcome == Outcome::kFailed) return merged_result;
  return std::move(entries_.extract(entry).mapped().result);
}

std::vector<std::pair<std::uint32_t, Bytes>> PartialMerger::take_messages() {
  std::vector<std::pair<CellId, Entry>> remote_entries;
  if (const std::scoped_lock lock(mutex_); std::exchange(has_messages_, false)) {
    for (auto& [cell, entry] : entries_) {
      if (entry.owner_rank != rank_) remote_entries.emplace_back(cell, std::move(entry));
    }
    for (const CellId cell : remote_entries | std::views::keys) entries_.erase(cell);
  }
  std::vector<std::pair<std::uint32_t, Bytes>> messages;
  messages.reserve(remote_entries.size());
  for (auto& [cell, entry] : remote_entries) {
    messages.emplace_back(entry.owner_rank, pack(PartialMessage(cell, std::move(entry.result))));
  }
  return messages;
}

std::optional<std::size_t> PartialMerger::get_checkpoint_bytes() const {
  const std::scoped_lock lock(mutex_);
  std::size_t instance_count = 0;
  bool has_unsaved_result = false;
  for (const Entry& entry : entries_ | std::views::values) {
    instance_count += entry.result.partial.max_scores.size();
    has_unsaved_result = has_unsaved_result || (entry.result.is_partial() && !entry.is_saved);
  }
  if (!has_unsaved_result) return std::nullopt;
  return instance_count * kPartialBytesPerInstance;
}

void PartialMerger::write_results(CheckpointWriter& writer) {
  std::unique_lock lock(mutex_);
  for (auto entry = entries_.begin(); entry != entries_.end();) {
    const CellId cell = entry->first;
    if (entry->second.result.is_partial()) {
      Packer packer;
      transfer(packer, entry->second.result);
      entry->second.is_saved = true;
      lock.unlock();
      writer.append(compute_key(cell), packer.take_bytes());
      lock.lock();
    }
    entry = entries_.upper_bound(cell);
  }
}

Digest PartialMerger::compute_key(CellId cell) {
  const TaskWork& task = workload_.tasks[cell.task_index];
  std::vector<Digest>& repeat_keys = repeat_keys_[cell.task_index];
  if (repeat_keys.empty()) repeat_keys = compute_repeat_keys(task.dataset);
  const Config config = task.configs[task.get_config_index(cell.cell_index)];
  const Split split = task.get_split(cell.cell_index);
  return compute_cell_key(repeat_keys[split.repeat], compute_config_key(config, task.dataset),
                          split.fold);
}

}  // namespace foldgrid
