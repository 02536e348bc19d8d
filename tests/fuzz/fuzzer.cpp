#include <cstdint>
#include <cstdlib>
#include <stdexcept>

#include "tests/fuzz/targets.hpp"

namespace {

const foldgrid::test::FuzzTarget& get_selected_target() {
  const char* name = std::getenv("FOLDGRID_FUZZ_TARGET");
  for (const auto& target : foldgrid::test::get_fuzz_targets()) {
    if (name != nullptr && target.name == name) return target;
  }
  throw std::invalid_argument("set FOLDGRID_FUZZ_TARGET to the name of a directory in cases/");
}

}  // namespace

// Cases are written to TMPDIR, so two fuzzers must not share one.
// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer fixes the name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  static const auto& target = get_selected_target();
  static const std::filesystem::path directory = std::filesystem::temp_directory_path();
  foldgrid::test::run_fuzz_case(target, {reinterpret_cast<const char*>(data), size}, directory);
  return 0;
}
