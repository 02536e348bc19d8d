#include "corpus/corpus.hpp"

#include <algorithm>

namespace foldgrid {
namespace {

/// The first of `units` that ends after `token`.
template <class Unit>
std::uint32_t find_first_unit_after(const std::vector<Unit>& units, std::uint32_t token) {
  const auto entry = std::ranges::partition_point(
      units, [token](const Unit& unit) { return unit.tokens.end <= token; });
  return narrow<std::uint32_t>(entry - units.begin());
}

}  // namespace

std::vector<Symbol>& Corpus::get_column(std::string_view name) {
  auto entry = columns.find(name);
  if (entry == columns.end()) entry = columns.emplace(name, std::vector<Symbol>()).first;
  if (entry->second.size() < heads.size()) entry->second.resize(heads.size());
  return entry->second;
}

Symbol Corpus::get_symbol(std::string_view field, std::uint32_t token) const {
  const auto entry = columns.find(field);
  return entry != columns.end() && token < entry->second.size() ? entry->second[token] : kEmpty;
}

std::uint32_t Corpus::find_sentence(std::uint32_t token) const {
  return find_first_unit_after(sentences, token);
}

std::uint32_t Corpus::find_bunsetsu(std::uint32_t token) const {
  const std::uint32_t index = find_first_unit_after(bunsetsu, token);
  return index < bunsetsu.size() && bunsetsu[index].tokens.contains(token) ? index : kNoIndex;
}

std::vector<std::uint32_t> find_head_cycles(std::span<const std::uint32_t> heads) {
  std::vector<std::uint32_t> cycles;
  std::vector<std::uint32_t> walk_starts(heads.size(), kNoIndex);
  for (std::uint32_t start = 0; start < heads.size(); ++start) {
    std::uint32_t unit = start;
    for (; unit != kNoIndex && walk_starts[unit] == kNoIndex; unit = heads[unit]) {
      walk_starts[unit] = start;
    }
    if (unit == kNoIndex || walk_starts[unit] != start) continue;
    std::uint32_t last_unit = unit;
    for (std::uint32_t next_unit = heads[unit]; next_unit != unit; next_unit = heads[next_unit]) {
      last_unit = std::max(last_unit, next_unit);
    }
    cycles.push_back(last_unit);
  }
  return cycles;
}

}  // namespace foldgrid
