#pragma once

#include <filesystem>
#include <span>
#include <string_view>

namespace foldgrid::test {

class FuzzCase;

/// One parser, and the code that consumes its output.
struct FuzzTarget {
  std::string_view name;
  void (*run)(const FuzzCase& input) = nullptr;
};

std::span<const FuzzTarget> get_fuzz_targets();

/// The first line of `bytes` has one letter per enabled option. The remainder is one or more files,
/// separated by "%%" lines, which are written to `directory`. Returns whether they were accepted.
/// Any exception is a bug: invalid input must throw InputError, which is caught here.
bool run_fuzz_case(const FuzzTarget& target, std::string_view bytes,
                   const std::filesystem::path& directory);

}  // namespace foldgrid::test
