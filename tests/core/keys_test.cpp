#include <algorithm>
#include <cmath>
#include <map>

#include "core/equal_keys.hpp"
#include "core/number_sort.hpp"
#include "core/random.hpp"
#include "tests/support/checks.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(keys_test)

BOOST_AUTO_TEST_CASE(first_equal_keys_match_a_reference_map) {
  Random random{1};
  for (const std::size_t count : {0, 1, 3, 100, 20'000}) {
    for (const std::size_t bound : {1UZ, 50UZ, 100'000UZ, 1UZ << 60U}) {
      std::vector<std::uint64_t> keys;
      std::vector<std::uint32_t> expected;
      std::map<std::uint64_t, std::uint32_t> first_indices;
      for (std::uint32_t i = 0; i < count; ++i) {
        keys.push_back(random.draw_index(bound));
        expected.push_back(first_indices.try_emplace(keys.back(), i).first->second);
      }
      BOOST_TEST((find_first_equal_keys(keys) == expected));
    }
  }
}

BOOST_AUTO_TEST_CASE(numbers_sort_as_in_a_stable_sort) {
  Random random{2};
  for (const std::size_t count : {0, 1, 255, 256, 5000}) {
    // A large offset makes the numbers differ only in their last bits.
    for (const double offset : {0.0, -1e12, 1e15}) {
      std::vector<NumberAndId> entries;
      for (const std::uint32_t id : random.draw_permutation(count)) {
        const double magnitude =
            std::ldexp(random.draw_index(50), static_cast<int>(random.draw_index(20)) - 10);
        const double number = id % 2 == 0 ? magnitude : -magnitude;
        entries.emplace_back(offset == 0 ? number : offset + number, id);
      }
      std::vector<NumberAndId> expected = entries;
      std::ranges::stable_sort(expected, {}, &NumberAndId::first);
      sort_by_number(entries);
      BOOST_TEST((entries == expected));
    }
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
