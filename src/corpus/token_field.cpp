#include "corpus/token_field.hpp"

#include <algorithm>
#include <ranges>
#include <span>

#include "corpus/japanese.hpp"

namespace foldgrid {
namespace {

/// Computes the token fields `verb` and `obj` (table 2 of Yagi et al.) in one traversal of a word
/// or a bunsetsu parse. A value is a lemma, or the form where the token has no lemma.
class ArgumentFinder {
 public:
  explicit ArgumentFinder(const Corpus& corpus)
      : verbs(corpus.get_token_count()),
        objects(corpus.get_token_count()),
        corpus_(&corpus),
        classes_(classify_tokens(corpus)) {
    for (const Sentence& sentence : corpus.sentences) {
      if (sentence.bunsetsu.size() > 0) {
        link_bunsetsu(sentence.bunsetsu);
      } else {
        link_tokens(sentence.tokens);
      }
    }
  }

  /// For a noun, the verb that it, or the compound that it is part of, depends on. Otherwise empty.
  std::vector<Symbol> verbs;
  /// For a verb, the last noun of its object: the を argument, or `obj`. Otherwise empty.
  std::vector<Symbol> objects;

 private:
  [[nodiscard]] Symbol get_lemma(std::uint32_t token) const {
    return get_lemma_or_form(*corpus_, token);
  }

  [[nodiscard]] bool is_japanese_noun(std::uint32_t token) const {
    return can_be_noun(classes_[token], corpus_->get_text("xpos", token));
  }

  /// The tokens from the verb of a bunsetsu to its end; empty without a verb. In 勉強する the verb
  /// is 勉強, as in Universal Dependencies, and 読み方 has none.
  [[nodiscard]] Range find_predicate(Range tokens) const {
    for (std::uint32_t token = tokens.begin; token < tokens.end; ++token) {
      if (classes_[token] != WordClass::kVerb) continue;
      if (token + 1 < tokens.end && classes_[token + 1] == WordClass::kNominalSuffix) continue;
      const std::string_view verb = corpus_->strings[get_lemma(token)];
      const bool is_light_verb =
          verb == "する" || verb == "為る" || verb == "できる" || verb == "出来る";
      const bool is_after_noun = token > tokens.begin && is_japanese_noun(token - 1);
      return {is_light_verb && is_after_noun ? token - 1 : token, tokens.end};
    }
    return {tokens.end, tokens.end};
  }

  /// The last noun before the bunsetsu's を, or kNoIndex.
  [[nodiscard]] std::uint32_t find_accusative_noun(Range tokens) const {
    std::uint32_t noun = kNoIndex;
    for (std::uint32_t token = tokens.begin; token < tokens.end; ++token) {
      if (is_japanese_noun(token)) noun = token;
      if (classes_[token] == WordClass::kParticle && corpus_->get_text("form", token) == "を")
        return noun;
    }
    return kNoIndex;
  }

  void link_bunsetsu(Range sentence) {
    const auto units = std::span(corpus_->bunsetsu).subspan(sentence.begin, sentence.size());
    std::vector<Range> predicates;
    for (const Bunsetsu& bunsetsu : units) predicates.push_back(find_predicate(bunsetsu.tokens));

    for (std::size_t i = 0; i < units.size(); ++i) {
      if (units[i].head == kNoIndex) continue;
      const Range verb = predicates[units[i].head - sentence.begin];
      if (verb.size() == 0) continue;
      for (std::uint32_t token = units[i].tokens.begin; token < units[i].tokens.end; ++token) {
        if (is_japanese_noun(token) && token != predicates[i].begin)
          verbs[token] = get_lemma(verb.begin);
      }
      // With several objects, the last one, which is nearest to the verb, overwrites the others.
      const std::uint32_t object = find_accusative_noun(units[i].tokens);
      if (object != kNoIndex) objects[verb.begin] = get_lemma(object);
    }
    for (const Range verb : predicates) {
      for (std::uint32_t token = verb.begin + 1; token < verb.end; ++token) {
        if (classes_[token] == WordClass::kVerb) objects[token] = objects[verb.begin];
      }
    }
  }

  /// A parse without universal tags may have Penn Treebank tags.
  [[nodiscard]] bool has_penn_tag(std::uint32_t token, std::string_view prefix) const {
    return corpus_->get_symbol("pos", token) == kEmpty &&
           corpus_->get_text("xpos", token).starts_with(prefix);
  }

  /// The universal tag takes precedence, because it tags the 勉強 of 勉強する as a verb.
  [[nodiscard]] WordClass get_universal_class(std::uint32_t token) const {
    const std::string_view pos = corpus_->get_text("pos", token);
    return pos.empty() ? classes_[token] : classify_tag(pos);
  }

  [[nodiscard]] bool is_noun_word(std::uint32_t token) const {
    return is_nominal(get_universal_class(token)) || has_penn_tag(token, "NN") ||
           has_penn_tag(token, "PRP") || has_penn_tag(token, "CD");
  }

  [[nodiscard]] bool is_verb_word(std::uint32_t token) const {
    return get_universal_class(token) == WordClass::kVerb || has_penn_tag(token, "VB");
  }

