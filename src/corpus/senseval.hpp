#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/notices.hpp"
#include "corpus/analyser.hpp"
#include "corpus/text_file.hpp"

namespace foldgrid {

/// A word to disambiguate.
struct SenseTarget {
  std::string id;
  /// Empty in an article, where the sense id identifies the word.
  std::string lexelt;
  /// Empty if the answers are in a key file.
  std::vector<std::string> senses;
  std::uint32_t line = 0;
};

/// The attributes of a `<wf>` or `<mor>` other than its sense, as symbols of the file's `strings`.
struct TokenTags {
  Symbol lemma = kEmpty;
  Symbol pos = kEmpty;
  Symbol reading = kEmpty;
};

/// The `<context>` of an `<instance>`, or an `<article>` of the Japanese dictionary task.
struct SenseText {
  RawDocument raw;
  /// One per mark of `raw`.
  std::vector<SenseTarget> targets;
  /// The byte range and the tags of each token; both empty if the text is not tokenised.
  std::vector<Range> words;
  std::vector<TokenTags> tags;
  std::string article;
  std::string udc;
};

struct SensevalFile {
  Vocabulary strings;
  std::vector<SenseText> texts;
};

/// Reads `<instance>` and `<article>` elements. Instances without a marked word are only counted.
SensevalFile read_senseval(TextFile file, Notices& notices);

/// Splits `answer` at "!!" and adds each new sense to `senses`. Removes the dictionary task's
/// suffixes * and ?, and skips the proper-name flag P.
void add_senses(std::string_view answer, std::vector<std::string>& senses);

/// The first main number of a UDC code, without auxiliaries: 796.357 of (091)796.357.077(520).
std::string_view parse_udc_main_number(std::string_view code);

}  // namespace foldgrid
