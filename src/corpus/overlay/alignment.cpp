#include "corpus/overlay/alignment.hpp"

#include <algorithm>
#include <array>
#include <functional>
#include <ranges>
#include <span>

// The patience diff algorithm: substrings that occur equally often on both sides are anchors, their
// longest ascending chain is kept, and the gaps between them are aligned with shorter substrings.
namespace foldgrid {
namespace {

constexpr std::array<std::uint32_t, 3> kAnchorLengths{10, 6, 3};
/// A gap of at most this many characters on each side is a substitution ("del" by "de el").
constexpr std::uint32_t kMaxSubstitutionLength = 8;

struct AlignmentGap {
  Range text;
  Range parse;
};

struct AlignmentAnchor {
  std::uint32_t text = 0;
  std::uint32_t parse = 0;
};

/// The longest subsequence of `anchors`, which are sorted by `text`, that also ascends in `parse`.
std::vector<AlignmentAnchor> find_longest_chain(const std::vector<AlignmentAnchor>& anchors) {
  std::vector<std::uint32_t> ends;
  std::vector<std::uint32_t> predecessors(anchors.size());
  for (std::uint32_t i = 0; i < anchors.size(); ++i) {
    const auto end = std::ranges::lower_bound(ends, anchors[i].parse, {},
                                              [&](std::uint32_t j) { return anchors[j].parse; });
    predecessors[i] = end == ends.begin() ? kNoIndex : *(end - 1);
    if (end == ends.end()) {
      ends.push_back(i);
    } else {
      *end = i;
    }
  }
  std::vector<AlignmentAnchor> chain;
  for (std::uint32_t i = ends.empty() ? kNoIndex : ends.back(); i != kNoIndex;
       i = predecessors[i]) {
    chain.push_back(anchors[i]);
  }
  std::ranges::reverse(chain);
  return chain;
}

class TextAligner {
 public:
  TextAligner(std::u32string_view text, const ParseIndex& index, std::span<std::uint32_t> positions)
      : text_(text), parse_(index.get_characters()), index_(&index), positions_(positions) {}

  void align(AlignmentGap gap, std::size_t level) {
    if (gap.text.size() == 0 || gap.parse.size() == 0) return;
    if (level == kAnchorLengths.size() || gap.text.slice(text_) == gap.parse.slice(parse_)) {
      align_edges(gap);
      return;
    }
    for (const AlignmentAnchor anchor : find_anchors(gap, kAnchorLengths[level])) {
      if (anchor.text < gap.text.begin || anchor.parse < gap.parse.begin) continue;
      const AlignmentGap run = extend_anchor(anchor, gap);
      align({{gap.text.begin, run.text.begin}, {gap.parse.begin, run.parse.begin}}, level + 1);
      align_edges(run);
      gap = {{run.text.end, gap.text.end}, {run.parse.end, gap.parse.end}};
    }
    align(gap, level + 1);
  }

 private:
  /// Anchors and their runs stay within a parsed sentence. Otherwise a sentence without a parse
  /// would align with the first words of the next one, if the two have a common prefix.
  [[nodiscard]] Range clip_sentence(std::uint32_t position, Range limits) const {
    const Range sentence = index_->get_positions(index_->find_sentence(position));
    return {std::max(sentence.begin, limits.begin), std::min(sentence.end, limits.end)};
  }

  [[nodiscard]] std::vector<AlignmentAnchor> find_anchors(AlignmentGap gap,
                                                          std::uint32_t length) const {
    struct Occurrence {
      std::size_t hash = 0;
      bool is_in_parse = false;
      std::uint32_t offset = 0;

      auto operator<=>(const Occurrence&) const = default;
    };
    std::vector<Occurrence> occurrences;
    const auto add_occurrences = [&](bool is_in_parse, Range range) {
      const std::u32string_view characters = is_in_parse ? parse_ : text_;
      for (std::uint32_t i = range.begin; i + length <= range.end; ++i) {
        const std::size_t hash = std::hash<std::u32string_view>()(characters.substr(i, length));
        occurrences.push_back({hash, is_in_parse, i});
      }
    };
    add_occurrences(false, gap.text);
    for (Range remainder = gap.parse; remainder.size() > 0;) {
      const Range sentence = clip_sentence(remainder.begin, remainder);
      add_occurrences(true, sentence);
      remainder.begin = sentence.end;
    }
    std::ranges::sort(occurrences);

    std::vector<AlignmentAnchor> pairs;
    const auto has_same_hash = [](const auto& a, const auto& b) { return a.hash == b.hash; };
    for (const auto group : occurrences | std::views::chunk_by(has_same_hash)) {
      const auto pair_count = std::ranges::count(group, true, &Occurrence::is_in_parse);
      if (2 * pair_count != std::ssize(group)) continue;
      for (long i = 0; i < pair_count; ++i)
        pairs.push_back({group[i].offset, group[pair_count + i].offset});
    }
    std::ranges::sort(pairs, {}, &AlignmentAnchor::text);
    return find_longest_chain(pairs);
  }