  /// The dependency relation without its subtype.
  [[nodiscard]] std::string_view get_relation(std::uint32_t token) const {
    const std::string_view deprel = corpus_->get_text("deprel", token);
    return deprel.substr(0, deprel.find(':'));
  }

  [[nodiscard]] bool is_part_of_compound(std::uint32_t token) const {
    const std::string_view name = get_relation(token);
    return corpus_->heads[token] != kNoIndex && is_noun_word(corpus_->heads[token]) &&
           (name == "compound" || name == "flat" || name == "nn");
  }

  /// Per token of the sentence, the head word of its compound noun, or the token itself.
  [[nodiscard]] std::vector<std::uint32_t> find_compound_heads(Range sentence) const {
    std::vector<std::uint32_t> roots(sentence.size(), kNoIndex);
    std::vector<std::uint32_t> path;
    for (std::uint32_t start = sentence.begin; start < sentence.end; ++start) {
      std::uint32_t token = start;
      while (roots[token - sentence.begin] == kNoIndex && is_part_of_compound(token)) {
        path.push_back(token);
        token = corpus_->heads[token];
      }
      std::uint32_t& root = roots[token - sentence.begin];
      if (root == kNoIndex) root = token;
      for (const std::uint32_t path_token : path) roots[path_token - sentence.begin] = root;
      path.clear();
    }
    return roots;
  }

  void link_tokens(Range sentence) {
    const std::vector<std::uint32_t> roots = find_compound_heads(sentence);
    for (std::uint32_t token = sentence.begin; token < sentence.end; ++token) {
      const std::uint32_t root = roots[token - sentence.begin];
      const std::uint32_t verb = corpus_->heads[root];
      if (verb == kNoIndex || !is_noun_word(token) || !is_verb_word(verb)) continue;
      verbs[token] = get_lemma(verb);
      const std::string_view relation = get_relation(root);
      if (relation == "obj" || relation == "dobj") objects[verb] = get_lemma(token);
    }
  }

  const Corpus* corpus_;
  std::vector<WordClass> classes_;
};

constexpr std::string_view kHeadPrefix = "head.";

/// `head.head.pos` is {2, "pos"}.
struct HeadChain {
  std::size_t depth = 0;
  std::string_view field;
};

HeadChain split_head_chain(std::string_view name) {
  HeadChain chain{.field = name};
  for (; chain.field.starts_with(kHeadPrefix); ++chain.depth) {
    chain.field.remove_prefix(kHeadPrefix.size());
  }
  return chain;
}

bool is_argument_field(std::string_view field) { return field == "verb" || field == "obj"; }

}  // namespace

Symbol get_lemma_or_form(const Corpus& corpus, std::uint32_t token) {
  const Symbol lemma = corpus.get_symbol("lemma", token);
  return lemma == kEmpty ? corpus.get_symbol("form", token) : lemma;
}

std::string join_forms(const Corpus& corpus, Range tokens) {
  std::string text;
  for (auto token = tokens.begin; token < tokens.end; ++token)
    text += corpus.get_text("form", token);
  return text;
}

bool has_dependencies(const Corpus& corpus) {
  return std::ranges::any_of(corpus.heads, [](std::uint32_t head) { return head != kNoIndex; });
}

bool has_token_field(const Corpus& corpus, std::string_view name) {
  if (corpus.columns.contains(name)) return true;
  const std::string_view field = split_head_chain(name).field;
  return (corpus.columns.contains(field) || is_argument_field(field)) && has_dependencies(corpus);
}

std::optional<std::vector<Symbol>> compute_token_field(const Corpus& corpus,
                                                       std::string_view name) {
  if (!has_token_field(corpus, name)) return std::nullopt;
  const HeadChain chain =
      corpus.columns.contains(name) ? HeadChain{.field = name} : split_head_chain(name);

  std::vector<Symbol> values;
  if (const auto column = corpus.columns.find(chain.field); column != corpus.columns.end()) {
    values = column->second;
  } else {
    values = chain.field == "verb" ? ArgumentFinder(corpus).verbs : ArgumentFinder(corpus).objects;
  }
  values.resize(corpus.get_token_count());

  for (std::size_t step = 0; step < chain.depth; ++step) {
    std::vector<Symbol> head_values(values.size());
    for (std::size_t token = 0; token < values.size(); ++token) {
      if (corpus.heads[token] != kNoIndex) head_values[token] = values[corpus.heads[token]];
    }
    values = std::move(head_values);
  }
  return values;
}

std::vector<std::string> list_token_fields(const Corpus& corpus) {
  auto names = corpus.columns | std::views::keys | std::ranges::to<std::vector>();
  if (!has_dependencies(corpus)) return names;
  names.insert(names.end(), {"verb", "obj"});
  for (const auto& [name, _] : corpus.columns) names.push_back(std::string(kHeadPrefix) + name);
  return names;
}

std::vector<std::string> list_token_field_sources(std::string_view name) {
  const std::string field(split_head_chain(name).field);
  if (!is_argument_field(field)) return {field};
  return {field, "form", "lemma", "pos", "xpos", "deprel"};
}

}  // namespace foldgrid
