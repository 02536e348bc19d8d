#include "corpus/tokenizer.hpp"

#include <absl/strings/ascii.h>
#include <unicode/brkiter.h>
#include <unicode/uchar.h>
#include <unicode/utext.h>

#include <algorithm>

#include "core/icu_status.hpp"
#include "core/text.hpp"

namespace foldgrid {
namespace {

/// Segments UTF-8 text with one type of ICU break iterator.
class IcuSegmenter {
 public:
  using Factory = icu::BreakIterator* (*)(const icu::Locale&, UErrorCode&);

  IcuSegmenter(Factory factory, const char* locale) {
    UErrorCode status = U_ZERO_ERROR;
    iterator_.reset(factory(icu::Locale(locale), status));
    throw_on_icu_failure(status);
  }

  /// The segments of `text`, except those that contain only whitespace.
  std::vector<Range> find_segments(std::string_view text) {
    UErrorCode status = U_ZERO_ERROR;
    const icu::LocalUTextPointer view(utext_openUTF8(nullptr, text.data(), text.size(), &status));
    iterator_->setText(view.getAlias(), status);
    throw_on_icu_failure(status);
    std::vector<Range> segments;
    std::uint32_t begin = 0;
    iterator_->first();
    for (auto end = iterator_->next(); end != icu::BreakIterator::DONE; end = iterator_->next()) {
      const Range segment{begin, narrow<std::uint32_t>(end)};
      if (!is_whitespace(view.getAlias(), segment)) segments.push_back(segment);
      begin = segment.end;
    }
    return segments;
  }

 private:
  static bool is_whitespace(UText* text, Range segment) {
    for (utext_setNativeIndex(text, segment.begin); utext_getNativeIndex(text) < segment.end;) {
      if (u_isUWhiteSpace(utext_next32(text)) == 0) return false;
    }
    return true;
  }

  std::unique_ptr<icu::BreakIterator> iterator_;
};

std::vector<Range> find_word_segments(std::string_view text) {
  thread_local IcuSegmenter segmenter(icu::BreakIterator::createWordInstance, "root");
  return segmenter.find_segments(text);
}

std::vector<Range> split_icu_words(std::string_view text, std::span<const std::uint32_t> boundaries,
                                   Corpus& corpus) {
  std::vector<Range> words;
  std::vector<Symbol>& forms = corpus.get_column("form");
  std::uint32_t begin = 0;
  for (std::size_t i = 0; i <= boundaries.size(); ++i) {
    const std::uint32_t end = i < boundaries.size() ? boundaries[i] : narrow_size(text);
    for (const Range segment : find_word_segments(text.substr(begin, end - begin))) {
      words.push_back({begin + segment.begin, begin + segment.end});
      forms.push_back(corpus.strings.intern(words.back().slice(text)));
      corpus.heads.push_back(kNoIndex);
    }
    begin = end;
  }
  return words;
}

class TokenizingAnalyser : public Analyser {
 public:
  explicit TokenizingAnalyser(Tokenizer tokenizer) : split_words_(make_word_splitter(tokenizer)) {}

  AnalysedDocument analyse(const RawDocument& raw, Corpus& corpus, Notices& /*notices*/) override {
    const std::vector<Range> sentences = find_sentence_spans(raw);
    std::vector<Range> words;
    for (const Range sentence : sentences) {
      const std::vector<std::uint32_t> boundaries = find_mark_boundaries(sentence, raw.marks);
      for (const Range word : split_words_(sentence.slice(raw.text), boundaries, corpus)) {
        words.push_back({sentence.begin + word.begin, sentence.begin + word.end});
      }
    }
    return append_document(raw, sentences, words, corpus);
  }

