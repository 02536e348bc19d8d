#include "task/temporal/paths.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <utility>
#include <vector>

namespace foldgrid {
namespace {

constexpr std::string_view kStepUp = "↑";
constexpr std::string_view kStepDown = "↓";

/// Nodes are tokens. A bunsetsu is represented by its content token, whose head is also one.
std::uint32_t get_tree_node(const Corpus& corpus, std::uint32_t token) {
  const std::uint32_t bunsetsu = corpus.find_bunsetsu(token);
  return bunsetsu == kNoIndex ? token : corpus.bunsetsu[bunsetsu].content;
}

std::string_view get_arc_label(const Corpus& corpus, std::uint32_t node) {
  const std::uint32_t bunsetsu = corpus.find_bunsetsu(node);
  return bunsetsu == kNoIndex ? corpus.get_text("deprel", node)
                              : corpus.strings[corpus.bunsetsu[bunsetsu].relation];
}

std::string_view get_node_pos(const Corpus& corpus, std::uint32_t node) {
  const std::string_view coarse_pos = corpus.get_text("pos", node);
  return coarse_pos.empty() ? corpus.get_text("xpos", node) : coarse_pos;
}

struct AncestorEntry {
  std::uint32_t distance = 0;
  /// The previous node on the shortest path from the start tokens; kNoIndex for those.
  std::uint32_t child = kNoIndex;
};

/// The nodes of `tokens` and all their ancestors, by breadth-first search.
std::map<std::uint32_t, AncestorEntry> collect_ancestors(const Corpus& corpus, Range tokens) {
  std::map<std::uint32_t, AncestorEntry> ancestors;
  std::vector<std::uint32_t> queue;
  const auto visit_node = [&](std::uint32_t node, AncestorEntry entry) {
    if (node != kNoIndex && ancestors.emplace(node, entry).second) queue.push_back(node);
  };
  for (std::uint32_t token = tokens.begin; token < tokens.end; ++token) {
    visit_node(get_tree_node(corpus, token), {});
  }
  for (std::size_t queue_index = 0; queue_index < queue.size();) {
    const std::uint32_t node = queue[queue_index++];
    visit_node(corpus.heads[node], {ancestors[node].distance + 1, node});
  }
  return ancestors;
}

/// The path from `ancestor` (exclusive) down to a start token.
std::vector<std::uint32_t> trace_descent(const std::map<std::uint32_t, AncestorEntry>& ancestors,
                                         std::uint32_t ancestor) {
  std::vector<std::uint32_t> nodes;
  for (auto node = ancestors.at(ancestor).child; node != kNoIndex;
       node = ancestors.at(node).child) {
    nodes.push_back(node);
  }
  return nodes;
}

}  // namespace

std::optional<DependencyPath> find_shortest_path(const Corpus& corpus, Range from_tokens,
                                                 Range to_tokens) {
  const auto from_ancestors = collect_ancestors(corpus, from_tokens);
  const auto to_ancestors = collect_ancestors(corpus, to_tokens);
  DependencyPath path{.length = kNoIndex};
  std::uint32_t ancestor = kNoIndex;
  for (const auto& [node, entry] : from_ancestors) {
    const auto to_entry = to_ancestors.find(node);
    if (to_entry == to_ancestors.end() || entry.distance + to_entry->second.distance >= path.length)
      continue;
    path.length = entry.distance + to_entry->second.distance;
    ancestor = node;
  }
  if (ancestor == kNoIndex) return std::nullopt;

  for (const std::uint32_t node : trace_descent(from_ancestors, ancestor) | std::views::reverse) {
    path.labels.append(kStepUp).append(get_arc_label(corpus, node));
    path.pos.append(get_node_pos(corpus, node)).append(kStepUp);
    path.shape.append(kStepUp);
  }
  path.pos.append(get_node_pos(corpus, ancestor));
  for (const std::uint32_t node : trace_descent(to_ancestors, ancestor)) {
    path.labels.append(kStepDown).append(get_arc_label(corpus, node));
    path.pos.append(kStepDown).append(get_node_pos(corpus, node));
    path.shape.append(kStepDown);
  }
  if (path.length == 0) path.labels = path.shape = "=";
  return path;
}

std::uint32_t find_governor(const Corpus& corpus, Range tokens) {
  std::pair<std::uint32_t, std::uint32_t> depth_and_head{kNoIndex, kNoIndex};
  for (std::uint32_t token = tokens.begin; token < tokens.end; ++token) {
    const std::uint32_t head = corpus.heads[token];
    if (tokens.contains(head)) continue;
    std::uint32_t depth = 0;
    for (std::uint32_t node = head; node != kNoIndex; node = corpus.heads[node]) ++depth;
    depth_and_head = std::min(depth_and_head, {depth, head});
  }
  return depth_and_head.second;
}

}  // namespace foldgrid
