#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "store/records.hpp"

/// Compares the input files that a results file records with the file system.
namespace foldgrid {

struct Catalog;

struct InputChange {
  enum class Kind : std::uint8_t { kModified, kMissing, kAdded };

  Kind kind = Kind::kModified;
  /// In the form that the run recorded, or would record.
  std::string path;

  auto operator<=>(const InputChange&) const = default;
};

/// The stamp of each input that is a regular file and still has its digest; else a zero stamp.
std::vector<FileStamp> stamp_inputs(std::span<const InputFile> inputs);

/// Returns the sorted, distinct input changes of those `tasks` that are in the grid, or
/// std::nullopt if the grid's directory cannot be found. Hashes a file only if its size is
/// unchanged and its timestamps differ.
std::optional<std::vector<InputChange>> find_input_changes(
    const Catalog& catalog, const std::filesystem::path& results_path,
    std::span<const std::uint32_t> tasks);

/// One clause per kind of change, such as "the input file a.csv has changed since the run".
std::vector<std::string> describe_input_changes(std::span<const InputChange> changes);

}  // namespace foldgrid
