#include "tests/support/paths.hpp"

#include <cstdlib>

namespace foldgrid::test {

std::filesystem::path get_source_directory() { return FOLDGRID_SOURCE_DIR; }
std::filesystem::path get_build_directory() { return FOLDGRID_BINARY_DIR; }

std::filesystem::path get_data_directory() {
  const char* directory = std::getenv("FOLDGRID_DATA");
  return directory == nullptr || *directory == '\0' ? "" : std::filesystem::absolute(directory);
}

}  // namespace foldgrid::test
