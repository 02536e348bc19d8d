#include <algorithm>

#include "core/random.hpp"
#include "tests/fuzz/targets.hpp"
#include "tests/support/checks.hpp"
#include "tests/support/paths.hpp"
#include "tests/support/scratch.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(cases_test)

BOOST_AUTO_TEST_CASE(seeds_are_accepted_and_regression_cases_do_not_crash) {
  const ScratchDirectory scratch;
  for (const FuzzTarget& target : get_fuzz_targets()) {
    const std::filesystem::path directory =
        get_source_directory() / "tests/fuzz/cases" / target.name;
    BOOST_TEST(!std::filesystem::is_empty(directory));
    for (const auto& entry : std::filesystem::directory_iterator(directory)) {
      BOOST_TEST_CONTEXT(entry.path()) {
        const bool is_accepted = run_fuzz_case(target, read_file(entry.path()), scratch.get_path());
        BOOST_TEST((is_accepted || !entry.path().filename().string().starts_with("seed")));
      }
    }
  }
}

/// The target appends a valid checksum, so each mutation reaches the validation of the arrays.
BOOST_AUTO_TEST_CASE(a_mutated_model_is_rejected_or_predicts_its_own_labels) {
  const ScratchDirectory scratch;
  const FuzzTarget& target = *std::ranges::find(get_fuzz_targets(), "model", &FuzzTarget::name);
  for (const std::string name : {"seed-linear-1", "seed-linear-2", "seed-list-1"}) {
    const std::string seed = read_file(get_source_directory() / "tests/fuzz/cases/model" / name);
    const std::size_t model_offset = seed.find("foldgrid model");
    Random random{1};
    constexpr int kTrialCount = 400;
    int rejected_count = 0;
    for (int trial = 0; trial < kTrialCount; ++trial) {
      std::string bytes = seed;
      char& byte = bytes[model_offset + random.draw_index(bytes.size() - model_offset)];
      byte = static_cast<char>(byte ^ (1 << random.draw_index(8)));
      rejected_count += run_fuzz_case(target, bytes, scratch.get_path()) ? 0 : 1;
    }
    BOOST_TEST((0 < rejected_count && rejected_count < kTrialCount), name);
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
