#include "corpus/bunsetsu_builder.hpp"

#include <algorithm>
#include <filesystem>
#include <format>

#include "core/text.hpp"

namespace foldgrid {

std::optional<BunsetsuLink> parse_bunsetsu_link(std::string_view text) {
  const std::size_t end = std::min(text.find_first_not_of("-0123456789"), text.size());
  const auto head = parse_integer(text.substr(0, end));
  if (!head || end == text.size() || text[end] < 'A' || text[end] > 'Z') return {};
  return BunsetsuLink{*head, text.substr(end)};
}

BunsetsuBuilder::BunsetsuBuilder(const LineReader& lines, Corpus& corpus, Notices& notices)
    : lines_(&lines),
      corpus_(&corpus),
      notices_(&notices),
      appender_(corpus),
      file_(lines.get_location().file),
      stem_(std::filesystem::path(file_).stem()),
      first_document_(corpus.documents.size()),
      first_sentence_(corpus.sentences.size()) {}

void BunsetsuBuilder::add_bunsetsu(const BunsetsuLink& link, std::uint32_t content) {
  const std::uint32_t next_token = corpus_->get_token_count();
  pending_bunsetsu_.push_back({link, {next_token, next_token}, content, lines_->get_number()});
}

void BunsetsuBuilder::add_token(const Morpheme& morpheme) {
  if (pending_bunsetsu_.empty()) {
    throw InputError(lines_->get_location(),
                     "a token occurs before any bunsetsu line (\"* ...\"); give the output of "
                     "`knp -tab` or `cabocha -f1`");
  }
  appender_.append(morpheme);
  ++pending_bunsetsu_.back().tokens.end;
}

std::vector<std::uint32_t> BunsetsuBuilder::validate_heads() const {
  std::vector<std::uint32_t> heads;
  for (const PendingBunsetsu& bunsetsu : pending_bunsetsu_) {
    if (bunsetsu.tokens.size() == 0) {
      throw InputError({file_, bunsetsu.line}, "this bunsetsu has no tokens; remove it");
    }
    const long head = bunsetsu.link.head;
    const bool is_in_range = head >= 0 && head < std::ssize(pending_bunsetsu_);
    if (!is_in_range && head != -1) {
      notices_->count("bunsetsu heads removed, as they are not in the sentence",
                      to_string({file_, bunsetsu.line}));
    }
    heads.push_back(is_in_range ? narrow<std::uint32_t>(head) : kNoIndex);
  }
  for (const std::uint32_t last_index : find_head_cycles(heads)) {
    notices_->count("bunsetsu heads removed, as they form a cycle",
                    to_string({file_, pending_bunsetsu_[last_index].line}));
    heads[last_index] = kNoIndex;
  }
  return heads;
}

std::uint32_t BunsetsuBuilder::find_content_token(const PendingBunsetsu& bunsetsu) const {
  const auto has_content = [this](std::uint32_t token) {
    const WordClass word_class = classify_tag(corpus_->get_text("xpos", token));
    return word_class != WordClass::kParticle && word_class != WordClass::kAuxiliary &&
           word_class != WordClass::kPunctuation && word_class != WordClass::kAdjectivalSuffix;
  };
  const Range tokens = bunsetsu.tokens;
  // Converted treebanks keep offsets that point at particles and commas.
  if (bunsetsu.content < tokens.size() && has_content(tokens.begin + bunsetsu.content)) {
    return tokens.begin + bunsetsu.content;
  }
  std::uint32_t token = tokens.end - 1;
  while (token > tokens.begin && !has_content(token)) --token;
  return token;
}

void BunsetsuBuilder::extend_document() {
  std::vector<Document>& documents = corpus_->documents;
  const auto sentence = narrow_size(corpus_->sentences);
  if (documents.size() == first_document_ || documents.back().id != document_id_) {
    std::string id = document_id_;
    if (id.empty()) id = std::format("{}:{}", stem_, sentence - first_sentence_ + 1);
    documents.push_back({std::move(id), file_, {sentence, sentence}});
  }
  ++documents.back().sentences.end;
}

void BunsetsuBuilder::end_sentence(std::string_view id) {
  if (pending_bunsetsu_.empty()) return;
  const std::vector<std::uint32_t> heads = validate_heads();
  const auto first_index = narrow_size(corpus_->bunsetsu);
  for (std::size_t i = 0; i < pending_bunsetsu_.size(); ++i) {
    corpus_->bunsetsu.push_back({pending_bunsetsu_[i].tokens,
                                 find_content_token(pending_bunsetsu_[i]),
                                 heads[i] == kNoIndex ? kNoIndex : first_index + heads[i],
                                 corpus_->strings.intern(pending_bunsetsu_[i].link.relation)});
  }

  std::vector<Symbol>& relations = corpus_->get_column("deprel");
  for (const Bunsetsu& bunsetsu : std::span(corpus_->bunsetsu).subspan(first_index)) {
    for (std::uint32_t token = bunsetsu.tokens.begin; token < bunsetsu.tokens.end; ++token) {
      relations[token] = bunsetsu.relation;
      if (bunsetsu.head != kNoIndex)
        corpus_->heads[token] = corpus_->bunsetsu[bunsetsu.head].content;
    }
  }

  extend_document();
  corpus_->sentences.push_back(
      {.id = std::string(id),
       .document = narrow_size(corpus_->documents) - 1,
       .tokens = {pending_bunsetsu_.front().tokens.begin, pending_bunsetsu_.back().tokens.end},
       .bunsetsu = {first_index, narrow_size(corpus_->bunsetsu)},
       .line = narrow<std::uint32_t>(pending_bunsetsu_.front().line)});
  pending_bunsetsu_.clear();
}

void BunsetsuBuilder::end_file() const {
  if (pending_bunsetsu_.empty()) return;
  throw InputError(
      {file_, pending_bunsetsu_.front().line},
      "the file ends before this sentence's EOS; add it, unless the file is truncated");
}

}  // namespace foldgrid
