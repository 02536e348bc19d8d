#include <algorithm>
#include <array>
#include <format>
#include <optional>
#include <ranges>

#include "corpus/senseval.hpp"
#include "corpus/token_field.hpp"
#include "corpus/tokenizer.hpp"
#include "corpus/xml.hpp"
#include "task/kinds.hpp"
#include "task/mark_alignment.hpp"
#include "task/senses/targets.hpp"

namespace foldgrid {
namespace {

/// The fields that a marked word of a pretokenized corpus takes from `parses`.
constexpr auto kParseFields = std::to_array<std::string_view>(
    {"verb", "obj", "deprel", "head.form", "head.lemma", "head.pos", "head.xpos"});

SensevalFile read_senseval_file(Source& source, const std::filesystem::path& path,
                                Notices& notices) {
  return read_senseval(
      decode_xml(path.string(), source.load_bytes(path), source.get_spec().encoding), notices);
}

/// The files, with the key's answers where they are needed.
std::vector<SensevalFile> read_files_with_answers(Source& source, Files paths, Role role,
                                                  Notices& notices) {
  std::vector<SensevalFile> files;
  for (const auto& path : paths) files.push_back(read_senseval_file(source, path, notices));
  const bool needs_key = !source.get_spec().key.empty() && role != Role::kNew;
  if (needs_key) apply_answer_key(source, files, role, notices);
  return files;
}

void require_any_answer(const Source& source, const SensevalFile& file) {
  auto targets = file.texts | std::views::transform(&SenseText::targets) | std::views::join;
  const auto has_answer = [](const SenseTarget& target) { return !target.senses.empty(); };
  if (targets.empty() || std::ranges::any_of(targets, has_answer)) return;
  throw InputError({file.texts.front().raw.file},
                   source.get_spec().key.empty()
                       ? "no instance has an <answer>; name the file of answers with `key`"
                       : "no instance has an <answer> or a line in the `key`; check that the key "
                         "is this file's, with lines that read: word, instance id, senses");
}

/// Appends a pretokenized `text` to `corpus`, and returns the tokens of each mark. `tag_symbols`
/// maps the file's symbols to those of `corpus`.
std::vector<Range> append_corpus_tokens(const SenseText& text, std::span<const Symbol> tag_symbols,
                                        Corpus& corpus) {
  const std::uint32_t first_token = corpus.get_token_count();
  corpus.heads.resize(first_token + text.words.size(), kNoIndex);
  std::vector<Symbol>& forms = corpus.get_column("form");
  for (const auto [i, word] : std::views::enumerate(text.words)) {
    forms[first_token + i] = corpus.strings.intern(word.slice(text.raw.text));
  }
  for (const auto& [name, tag] : {std::pair{"lemma", &TokenTags::lemma},
                                  {"pos", &TokenTags::pos},
                                  {"xpos", &TokenTags::pos},
                                  {"reading", &TokenTags::reading}}) {
    if (std::ranges::count(text.tags, kEmpty, tag) == std::ssize(text.tags)) continue;
    std::vector<Symbol>& column = corpus.get_column(name);
    for (std::size_t i = 0; i < text.tags.size(); ++i) {
      column[first_token + i] = tag_symbols[to_index(text.tags[i].*tag)];
    }
  }
  return append_document(text.raw, find_sentence_spans(text.raw), text.words, corpus).marked_tokens;
}

/// The parse of a pretokenized file. As in the paper, it supplements the corpus's tokens.
class AuxiliaryParse {
 public:
  AuxiliaryParse(MarkAligner& aligner, const SensevalFile& file) {
    for (const SenseText& text : file.texts) {
      marked_tokens_.push_back(aligner.analyse_document(text.raw, parse_).marked_tokens);
    }
    for (const std::string_view name : kParseFields) {
      values_.push_back(compute_token_field(parse_, name));
    }
  }

  /// Adds each field to the last instance, from the last marked token that has a value for it.
  void add_parse_fields(std::size_t text_index, std::size_t target_index, Fields& fields) const {
    const Range tokens = marked_tokens_[text_index][target_index];
    for (std::size_t i = 0; i < kParseFields.size(); ++i) {
      if (!values_[i]) continue;
      Symbol value = kEmpty;
      for (std::uint32_t token = tokens.begin; token < tokens.end; ++token) {
        if ((*values_[i])[token] != kEmpty) value = (*values_[i])[token];
      }
      fields.add_value(kParseFields[i], parse_.strings[value]);
    }
  }

