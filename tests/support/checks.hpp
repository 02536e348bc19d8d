#pragma once

#include <boost/test/unit_test.hpp>
#include <functional>
#include <initializer_list>
#include <string>
#include <string_view>

namespace foldgrid::test {

/// Decorators that skip a case, and print a line that starts with "SKIPPED", where it cannot run:
/// `BOOST_AUTO_TEST_CASE(name, *needs_data("ewt"))`.
boost::unit_test::precondition needs_data(const std::string& directory);
/// `probe` is a shell command that succeeds where `requirement` is available.
boost::unit_test::precondition needs_tool(const std::string& requirement, const std::string& probe);

/// `BOOST_TEST(contains_substrings(text, {"a.tsv:3", "quote"}))`
boost::test_tools::predicate_result contains_substrings(
    std::string_view text, std::initializer_list<std::string_view> substrings);

/// The message of the InputError that `action` throws, or "(no error)".
std::string capture_input_error(const std::function<void()>& action);

}  // namespace foldgrid::test
