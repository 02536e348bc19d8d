#include "core/random.hpp"
#include "task/temporal/paths.hpp"
#include "tests/support/checks.hpp"

namespace foldgrid::test {
BOOST_AUTO_TEST_SUITE(dependency_path_test)

/// The path length between two tokens, by brute force over all pairs of their ancestors.
std::uint32_t compute_reference_distance(const Corpus& corpus, std::uint32_t source,
                                         std::uint32_t target) {
  for (std::uint32_t ascent_length = 0; source != kNoIndex;
       source = corpus.heads[source], ++ascent_length) {
    for (std::uint32_t node = target, descent_length = 0; node != kNoIndex;
         node = corpus.heads[node], ++descent_length) {
      if (node == source) return ascent_length + descent_length;
    }
  }
  return kNoIndex;
}

BOOST_AUTO_TEST_CASE(the_path_is_the_shortest_between_any_two_tokens) {
  constexpr std::uint32_t kTokenCount = 20;
  Random random{3};
  for (int trial = 0; trial < 500; ++trial) {
    Corpus corpus;
    corpus.heads.assign(kTokenCount, kNoIndex);
    const std::vector<std::uint32_t> order = random.draw_permutation(kTokenCount);
    for (std::size_t i = 1; i < kTokenCount; ++i) {
      if (random.draw_index(15) > 0) corpus.heads[order[i]] = order[random.draw_index(i)];
    }
    const auto draw_range = [&] {
      const auto begin = narrow<std::uint32_t>(random.draw_index(kTokenCount - 3));
      return Range{begin, narrow<std::uint32_t>(begin + 1 + random.draw_index(3))};
    };
    const Range source = draw_range();
    const Range target = draw_range();
    std::uint32_t expected = kNoIndex;
    for (std::uint32_t from_token = source.begin; from_token < source.end; ++from_token) {
      for (std::uint32_t to_token = target.begin; to_token < target.end; ++to_token) {
        expected = std::min(expected, compute_reference_distance(corpus, from_token, to_token));
      }
    }
    const auto path = find_shortest_path(corpus, source, target);
    BOOST_TEST((path ? path->length : kNoIndex) == expected);
    if (path && expected > 0) BOOST_TEST(path->shape.size() == expected * std::string("↑").size());
  }
}

BOOST_AUTO_TEST_SUITE_END()
}  // namespace foldgrid::test