 private:
  WordSplitter split_words_;
};

}  // namespace

std::size_t count_words(std::string_view text) {
  if (std::ranges::all_of(text, absl::ascii_isascii)) {
    return std::ranges::any_of(text, absl::ascii_isalpha) ? split_on_whitespace(text).size() : 0;
  }
  std::size_t word_count = 0;
  bool has_letter = false;
  for (const Range segment : find_word_segments(text)) {
    const UChar32 first_character = icu::UnicodeString::fromUTF8(segment.slice(text)).char32At(0);
    word_count += u_isalnum(first_character) != 0 ? 1 : 0;
    has_letter = has_letter || u_isalpha(first_character) != 0;
  }
  return has_letter ? word_count : 0;
}

std::vector<std::uint32_t> find_sentence_starts(std::string_view text) {
  // The ss keyword suppresses sentence breaks after abbreviations such as "Mr.".
  thread_local IcuSegmenter segmenter(icu::BreakIterator::createSentenceInstance, "en@ss=standard");
  std::vector<std::uint32_t> starts{0};
  const std::vector<Range> sentences = segmenter.find_segments(text);
  for (std::size_t i = 1; i < sentences.size(); ++i) starts.push_back(sentences[i].begin);
  return starts;
}

Range find_overlapping_spans(std::span<const Range> spans, Range bytes) {
  const auto first_span =
      std::ranges::partition_point(spans, [bytes](Range span) { return span.end <= bytes.begin; });
  const auto end_span = std::partition_point(
      first_span, spans.end(), [bytes](Range span) { return span.begin < bytes.end; });
  return {narrow<std::uint32_t>(first_span - spans.begin()),
          narrow<std::uint32_t>(end_span - spans.begin())};
}

std::vector<std::uint32_t> find_mark_boundaries(Range sentence, std::span<const Range> marks) {
  std::vector<std::uint32_t> boundaries;
  const Range overlap = find_overlapping_spans(marks, sentence);
  for (const Range mark : marks.subspan(overlap.begin, overlap.size())) {
    for (const std::uint32_t boundary : {mark.begin, mark.end}) {
      if (boundary <= sentence.begin || boundary >= sentence.end) continue;
      boundaries.push_back(boundary - sentence.begin);
    }
  }
  boundaries.erase(std::unique(boundaries.begin(), boundaries.end()), boundaries.end());
  return boundaries;
}

std::vector<Range> find_sentence_spans(const RawDocument& raw) {
  std::vector<std::uint32_t> starts = raw.sentence_starts;
  if (starts.empty()) {
    starts = find_sentence_starts(raw.text);
    std::erase_if(starts, [&raw](std::uint32_t start) {
      return find_overlapping_spans(raw.marks, {start, start}).size() > 0;
    });
  }
  starts.front() = 0;
  starts.push_back(narrow_size(raw.text));
  std::vector<Range> spans;
  for (std::size_t i = 1; i < starts.size(); ++i) spans.push_back({starts[i - 1], starts[i]});
  return spans;
}

AnalysedDocument append_document(const RawDocument& raw, std::span<const Range> sentences,
                                 std::span<const Range> words, Corpus& corpus) {
  AnalysedDocument result{.document = narrow_size(corpus.documents)};
  const auto first_sentence = narrow_size(corpus.sentences);
  const std::uint32_t first_token = corpus.get_token_count() - narrow_size(words);
  Range tokens{first_token, first_token};
  for (const Range sentence : sentences) {
    tokens = {tokens.end, first_token + find_overlapping_spans(words, sentence).end};
    if (tokens.size() == 0) continue;
    corpus.sentences.push_back({.document = result.document, .tokens = tokens, .line = raw.line});
  }
  corpus.documents.push_back({raw.id, raw.file, {first_sentence, narrow_size(corpus.sentences)}});

  for (const Range mark : raw.marks) {
    const Range overlap = find_overlapping_spans(words, mark);
    result.marked_tokens.push_back({first_token + overlap.begin, first_token + overlap.end});
    const auto next_sentence = std::ranges::upper_bound(sentences, mark.begin, {}, &Range::begin);
    result.mark_sentences.push_back(narrow<std::uint32_t>(next_sentence - sentences.begin() - 1));
  }
  return result;
}

WordSplitter make_word_splitter(Tokenizer tokenizer) {
  return tokenizer == Tokenizer::kMecab ? make_mecab_splitter() : split_icu_words;
}

std::unique_ptr<Analyser> make_tokenizer(Tokenizer tokenizer) {
  return std::make_unique<TokenizingAnalyser>(tokenizer);
}

}  // namespace foldgrid
