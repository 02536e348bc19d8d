#include <algorithm>
#include <array>
#include <format>

#include "corpus/japanese.hpp"
#include "corpus/token_field.hpp"
#include "corpus/treebank.hpp"
#include "task/kinds.hpp"
#include "task/task_builder.hpp"

namespace foldgrid {
namespace {

/// A bunsetsu, read from the treebank or derived from a word-level parse.
struct Chunk {
  Range tokens;
  /// A token of the chunk that this one depends on, or kNoIndex.
  std::uint32_t head = kNoIndex;
};

bool is_opening_bracket(std::string_view form) {
  constexpr auto kBrackets = std::to_array<std::string_view>(
      {"「", "『", "（", "(", "【", "〈", "《", "“", "‘", "［", "["});
  return std::ranges::contains(kBrackets, form);
}

bool is_comma(std::string_view form) { return form == "、" || form == "，" || form == ","; }

/// Which word classes can extend the current chunk.
enum class ChunkState { kAcceptsAny, kAcceptsCompound, kAcceptsFunctionWords };

bool starts_chunk(WordClass word, ChunkState state) {
  switch (word) {
    case WordClass::kNoun:
    case WordClass::kPrefix:
    case WordClass::kAdjectivalNoun:
    case WordClass::kVerb:
      return state == ChunkState::kAcceptsFunctionWords;
    case WordClass::kAdjective:
    case WordClass::kOther:
      return state != ChunkState::kAcceptsAny;
    default:
      return false;
  }
}

ChunkState compute_next_state(WordClass word, std::string_view form, ChunkState state) {
  if (word == WordClass::kPrefix) return ChunkState::kAcceptsAny;
  // Universal tags mark 的 as a particle and dictionaries as a suffix, but 経済的発展 is one chunk.
  if (is_nominal(word) || word == WordClass::kAdjectivalNoun || form == "的") {
    return ChunkState::kAcceptsCompound;
  }
  return word == WordClass::kPunctuation && !is_comma(form) ? state
                                                            : ChunkState::kAcceptsFunctionWords;
}

/// The sentence's bunsetsu. If it has none, a chunk is a run of content words plus the following
/// function words, and its head is that of its last word whose head is outside the chunk.
std::vector<Chunk> extract_chunks(const Corpus& corpus, const Sentence& sentence,
                                  std::span<const WordClass> classes) {
  std::vector<Chunk> chunks;
  for (std::uint32_t i = sentence.bunsetsu.begin; i < sentence.bunsetsu.end; ++i) {
    const Range tokens = corpus.bunsetsu[i].tokens;
    chunks.push_back({tokens, corpus.heads[tokens.begin]});
  }
  if (!chunks.empty()) return chunks;

  ChunkState state = ChunkState::kAcceptsAny;
  for (std::uint32_t token = sentence.tokens.begin; token < sentence.tokens.end; ++token) {
    const std::string_view form = corpus.get_text("form", token);
    const bool is_chunk_opener =
        is_opening_bracket(form) && state == ChunkState::kAcceptsFunctionWords;
    if (chunks.empty() || is_chunk_opener || starts_chunk(classes[token], state)) {
      chunks.push_back({{token, token}});
    }
    ++chunks.back().tokens.end;
    state =
        is_chunk_opener ? ChunkState::kAcceptsAny : compute_next_state(classes[token], form, state);
  }
  for (Chunk& chunk : chunks) {
    for (std::uint32_t token = chunk.tokens.begin; token < chunk.tokens.end; ++token) {
      // Parsers attach punctuation inconsistently.
      if (classes[token] == WordClass::kPunctuation) continue;
      if (!chunk.tokens.contains(corpus.heads[token])) chunk.head = corpus.heads[token];
    }
  }
  return chunks;
}

/// Matches chunks against the three parts of "N1 の Adj N2". Each `match_` method returns the value
/// of its field, or an empty string if the chunk does not match.
class PhraseMatcher {
 public:
  explicit PhraseMatcher(const Corpus& corpus)
      : corpus_(&corpus), classes_(classify_tokens(corpus)) {}

  [[nodiscard]] std::span<const WordClass> get_classes() const { return classes_; }

  [[nodiscard]] std::string match_first_noun(Range chunk) const {
    if (chunk.size() < 2 || get_form(chunk.end - 1) != "の" || is_noun(chunk.end - 1)) return {};
    return is_noun(chunk.end - 2) ? std::string(get_lemma(chunk.end - 2)) : "";
  }

  [[nodiscard]] std::string match_adjective(Range chunk) const {
    const Range words = trim_punctuation(chunk);
    const std::uint32_t stem = skip_prefixes(words);
    // Of an イ-adjective's forms, only the base form ends in い.
    if (stem + 1 != words.end || classes_[stem] != WordClass::kAdjective ||
        !get_form(stem).ends_with("い")) {
      return {};
    }
    return join_forms(*corpus_, {words.begin, stem}).append(get_lemma(stem));
  }

