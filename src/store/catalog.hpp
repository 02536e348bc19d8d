#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/vocabulary.hpp"
#include "store/hdf5/handle.hpp"
#include "store/packing.hpp"
#include "store/records.hpp"

/// A results file in memory, except for its large arrays: instances, folds and predictions.
namespace foldgrid {

/// A symbol per cell. Trailing empty symbols are not stored.
class CellSymbols {
 public:
  Symbol operator[](std::size_t cell_index) const {
    return cell_index < symbols_.size() ? symbols_[cell_index] : kEmpty;
  }
  void set(std::size_t cell_index, Symbol symbol);

 private:
  std::vector<Symbol> symbols_;
};

/// The cells of a task, in the order of config, repeat and fold.
struct CellTable {
  std::vector<CellRecord> records;
  /// Reasons and type precisions repeat across cells, so they are interned.
  CellSymbols reason_symbols;
  CellSymbols precision_symbols;
  Vocabulary reasons;
  /// Each entry is the byte representation of a list of doubles.
  Vocabulary precisions;

  [[nodiscard]] std::string_view get_reason(std::size_t cell_index) const {
    return reasons[reason_symbols[cell_index]];
  }
  [[nodiscard]] std::vector<double> get_type_precisions(std::size_t cell_index) const {
    return decode_precisions(precision_symbols[cell_index]);
  }
  void set(std::size_t cell_index, const CellRecord& record, std::string_view reason,
           std::span<const double> type_precisions);

  Symbol intern_precisions(std::span<const double> type_precisions);
  [[nodiscard]] std::vector<double> decode_precisions(Symbol symbol) const;
};

/// The fields of a task that are internal to the store.
struct TaskMetadata {
  bool is_in_grid = false;
  std::uint32_t instance_count = 0;
  std::uint32_t tested_count = 0;
  std::uint64_t seed = 1;
  /// The task's labels, followed by those that only an imported system predicts.
  std::vector<std::string> label_names;
  /// A cell's key consists of its repeat key, its config key and its fold index.
  std::vector<Digest> repeat_keys;
  std::vector<Digest> config_keys;
  /// The hash of each config name term (see keys.hpp) at the time its cells were computed.
  std::map<std::string, Digest> definition_hashes;
  CellTable cells;

  [[nodiscard]] std::size_t get_prediction_bytes() const {
    return label_names.size() < 256 ? 1 : 2;
  }
  [[nodiscard]] std::size_t get_row_bytes() const { return tested_count * get_prediction_bytes(); }
};

struct Catalog {
  std::string grid_name;
  std::string grid_text;
  std::vector<Provenance> provenance;
  /// Sorted by name.
  std::vector<TaskRecord> tasks;
  /// Indexed like `tasks`.
  std::vector<TaskMetadata> metadata;

  [[nodiscard]] std::optional<std::uint32_t> find_task(std::string_view name) const;
};

inline std::size_t get_cell_index(const TaskRecord& task, std::size_t config, Split split = {}) {
  return (config * task.repeat_count + split.repeat) * task.fold_count + to_index(split.fold);
}

/// Returns the cells of `config_count` consecutive configs.
inline auto get_config_cells(const TaskRecord& task, const TaskMetadata& metadata,
                             std::size_t first_config, std::size_t config_count = 1) {
  return std::span(metadata.cells.records)
      .subspan(get_cell_index(task, first_config), get_cell_index(task, config_count));
}

/// Returns the cells of one config in one repeat.
inline auto get_row_cells(const TaskRecord& task, const TaskMetadata& metadata, std::size_t config,
                          std::size_t repeat) {
  return get_config_cells(task, metadata, config)
      .subspan(repeat * task.fold_count, task.fold_count);
}

/// The source of a task's large arrays when a file is written.
struct TaskArraySource {
  const Instances* instances = nullptr;
  const Folds* folds = nullptr;
  /// Fills a row of packed predictions. Called concurrently, and only for rows with predictions.
  std::function<void(std::uint32_t config, std::uint32_t repeat, std::span<std::byte>)> fill_row;
  /// If set, an HDF5 group from which the instances are copied, instead of `instances`.
  const h5::Handle* stored_instances = nullptr;
};

}  // namespace foldgrid
