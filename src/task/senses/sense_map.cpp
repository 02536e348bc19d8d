#include <algorithm>
#include <format>
#include <map>
#include <ranges>

#include "core/text.hpp"
#include "task/kinds.hpp"

namespace foldgrid {
namespace {

constexpr std::size_t kMaxSenseDepth = 64;
/// The coarse score stores one credit per pair of senses with the same root.
constexpr std::size_t kMaxSensesPerRoot = 2'000;

struct SenseLink {
  /// Empty for a root sense.
  std::string_view parent;
  /// The number of children of `parent`.
  long sibling_count = 1;
  std::size_t line = 0;
};

using SenseMap = std::map<std::string_view, SenseLink>;

/// A line is `sense`, or `sense sibling_count parent`, which may continue with further ancestors.
SenseMap parse_sense_map(const TextFile& file) {
  SenseMap map;
  for (LineReader lines(file); lines.read_next();) {
    const std::vector<std::string_view> tokens = split_on_whitespace(lines.get_text());
    for (std::size_t i = 0; i < tokens.size(); i += 2) {
      SenseLink& link = map[tokens[i]];
      if (i + 1 == tokens.size()) break;
      const long sibling_count = parse_integer(tokens[i + 1]).value_or(0);
      if (sibling_count < 1 || i + 2 == tokens.size()) {
        throw InputError(lines.get_location(),
                         "expected either a sense alone, or a sense, the number of its parent's "
                         "children and its parent");
      }
      if (!link.parent.empty() && link.parent != tokens[i + 2]) {
        throw InputError(
            lines.get_location(),
            std::format("sense {} has another parent on line {}; keep one", tokens[i], link.line));
      }
      link = {tokens[i + 2], sibling_count, lines.get_number()};
    }
  }
  return map;
}

struct SenseAncestor {
  std::string_view sense;
  /// Of reaching the start sense from `sense` by choosing children uniformly.
  double probability = 1;
};

/// Nearest first.
std::vector<SenseAncestor> find_ancestors(const SenseMap& map, const SenseLink& start_link,
                                          const std::string& file) {
  std::vector<SenseAncestor> ancestors;
  double probability = 1;
  for (const SenseLink* link = &start_link; !link->parent.empty(); link = &map.at(link->parent)) {
    if (ancestors.size() == kMaxSenseDepth) {
      throw InputError({file, link->line},
                       std::format("senses form a cycle here, or nest more than {} deep; correct "
                                   "the parents",
                                   kMaxSenseDepth));
    }
    probability /= static_cast<double>(link->sibling_count);
    ancestors.push_back({link->parent, probability});
  }
  return ancestors;
}

Scoring make_sorted_scoring(std::string name, std::vector<Credit> credits) {
  std::ranges::sort(credits, {},
                    [](const Credit& credit) { return std::pair(credit.gold, credit.predicted); });
  return {std::move(name), std::move(credits)};
}

}  // namespace

std::vector<Scoring> read_sense_scorings(Source& source, std::span<const std::string> label_names) {
  if (source.get_spec().sensemap.empty()) return {};
  const auto paths = source.find_files({&source.get_spec().sensemap, 1}, "sensemap");
  if (paths.size() != 1) {
    reject_key(source.get_spec(), "sensemap", "`sensemap` matches several files; name one");
  }
  const TextFile file = source.load_text(paths.front());
  const SenseMap map = parse_sense_map(file);

  std::map<std::string_view, LabelId> labels;
  for (const std::string& name : label_names) labels.emplace(name, narrow<LabelId>(labels.size()));

  std::vector<Credit> mixed_credits;
  std::map<std::string_view, std::vector<LabelId>> labels_by_root;
  for (const auto& [name, label] : labels) {
    const auto entry = map.find(name);
    if (entry == map.end()) {
      source.get_notices().count("senses that the sense map lacks, which get no partial credit",
                                 name);
      continue;
    }
    const std::vector<SenseAncestor> ancestors = find_ancestors(map, entry->second, file.name);
    labels_by_root[ancestors.empty() ? name : ancestors.back().sense].push_back(label);
    for (const SenseAncestor& ancestor : ancestors) {
      if (!labels.contains(ancestor.sense)) continue;
      const LabelId ancestor_label = labels.at(ancestor.sense);
      mixed_credits.push_back({.gold = ancestor_label, .predicted = label, .value = 1});
      mixed_credits.push_back(
          {.gold = label, .predicted = ancestor_label, .value = ancestor.probability});
    }
  }

  std::vector<Credit> coarse_credits;
  for (const auto& [root, descendants] : labels_by_root) {
    if (descendants.size() > kMaxSensesPerRoot) {
      throw InputError({file.name},
                       std::format("more than {} labels descend from the sense {}; split it",
                                   kMaxSensesPerRoot, root));
    }
    for (const auto [gold, predicted] : std::views::cartesian_product(descendants, descendants)) {
      if (predicted != gold) coarse_credits.push_back({gold, predicted, 1});
    }
  }
  return {make_sorted_scoring("mixed", std::move(mixed_credits)),
          make_sorted_scoring("coarse", std::move(coarse_credits))};
}

}  // namespace foldgrid