  /// Extends `anchor` in both directions, within `gap`, while the characters are equal.
  [[nodiscard]] AlignmentGap extend_anchor(AlignmentAnchor anchor, AlignmentGap gap) const {
    const Range sentence = clip_sentence(anchor.parse, gap.parse);
    const std::uint32_t left_size =
        count_common_suffix({{gap.text.begin, anchor.text}, {sentence.begin, anchor.parse}});
    const std::uint32_t right_size =
        count_common_prefix({{anchor.text, gap.text.end}, {anchor.parse, sentence.end}});
    return {{anchor.text - left_size, anchor.text + right_size},
            {anchor.parse - left_size, anchor.parse + right_size}};
  }

  [[nodiscard]] std::uint32_t count_common_prefix(AlignmentGap gap) const {
    return count_leading_matches(gap.text.slice(text_), gap.parse.slice(parse_));
  }

  [[nodiscard]] std::uint32_t count_common_suffix(AlignmentGap gap) const {
    return count_leading_matches(gap.text.slice(text_) | std::views::reverse,
                                 gap.parse.slice(parse_) | std::views::reverse);
  }

  /// Aligns the common prefix and suffix of `gap`, and the remainder if it is a substitution.
  void align_edges(AlignmentGap gap) {
    for (std::uint32_t count = count_common_prefix(gap); count > 0; --count) {
      positions_[gap.text.begin++] = gap.parse.begin++;
    }
    for (std::uint32_t count = count_common_suffix(gap); count > 0; --count) {
      positions_[--gap.text.end] = --gap.parse.end;
    }
    if (gap.parse.size() == 0) return;
    if (std::max(gap.text.size(), gap.parse.size()) > kMaxSubstitutionLength) return;
    for (std::uint32_t i = 0; i < gap.text.size(); ++i) {
      positions_[gap.text.begin + i] = gap.parse.begin + i * gap.parse.size() / gap.text.size();
    }
  }

  std::u32string_view text_;
  std::u32string_view parse_;
  const ParseIndex* index_;
  std::span<std::uint32_t> positions_;
};

}  // namespace

Alignment align_with_parses(std::u32string_view text, const ParseIndex& index, Range window) {
  const auto size = narrow_size(text);
  Alignment alignment{.positions = std::vector(size, kNoIndex)};
  std::vector<std::uint32_t>& positions = alignment.positions;
  TextAligner(text, index, positions).align({{0, size}, window}, 0);

  for (std::uint32_t offset = 0; offset < size;) {
    if (positions[offset] == kNoIndex) {
      ++offset;
      continue;
    }
    AlignedSentence aligned_sentence{index.find_sentence(positions[offset]), {offset, offset}};
    const Range sentence = index.get_positions(aligned_sentence.sentence);
    std::uint32_t match_count = 0;
    for (; offset < size && (positions[offset] == kNoIndex || positions[offset] < sentence.end);
         ++offset) {
      if (positions[offset] == kNoIndex) continue;
      aligned_sentence.characters.end = offset + 1;
      if (text[offset] == index.get_characters()[positions[offset]]) ++match_count;
    }
    const std::uint32_t overlap_size =
        std::min(sentence.end, window.end) - std::max(sentence.begin, window.begin);
    if (2 * match_count >= std::min(overlap_size, size)) {
      alignment.sentences.push_back(aligned_sentence);
      alignment.match_count += match_count;
    } else {
      std::fill_n(positions.begin() + aligned_sentence.characters.begin,
                  aligned_sentence.characters.size(), kNoIndex);
    }
  }
  return alignment;
}

}  // namespace foldgrid
