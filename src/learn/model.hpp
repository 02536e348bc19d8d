#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <variant>
#include <vector>

#include "learn/label_ranks.hpp"

/// Fitted models, in the ids of the dataset that they were fitted on.
namespace foldgrid {

/// evidence -> label, seen `hit_count` times in the `total_count` training instances where the
/// evidence holds.
struct Rule {
  TypeId type{};
  EvidenceId evidence{};
  LabelId label{};
  std::uint32_t hit_count = 0;
  std::uint32_t total_count = 0;
  /// The ordering's sort key within the tier.
  double score = 0;
  std::uint32_t tier = 0;
};

/// The first rule whose evidence holds decides, else the part's default. A baseline has no rules.
struct ListModel {
  std::vector<Rule> rules;
  /// By part.
  std::vector<Rule> defaults;
  /// For a part without training instances.
  LabelId fallback{};
};

/// The non-zero weights of one feature type, with a row per evidence id (CSR).
struct SparseWeights {
  /// Each weight's problem in the evidence's part, ascending within a row.
  RaggedArray<std::uint16_t> problems;
  /// Indexed like `problems.items`.
  std::vector<float> values;

  /// The problems and the values of a row. Both are empty for an id beyond the last row.
  [[nodiscard]] auto get_row(EvidenceId evidence) const {
    const std::size_t begin = problems.offsets[std::min(to_index(evidence), problems.size())];
    const std::size_t end = problems.offsets[std::min(to_index(evidence) + 1, problems.size())];
    return std::pair(std::span(problems.items).subspan(begin, end - begin),
                     std::span(values).subspan(begin, end - begin));
  }

  [[nodiscard]] float find_weight(EvidenceId evidence, std::size_t problem) const {
    const auto [row_problems, row_values] = get_row(evidence);
    const auto match = std::ranges::lower_bound(row_problems, problem);
    if (match == row_problems.end() || *match != problem) return 0;
    return row_values[match - row_problems.begin()];
  }

  bool operator==(const SparseWeights&) const = default;
};

/// A part with one label has no problem; with two, one, whose positive side is the first; with
/// more, one per label. A problem's score is its bias plus, in float, weight times value for the
/// instance's evidence, type by type in row order. The highest score wins, and the earlier label
/// in a tie; with two labels, the first wins at zero or above.
struct LinearModel {
  LabelRanks labels;
  /// [part][problem]
  RaggedArray<float> biases;
  /// By type.
  std::vector<SparseWeights> weights;
};

using Model = std::variant<ListModel, LinearModel>;

}  // namespace foldgrid
