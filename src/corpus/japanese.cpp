#include "corpus/japanese.hpp"

#include <unicode/utf8.h>

#include <optional>

namespace foldgrid {
namespace {

struct WordClassRule {
  std::string_view xpos_prefix;
  WordClass word_class;
};

/// The first matching rule applies.
constexpr auto kWordClassRules = std::to_array<WordClassRule>({
    {"助詞", WordClass::kParticle},
    {"名詞-形容動詞語幹", WordClass::kAdjectivalNoun},
    {"名詞-接尾-形容動詞語幹", WordClass::kAdjectivalSuffix},
    {"名詞-接尾-助動詞語幹", WordClass::kAuxiliary},
    {"名詞-非自立-助動詞語幹", WordClass::kAuxiliary},
    {"名詞-特殊-助動詞語幹", WordClass::kAuxiliary},
    {"名詞-接尾", WordClass::kNominalSuffix},
    {"名詞", WordClass::kNoun},
    {"代名詞", WordClass::kNoun},
    {"指示詞-名詞形態指示詞", WordClass::kNoun},
    {"動詞-接尾", WordClass::kAuxiliary},
    {"動詞-非自立可能", WordClass::kVerb},
    {"動詞-非自立", WordClass::kAuxiliary},
    {"動詞", WordClass::kVerb},
    {"形容詞-接尾", WordClass::kAdjectivalSuffix},
    {"形容詞", WordClass::kAdjective},
    {"形状詞-助動詞語幹", WordClass::kAuxiliary},
    {"形状詞", WordClass::kAdjectivalNoun},
    {"接尾辞-名詞", WordClass::kNominalSuffix},
    {"接尾辞-形", WordClass::kAdjectivalSuffix},
    {"接尾辞-動詞", WordClass::kAuxiliary},
    {"接頭", WordClass::kPrefix},
    {"助動詞", WordClass::kAuxiliary},
    {"判定詞", WordClass::kAuxiliary},
    {"特殊", WordClass::kPunctuation},
    {"補助記号", WordClass::kPunctuation},
    {"記号", WordClass::kPunctuation},
    {"空白", WordClass::kPunctuation},
    {"NOUN", WordClass::kNoun},
    {"PROPN", WordClass::kNoun},
    {"PRON", WordClass::kNoun},
    {"NUM", WordClass::kNoun},
    {"VERB", WordClass::kVerb},
    {"ADJ", WordClass::kAdjective},
    {"AUX", WordClass::kAuxiliary},
    {"ADP", WordClass::kParticle},
    {"PART", WordClass::kParticle},
    {"SCONJ", WordClass::kParticle},
    {"PUNCT", WordClass::kPunctuation},
    {"SYM", WordClass::kPunctuation},
});

constexpr auto kMorphemeColumns = std::to_array<std::string_view>(
    {"form", "lemma", "pos", "xpos", "reading", "inflection_type", "inflection_form"});

/// The features of one token. `count` includes those beyond `values`, which no dictionary needs.
struct MecabFeatures {
  std::array<std::string_view, 21> values;
  std::size_t count = 0;
};

/// A value is quoted if it contains a comma. An unclosed quote is a literal character.
MecabFeatures split_mecab_features(std::string_view remainder) {
  MecabFeatures features;
  for (bool has_next_value = true; has_next_value; ++features.count) {
    std::size_t end = remainder.find(',');
    std::string_view value = remainder.substr(0, end);
    if (value.starts_with('"')) {
      const std::size_t quote_index = remainder.find('"', 1);
      if (quote_index != std::string_view::npos &&
          (quote_index + 1 == remainder.size() || remainder[quote_index + 1] == ',')) {
        value = remainder.substr(1, quote_index - 1);
        end = remainder.find(',', quote_index);
      }
    }
    if (features.count < features.values.size()) features.values[features.count] = value;
    has_next_value = end != std::string_view::npos;
    if (has_next_value) remainder.remove_prefix(end + 1);
  }
  return features;
}

std::string_view clear_placeholder(std::string_view value) { return value == "*" ? "" : value; }

/// UniDic's kana field if this release has one, else its pronunciation field.
std::string_view get_unidic_reading(const MecabFeatures& features) {
  const std::string_view kana = clear_placeholder(features.values[features.count >= 29 ? 20 : 17]);
  return kana.empty() ? features.values[9] : kana;
}

}  // namespace

WordClass classify_tag(std::string_view xpos) {
  for (const auto& [prefix, word_class] : kWordClassRules) {
    if (xpos.starts_with(prefix)) return word_class;
  }
  return WordClass::kOther;
}

std::vector<WordClass> classify_tokens(const Corpus& corpus) {
  std::vector<WordClass> classes;
  std::vector<std::optional<WordClass>> tag_classes(corpus.strings.size());
  for (std::uint32_t token = 0; token < corpus.get_token_count(); ++token) {
    Symbol tag = corpus.get_symbol("xpos", token);
    const std::string_view xpos = corpus.strings[tag];
    if (xpos.empty() || U8_IS_SINGLE(xpos.front())) tag = corpus.get_symbol("pos", token);
    std::optional<WordClass>& cached_class = tag_classes[to_index(tag)];
    if (!cached_class) cached_class = classify_tag(corpus.strings[tag]);
    classes.push_back(*cached_class);
  }
  return classes;
}

Morpheme parse_mecab_features(std::string_view form, std::string_view features) {
  constexpr std::size_t kJumanFeatureCount = 7;
  constexpr std::size_t kMinUnidicFeatureCount = 13;
  const MecabFeatures feature_list = split_mecab_features(features);
  const auto& values = feature_list.values;
  // IPADIC's unknown words also have 7 features, but "*" at the index of JUMAN's lemma.
  if (feature_list.count == kJumanFeatureCount && values[4] != "*" && !values[5].ends_with("形")) {
    return {form, {values[0], values[1]}, values[2], values[3], values[4], values[5]};
  }
  const std::array categories{values[0], values[1], values[2], values[3]};
  Morpheme morpheme{form, categories, values[4], values[5], values[6], values[7]};
  if (feature_list.count >= kMinUnidicFeatureCount) {
    morpheme.lemma = values[7];
    morpheme.reading = get_unidic_reading(feature_list);
  }
  return morpheme;
}

MorphemeAppender::MorphemeAppender(Corpus& corpus) : corpus_(&corpus) {
  for (const std::string_view name : kMorphemeColumns) columns_.push_back(&corpus.get_column(name));
}

void MorphemeAppender::append(const Morpheme& morpheme) {
  xpos_.clear();
  for (const std::string_view category : morpheme.categories) {
    if (clear_placeholder(category).empty()) continue;
    if (!xpos_.empty()) xpos_ += '-';
    xpos_ += category;
  }
  const std::array<std::string_view, kMorphemeColumns.size()> values = {
      morpheme.form,
      clear_placeholder(morpheme.lemma).empty() ? morpheme.form : morpheme.lemma,
      clear_placeholder(morpheme.categories[0]),
      xpos_,
      clear_placeholder(morpheme.reading),
      clear_placeholder(morpheme.inflection_type),
      clear_placeholder(morpheme.inflection_form)};
  for (std::size_t i = 0; i < values.size(); ++i) {
    columns_[i]->push_back(values[i].empty() ? kEmpty : corpus_->strings.intern(values[i]));
  }
  corpus_->heads.push_back(kNoIndex);
}

}  // namespace foldgrid
