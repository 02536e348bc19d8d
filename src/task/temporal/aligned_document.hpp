#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "corpus/analyser.hpp"
#include "corpus/timeml.hpp"

namespace foldgrid {

/// A TimeML document with the tokens and the sentence of each mention.
class AlignedDocument {
 public:
  AlignedDocument(const TimemlDocument& document, const AnalysedDocument& analysis);

  [[nodiscard]] const TimemlDocument& get_source() const { return *document_; }
  [[nodiscard]] const Mention& get_mention(std::uint32_t index) const {
    return document_->mentions[index];
  }

  /// Empty for a mention without text, or one that the parses lack.
  [[nodiscard]] Range get_tokens(std::uint32_t index) const { return tokens_[index]; }
  /// The mention's sentence index in the text; kNoIndex for a mention without text.
  [[nodiscard]] std::uint32_t get_sentence(std::uint32_t index) const { return sentences_[index]; }
  [[nodiscard]] std::string_view get_text(std::uint32_t index) const;

  /// The time at the minimum token distance from `event` (the earlier one on a tie), excluding the
  /// creation time; kNoIndex if there is none.
  [[nodiscard]] std::uint32_t find_nearest_time(std::uint32_t event) const;
  /// Empty for a duration, or if the values do not determine the order.
  [[nodiscard]] std::string_view get_dct_order(std::uint32_t time) const;

 private:
  const TimemlDocument* document_;
  std::vector<Range> tokens_;
  std::vector<std::uint32_t> sentences_;
  /// The non-nested times that have tokens, in text order.
  std::vector<std::uint32_t> times_;
};

}  // namespace foldgrid