 private:
  Corpus parse_;
  std::vector<std::vector<Range>> marked_tokens_;
  std::vector<std::optional<std::vector<Symbol>>> values_;
};

void add_sense_instance(const SenseText& text, const SenseTarget& target, Range tokens,
                        Fields& fields) {
  fields.add_instance(text.raw.file, target.line);
  fields.anchors.push_back(tokens);
  fields.add_value("id", target.id);
  fields.add_value("lexelt", target.lexelt);
  fields.add_value("label", kEmpty);
  for (const std::string& sense : target.senses) fields.add_value("label", sense);
  if (!text.article.empty() || fields.columns.contains("document")) {
    fields.add_value("document", text.article.empty() ? target.id : text.article);
  }
  if (!text.udc.empty()) fields.add_value("udc", text.udc);
}

void add_sense_instances(Source& source, MarkAligner& aligner, const SensevalFile& file, Role role,
                         Fields& fields) {
  const bool has_tokens =
      std::ranges::any_of(file.texts, [](const SenseText& text) { return !text.words.empty(); });
  std::optional<AuxiliaryParse> auxiliary_parse;
  if (!source.get_spec().parses.empty() && (has_tokens || fields.columns.contains("deprel"))) {
    auxiliary_parse.emplace(aligner, file);
  }
  std::vector<Symbol> tag_symbols;
  tag_symbols.reserve(file.strings.size());
  for (std::size_t i = 0; i < file.strings.size(); ++i) {
    tag_symbols.push_back(fields.corpus.strings.intern(file.strings[narrow<Symbol>(i)]));
  }

  for (const auto [text_index, text] : std::views::enumerate(file.texts)) {
    const std::vector<Range> marked_tokens =
        text.words.empty() ? aligner.analyse_document(text.raw, fields.corpus).marked_tokens
                           : append_corpus_tokens(text, tag_symbols, fields.corpus);
    for (const auto [i, target] : std::views::enumerate(text.targets)) {
      const bool lacks_answer = target.senses.empty() && role != Role::kNew;
      if (lacks_answer || marked_tokens[i].size() == 0) {
        source.get_notices().count(
            lacks_answer ? "instances skipped for having no sense"
                         : "instances skipped as their word has no token",
            std::format("{} ({})", to_string({text.raw.file, target.line}), target.id));
        continue;
      }
      add_sense_instance(text, target, marked_tokens[i], fields);
      if (auxiliary_parse) auxiliary_parse->add_parse_fields(text_index, i, fields);
    }
  }
}

void add_sense_hints(Fields& fields) {
  const std::string parses_hint =
      "a parser's output as `parses` (`foldgrid sentences` writes the parser's input)";
  for (const char* field :
       {"lemma", "pos", "xpos", "reading", "inflection_type", "inflection_form"}) {
    fields.hints[field] =
        "running text has only `form`: use that, set tokenizer = \"mecab\" for Japanese, or give " +
        parses_hint;
  }
  for (const char* field : {"verb", "obj", "deprel", "head."}) {
    fields.hints[field] = "it needs " + parses_hint;
  }
  fields.hints["udc"] = "it needs a udc attribute on each <article> or <instance>";
}

}  // namespace

void add_lexical_samples(Source& source, Files files, Role role, Fields& fields) {
  std::vector<SensevalFile> samples =
      read_files_with_answers(source, files, role, source.get_notices());
  if (std::ranges::contains(view_targets(samples), "", &SenseTarget::lexelt)) {
    // The notices of the test files are recorded when their role is read.
    Notices ignored_notices;
    const auto test_files = read_files_with_answers(
        source, source.find_files(source.get_spec().test, "test"), Role::kTest, ignored_notices);
    assign_target_lexelts(samples, test_files, source.get_notices());
  }
  MarkAligner aligner(source);
  for (SensevalFile& file : samples) {
    std::erase_if(file.texts, [](const SenseText& text) { return text.targets.empty(); });
    if (role != Role::kNew) require_any_answer(source, file);
    add_sense_instances(source, aligner, file, role, fields);
  }
  aligner.check_mark_coverage();
  add_sense_hints(fields);
}

std::vector<RawDocument> read_lexical_sample_texts(Source& source,
                                                   const std::filesystem::path& file) {
  return read_senseval_file(source, file, source.get_notices()).texts |
         std::views::transform(&SenseText::raw) | std::views::as_rvalue |
         std::ranges::to<std::vector>();
}

}  // namespace foldgrid
