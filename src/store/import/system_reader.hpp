#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <string>
#include <vector>

#include "store/import/predictions_table.hpp"
#include "store/staged_file.hpp"

namespace foldgrid {

/// The predictions of one system, at [repeat][tested instance].
using SystemLabels = std::vector<std::vector<LabelId>>;

/// Checks the rows of a task against its instances and folds, and turns them into predictions.
class SystemReader {
 public:
  /// `rows` are all rows of `task`. Unknown predicted labels are added to `task.metadata`.
  SystemReader(const PredictionsTable& table, TableRows rows, StagedTask& task, Notices& notices);

  /// Throws InputError for an unknown, repeated or missing id, for a fold or gold label that
  /// differs from the task's, and for labels that are systematically formatted differently.
  SystemLabels read(const std::string& name, TableRows rows);

 private:
  /// Maps the recognized values of a column to their indices in the task.
  using IndexMap = absl::flat_hash_map<Symbol, std::uint32_t>;

  [[nodiscard]] IndexMap index_names(std::span<const std::string> names) const;
  /// Adds numerically equal variants of labels, such as "1.0" for "1", to `label_indices_`.
  void match_numeric_labels(const std::vector<Symbol>& column, TableRows rows);
  [[nodiscard]] IndexMap index_splits(const std::vector<Symbol>& column, TableRows rows,
                                      std::uint32_t split_count) const;

  [[nodiscard]] std::uint32_t parse_instance(std::uint32_t row) const;
  [[nodiscard]] std::uint32_t parse_repeat(std::uint32_t row) const;
  LabelId parse_label(std::uint32_t row);
  void check_fold(std::uint32_t row, std::uint32_t instance_index, std::uint32_t repeat) const;
  void check_gold(std::uint32_t row, std::uint32_t instance_index);
  void check_label_overlap(const std::string& name, const SystemLabels& predictions) const;
  void check_completeness(const std::string& name, const SystemLabels& predictions) const;

  const PredictionsTable& table_;
  StagedTask& task_;
  const Instances& instances_;
  const Folds& folds_;
  Notices& notices_;
  IndexMap instance_indices_;
  IndexMap label_indices_;
  IndexMap repeat_indices_;
  IndexMap fold_indices_;
  /// Per instance, the last `gold` value that passed `check_gold`.
  std::vector<std::optional<Symbol>> verified_gold_;
};

}  // namespace foldgrid
