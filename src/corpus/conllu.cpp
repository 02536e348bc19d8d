#include <algorithm>
#include <array>
#include <format>
#include <optional>
#include <utility>

#include "core/text.hpp"
#include "corpus/treebank.hpp"

namespace foldgrid {
namespace {

/// The value of the comment "# key = value"; empty for a bare "# key".
std::optional<std::string_view> parse_conllu_comment(std::string_view line, std::string_view key) {
  line = trim(line.substr(1));
  if (!line.starts_with(key)) return std::nullopt;
  line = trim(line.substr(key.size()));
  if (line.empty()) return line;
  if (!line.starts_with('=')) return std::nullopt;
  return trim(line.substr(1));
}

/// A fast path for one or two digits, which covers nearly every id and head.
std::optional<long> parse_token_number(std::string_view text) {
  if (text.empty() || text.size() > 2) return parse_integer(text);
  const unsigned first_digit = text.front() - '0';
  const unsigned last_digit = text.back() - '0';
  if (std::max(first_digit, last_digit) > 9) return parse_integer(text);
  return static_cast<long>((text.size() - 1) * 10 * first_digit + last_digit);
}

class ConlluReader {
 public:
  ConlluReader(const TextFile& file, Corpus& corpus, Notices& notices)
      : file_(&file),
        lines_(file),
        corpus_(&corpus),
        notices_(&notices),
        forms_(&corpus.get_column("form")) {
    for (std::size_t i = 0; i < kCopiedFields.size(); ++i)
      columns_[i] = &corpus.get_column(kCopiedFields[i].name);
  }

  void read() {
    if (corpus_->heads.empty()) reserve_tokens();
    while (lines_.read_next()) {
      const std::string_view line = trim(lines_.get_text());
      if (line.empty()) {
        end_sentence();
      } else if (line.starts_with('#')) {
        read_comment(line);
      } else {
        read_token(line);
      }
    }
    end_sentence();
    add_marked_documents(file_->name, markers_, *corpus_);
  }

 private:
  enum Field { kId, kForm, kLemma, kUpos, kXpos, kFeats, kHead, kDeprel, kDeps, kMisc };
  static constexpr std::size_t kFieldCount = kMisc + 1;
  struct CopiedField {
    Field field;
    std::string_view name;
  };
  /// The fields in which `_` means a missing value.
  static constexpr std::array<CopiedField, 5> kCopiedFields{
      {{kLemma, "lemma"}, {kUpos, "pos"}, {kXpos, "xpos"}, {kFeats, "feats"}, {kDeprel, "deprel"}}};

  /// Reserves an upper bound: unused pages are never touched, so they cost no memory.
  void reserve_tokens() {
    constexpr std::size_t kMinBytesPerToken = 20;
    const std::size_t max_token_count = file_->text.size() / kMinBytesPerToken;
    corpus_->heads.reserve(max_token_count);
    forms_->reserve(max_token_count);
    for (std::vector<Symbol>* column : columns_) column->reserve(max_token_count);
  }

  void read_comment(std::string_view line) {
    if (const auto id = parse_conllu_comment(line, "sent_id")) next_id_ = *id;
    auto document = parse_conllu_comment(line, "newdoc id");
    if (!document) document = parse_conllu_comment(line, "newdoc");
    if (!document) document = parse_conllu_comment(line, "newdoc_id");
    if (!document) return;
    const std::size_t next_sentence = corpus_->sentences.size() + (token_lines_.empty() ? 0 : 1);
    markers_.push_back({narrow<std::uint32_t>(next_sentence), std::string(*document)});
  }

  void read_token(std::string_view line) {
    split(line, '\t', cells_);
    if (cells_.size() != kFieldCount) {
      throw InputError(lines_.get_location(),
                       std::format("a CoNLL-U token has 10 fields between tabs, but this line has "
                                   "{}; for another layout use format = \"columns\"",
                                   cells_.size()));
    }
    if (line.contains(' ')) {
      for (std::string_view& cell : cells_) cell = trim(cell);
    }
    const auto id = parse_token_number(cells_[kId]);
    if (!id && skip_non_token(cells_[kId])) return;
    if (id == 1) end_sentence();
    if (id != narrow<long>(token_lines_.size() + 1)) {
      throw InputError(lines_.get_location(),
                       std::format("token id \"{}\" should be {}; ids count from 1 in each "
                                   "sentence, and a blank line ends the sentence",
                                   cells_[kId], token_lines_.size() + 1));
    }
    if (token_lines_.empty()) sentence_id_ = std::exchange(next_id_, {});
    token_lines_.push_back(lines_.get_number());

    forms_->push_back(corpus_->strings.intern(cells_[kForm]));
    for (std::size_t i = 0; i < kCopiedFields.size(); ++i) {
      const std::string_view value = cells_[kCopiedFields[i].field];
      columns_[i]->push_back(value == "_" ? kEmpty : corpus_->strings.intern(value));
    }
    corpus_->heads.push_back(read_head(cells_[kHead]));
    if (cells_[kMisc] != "_") read_misc();
  }