  /// Returns the lemma in JUMAN's format (急激だ, 代表的だ) for every dictionary.
  [[nodiscard]] std::string match_adjectival_noun(Range chunk) const {
    constexpr std::string_view kNaSuffix = "な";
    Range words = trim_punctuation(chunk);
    if (words.size() == 0 || !get_form(words.end - 1).ends_with(kNaSuffix)) return {};
    std::string text = join_forms(*corpus_, words);
    text.replace(text.size() - kNaSuffix.size(), kNaSuffix.size(), "だ");

    if (get_form(words.end - 1) == kNaSuffix) --words.end;
    const Range stem{skip_prefixes(words), words.end};
    if (stem.size() == 0) return {};
    const bool is_single_stem = stem.size() == 1 && can_take_na(stem.begin);
    const bool has_teki_suffix = stem.size() > 1 && text.ends_with("的だ") &&
                                 find_compound_end({stem.begin, stem.end - 1}) == stem.end - 1;
    return is_single_stem || has_teki_suffix ? text : "";
  }

  [[nodiscard]] std::string match_second_noun(Range chunk) const {
    Range words = trim_punctuation(chunk);
    words.begin = skip_prefixes(words);
    if (words.size() == 0 || !is_noun(words.begin)) return {};
    std::uint32_t last_token = find_compound_end(words) - 1;
    while (!is_noun(last_token)) --last_token;
    return std::string(get_lemma(last_token));
  }

 private:
  [[nodiscard]] std::string_view get_form(std::uint32_t token) const {
    return corpus_->get_text("form", token);
  }

  [[nodiscard]] std::string_view get_lemma(std::uint32_t token) const {
    return corpus_->strings[get_lemma_or_form(*corpus_, token)];
  }

  [[nodiscard]] bool is_noun(std::uint32_t token) const {
    return can_be_noun(classes_[token], corpus_->get_text("xpos", token));
  }

  [[nodiscard]] bool can_take_na(std::uint32_t token) const {
    return classes_[token] == WordClass::kAdjective ||
           classes_[token] == WordClass::kAdjectivalNoun ||
           corpus_->get_text("xpos", token).ends_with("形状詞可能");
  }

  [[nodiscard]] Range trim_punctuation(Range words) const {
    while (words.size() > 0 && classes_[words.begin] == WordClass::kPunctuation) ++words.begin;
    while (words.size() > 0 && classes_[words.end - 1] == WordClass::kPunctuation) --words.end;
    return words;
  }

  [[nodiscard]] std::uint32_t skip_prefixes(Range words) const {
    while (words.size() > 0 && classes_[words.begin] == WordClass::kPrefix) ++words.begin;
    return words.begin;
  }

  /// The end of the compound at the start of `words`: consecutive nouns and their prefixes.
  [[nodiscard]] std::uint32_t find_compound_end(Range words) const {
    while (words.size() > 0 &&
           (is_noun(words.begin) || classes_[words.begin] == WordClass::kPrefix)) {
      ++words.begin;
    }
    return words.begin;
  }

  const Corpus* corpus_;
  std::vector<WordClass> classes_;
};

using ModifierMatcher = std::string (PhraseMatcher::*)(Range) const;

std::string get_sentence_id(const Corpus& corpus, std::size_t index) {
  const Sentence& sentence = corpus.sentences[index];
  if (!sentence.id.empty()) return sentence.id;
  const Document& document = corpus.documents[sentence.document];
  return std::format("{}-{}", document.id, index - document.sentences.begin + 1);
}

void add_attachment_phrases(Source& source, Files files, Role role, ModifierMatcher match_modifier,
                            Fields& fields) {
  Corpus corpus;
  for (const auto& file : files) source.read_tokens(file, corpus);
  // Each role has a separate corpus, whose generated ids would collide with those of `train`.
  for (Document& document : corpus.documents) {
    if (role == Role::kTrain || !has_generated_id(document)) continue;
    document.id = std::format("{}:{}", get_role_key(role), document.id);
  }
  const PhraseMatcher matcher(corpus);

  for (std::size_t sentence_index = 0; sentence_index < corpus.sentences.size(); ++sentence_index) {
    const Sentence& sentence = corpus.sentences[sentence_index];
    const std::vector<Chunk> chunks = extract_chunks(corpus, sentence, matcher.get_classes());
    for (std::size_t i = 0; i + 2 < chunks.size(); ++i) {
      if (!chunks[i + 2].tokens.contains(chunks[i + 1].head)) continue;
      const std::string first_noun = matcher.match_first_noun(chunks[i].tokens);
      if (first_noun.empty()) continue;
      const std::string adjective = (matcher.*match_modifier)(chunks[i + 1].tokens);
      const std::string second_noun = matcher.match_second_noun(chunks[i + 2].tokens);
      if (adjective.empty() || second_noun.empty()) continue;

      const Document& document = corpus.documents[sentence.document];
      if (chunks[i].head == kNoIndex) {
        source.get_notices().count("phrases skipped as their first noun has no head",
                                   to_string({document.file, sentence.line}));
        continue;
      }
      fields.add_instance(document.file, sentence.line);
      fields.add_value("id", std::format("{}:{}", get_sentence_id(corpus, sentence_index), i));
      fields.add_value("document", document.id);
      fields.add_value("n1", first_noun);
      fields.add_value("adj", adjective);
      fields.add_value("n2", second_noun);
      fields.add_value("label", chunks[i + 1].tokens.contains(chunks[i].head) ? "N1" : "N2");
    }
  }
}

}  // namespace

void add_adjective_phrases(Source& source, Files files, Role role, Fields& fields) {
  add_attachment_phrases(source, files, role, &PhraseMatcher::match_adjective, fields);
}

void add_adjectival_noun_phrases(Source& source, Files files, Role role, Fields& fields) {
  add_attachment_phrases(source, files, role, &PhraseMatcher::match_adjectival_noun, fields);
}

}  // namespace foldgrid
