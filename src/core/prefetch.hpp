#pragma once

#include <span>
#include <string_view>

namespace foldgrid {

/// Returns `texts[index]` in a loop over all `texts`, and prefetches the bytes of a later one. The
/// values of one table column are scattered over its vocabulary.
inline std::string_view get_text_with_prefetch(std::span<const std::string_view> texts,
                                               std::size_t index) {
  constexpr std::size_t kPrefetchDistance = 16;
  if (index + kPrefetchDistance < texts.size())
    __builtin_prefetch(texts[index + kPrefetchDistance].data());
  return texts[index];
}

}  // namespace foldgrid
