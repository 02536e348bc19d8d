#pragma once

#include <filesystem>

namespace foldgrid::test {

std::filesystem::path get_source_directory();
std::filesystem::path get_build_directory();

/// FOLDGRID_DATA, made absolute; empty if it is not set.
std::filesystem::path get_data_directory();

}  // namespace foldgrid::test
