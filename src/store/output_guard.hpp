#pragma once

#include <filesystem>
#include <span>

/// Checks that a command runs before it writes `output`. Each throws InputError to reject it. A
/// path that is not an existing regular file has no content to protect.
namespace foldgrid {

/// Rejects an `output` that is the same file as one of `inputs`, through any path or link.
void check_output_is_not_input(const std::filesystem::path& output,
                               std::span<const std::filesystem::path> inputs);

/// For a report or a table: rejects any results file, log, model file or grid file.
void check_text_output(const std::filesystem::path& output);

/// Rejects an `output` that a run or an import recorded in `results_path` has read, or that its
/// grid would read now.
void check_output_is_not_recorded_input(const std::filesystem::path& output,
                                        const std::filesystem::path& results_path);

}  // namespace foldgrid
