#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "core/notices.hpp"
#include "store/import/predictions_table.hpp"
#include "store/records.hpp"

namespace foldgrid {

struct ImportRequest {
  std::filesystem::path results_path;
  std::filesystem::path predictions_path;
  /// For a table without a "task" column. May be empty if the results file is new or has one task.
  std::string task_name;
  Provenance provenance;
  /// Decodes the escape sequences that `export` writes.
  PredictionsTable::Unescape unescape = nullptr;
};

struct ImportedSystem {
  std::string task_name;
  std::string name;
  std::uint64_t tested_count = 0;
  std::uint64_t correct_count = 0;
};

struct ImportOutcome {
  std::vector<ImportedSystem> systems;
  /// The backup of the previous file, if an earlier import of the same name was replaced.
  std::optional<std::filesystem::path> backup_path;
};

/// Adds a table's systems to a results file, creating it if necessary. The import is atomic: after
/// an InputError the file is unchanged.
ImportOutcome import_predictions(const ImportRequest& request, Notices& notices);

}  // namespace foldgrid
