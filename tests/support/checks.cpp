#include "tests/support/checks.hpp"

#include <format>
#include <map>
#include <print>

#include "core/error.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/scratch.hpp"

namespace foldgrid::test {
namespace {

boost::unit_test::precondition skip_unless(const std::string& requirement,
                                           const std::function<bool()>& is_present) {
  return boost::unit_test::precondition([=](boost::unit_test::test_unit_id unit_id) {
    if (is_present()) return true;
    const auto& test_unit = boost::unit_test::framework::get(unit_id, boost::unit_test::TUT_ANY);
    std::print("SKIPPED {}: needs {}\n", test_unit.full_name(), requirement);
    return false;
  });
}

}  // namespace

boost::unit_test::precondition needs_data(const std::string& directory) {
  return skip_unless(std::format("{} under FOLDGRID_DATA", directory), [directory] {
    return !get_data_directory().empty() &&
           std::filesystem::exists(get_data_directory() / directory);
  });
}

boost::unit_test::precondition needs_tool(const std::string& requirement,
                                          const std::string& probe) {
  return skip_unless(requirement, [probe] {
    // A probe may start a Slurm cluster, so each runs once.
    static std::map<std::string, bool> has_succeeded;
    if (!has_succeeded.contains(probe)) {
      has_succeeded[probe] = ScratchDirectory().run_script(probe).status == 0;
    }
    return has_succeeded[probe];
  });
}

boost::test_tools::predicate_result contains_substrings(
    std::string_view text, std::initializer_list<std::string_view> substrings) {
  for (const std::string_view substring : substrings) {
    if (text.contains(substring)) continue;
    boost::test_tools::predicate_result failure(false);
    failure.message() << "no \"" << substring << "\" in: " << text;
    return failure;
  }
  return true;
}

std::string capture_input_error(const std::function<void()>& action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "(no error)";
}

}  // namespace foldgrid::test
