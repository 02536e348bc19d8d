#include "core/version.hpp"

namespace foldgrid {

std::string_view get_program_version() { return FOLDGRID_VERSION; }
std::string_view get_program_commit() { return FOLDGRID_COMMIT; }

}  // namespace foldgrid
