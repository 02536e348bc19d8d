#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "corpus/corpus.hpp"

/// Dependency paths between token ranges. In a sentence with bunsetsu, those are the nodes.
namespace foldgrid {

/// The path from one token range to another through their common ancestor. Within one node,
/// `labels` and `shape` are "=".
struct DependencyPath {
  /// "↑TMP↓OBJ"
  std::string labels;
  /// "NN↑VBD↓NN": the coarse POS of each node, or the fine one where it has no coarse one.
  std::string pos;
  /// "↑↓"
  std::string shape;
  std::uint32_t length = 0;
};

/// The shortest path from any token of `from_tokens` to any token of `to_tokens`; nullopt if they
/// are unconnected.
std::optional<DependencyPath> find_shortest_path(const Corpus& corpus, Range from_tokens,
                                                 Range to_tokens);

/// The head of the shallowest of `tokens`; kNoIndex if that token is a root.
std::uint32_t find_governor(const Corpus& corpus, Range tokens);

}  // namespace foldgrid