  bool skip_non_token(std::string_view id) {
    const std::size_t separator_index = id.find_first_of("-.");
    if (separator_index == std::string_view::npos ||
        !parse_integer(id.substr(0, separator_index)) ||
        !parse_integer(id.substr(separator_index + 1))) {
      return false;
    }
    notices_->count("CoNLL-U ranges and empty nodes skipped, as they are not tokens",
                    to_string(lines_.get_location()));
    return true;
  }

  /// Returns an index relative to the sentence, which `end_sentence` validates and makes absolute.
  [[nodiscard]] std::uint32_t read_head(std::string_view text) const {
    if (text == "_") return kNoIndex;
    const auto head = parse_token_number(text);
    if (!head || *head < 0 || *head >= kNoIndex) {
      throw InputError(lines_.get_location(),
                       std::format("head \"{}\" should be a token id, 0 or _", text));
    }
    return *head == 0 ? kNoIndex : narrow<std::uint32_t>(*head - 1);
  }

  /// Reads the attributes that the Japanese treebanks and GiNZA store in the MISC field.
  void read_misc() {
    split(cells_[kMisc], '|', attributes_);
    for (const std::string_view attribute : attributes_) {
      const std::size_t equals_index = attribute.find('=');
      if (equals_index == std::string_view::npos) continue;
      const std::string_view key = attribute.substr(0, equals_index);
      const std::string_view value = attribute.substr(equals_index + 1);
      const std::size_t comma_index = value.find(',');
      if (key == "Reading") set_field("reading", value);
      if (key == "UnidicInfo") set_field("reading", value.substr(0, comma_index));
      if (key == "BunsetuBILabel") set_field("bunsetsu", value);
      if (key == "Inf" && comma_index != std::string_view::npos) {
        set_field("inflection_type", value.substr(0, comma_index));
        set_field("inflection_form", value.substr(comma_index + 1));
      }
    }
  }

  void set_field(std::string_view name, std::string_view value) {
    corpus_->get_column(name).back() = corpus_->strings.intern(value);
  }

  void end_sentence() {
    if (token_lines_.empty()) return;
    const std::uint32_t end = corpus_->get_token_count();
    const std::uint32_t begin = end - narrow_size(token_lines_);
    const std::span heads = std::span(corpus_->heads).subspan(begin);
    check_tree(heads);
    for (std::uint32_t& head : heads) {
      if (head != kNoIndex) head += begin;
    }
    const auto bunsetsu_count = narrow_size(corpus_->bunsetsu);
    corpus_->sentences.push_back({.id = std::string(sentence_id_),
                                  .tokens = {begin, end},
                                  .bunsetsu = {bunsetsu_count, bunsetsu_count},
                                  .line = narrow<std::uint32_t>(token_lines_.front())});
    token_lines_.clear();
  }

  void check_tree(std::span<const std::uint32_t> heads) const {
    for (std::size_t token = 0; token < heads.size(); ++token) {
      if (heads[token] == kNoIndex || heads[token] < heads.size()) continue;
      throw InputError({file_->name, token_lines_[token]},
                       std::format("head {} is outside this sentence of {} tokens; correct it, "
                                   "or write _",
                                   heads[token] + 1, heads.size()));
    }
    if (const auto cycles = find_head_cycles(heads); !cycles.empty()) {
      throw InputError({file_->name, token_lines_[cycles.front()]},
                       "the heads from this token form a cycle; set the head of the root to 0");
    }
  }

  const TextFile* file_;
  LineReader lines_;
  Corpus* corpus_;
  Notices* notices_;
  std::vector<Symbol>* forms_;
  std::array<std::vector<Symbol>*, kCopiedFields.size()> columns_{};
  std::vector<DocumentMarker> markers_;
  std::string_view next_id_;
  std::string_view sentence_id_;
  /// The line of each token of the current sentence.
  std::vector<std::size_t> token_lines_;
  std::vector<std::string_view> cells_;
  std::vector<std::string_view> attributes_;
};

}  // namespace

void read_conllu(const TextFile& file, Corpus& corpus, Notices& notices) {
  ConlluReader(file, corpus, notices).read();
}

}  // namespace foldgrid
