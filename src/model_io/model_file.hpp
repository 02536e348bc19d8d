#pragma once

#include <filesystem>

#include "model_io/saved_model.hpp"

/// The model file. docs/models.md gives its layout.
namespace foldgrid {

/// Checks the magic string only, regardless of the file name and the format version.
bool is_model_file(const std::filesystem::path& path);

/// Throws if `path` is not writable, or is a non-empty regular file other than a model.
void check_model_target(const std::filesystem::path& path);

/// Writes the file atomically.
void write_model(const std::filesystem::path& path, const SavedModel& saved_model);

/// Throws InputError if the file is not a model, is corrupt, or has a newer format version.
SavedModel read_model(const std::filesystem::path& path);

}  // namespace foldgrid
