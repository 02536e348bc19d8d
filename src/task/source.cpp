#include "task/source.hpp"

#include <algorithm>

#include "core/suggest.hpp"
#include "corpus/treebank.hpp"
#include "task/formats.hpp"

namespace foldgrid {
namespace {

Tokenizer parse_tokenizer(const TaskSpec& spec) {
  if (spec.tokenizer.empty() || spec.tokenizer == "icu") return Tokenizer::kIcu;
  if (spec.tokenizer == "mecab") return Tokenizer::kMecab;
  const std::vector<std::string> valid_names{"icu", "mecab"};
  reject_key(spec, "tokenizer", "unknown tokenizer \"{}\" ({})", spec.tokenizer,
             suggest_name(spec.tokenizer, valid_names));
}

}  // namespace

std::vector<std::filesystem::path> Source::find_files(std::span<const std::string> patterns,
                                                      std::string_view key) const {
  std::vector<std::filesystem::path> paths;
  for (const std::string& pattern : patterns) {
    paths.append_range(expand_glob(pattern, spec_->locations.get(key)));
  }
  std::ranges::sort(paths, {}, &std::filesystem::path::native);

  std::set<std::filesystem::path> seen_paths;
  std::erase_if(paths,
                [&](const auto& file) { return !seen_paths.insert(resolve_path(file)).second; });
  return paths;
}

std::string Source::get_format_name(const std::filesystem::path& file) const {
  return find_format(*spec_, file).name;
}

std::string Source::load_bytes(const std::filesystem::path& file) {
  std::string content = read_bytes(file);
  if (loaded_paths_.insert(file.string()).second) {
    inputs_.push_back({file.string(), hash_bytes(std::as_bytes(std::span(content)))});
  }
  return content;
}

TextFile Source::load_text(const std::filesystem::path& file) {
  return decode_text(file.string(), load_bytes(file), spec_->encoding);
}

void Source::read_tokens(const std::filesystem::path& file, Corpus& corpus, Role role) {
  if (const TreebankReader read_treebank = find_format(*spec_, file).read_treebank) {
    read_treebank(load_text(file), corpus, *notices_);
    return;
  }
  if (spec_->columns.empty()) {
    reject_key(*spec_, "format",
               R"(this format needs the names of its fields, as in columns = ["form", "pos"])");
  }
  const auto label = match_name(spec_->get_label_or_default(), spec_->columns);
  read_columns(load_text(file), spec_->columns, role == Role::kNew ? label.value_or("") : "",
               corpus);
}

Analyser& Source::get_analyser() {
  if (analyser_) return *analyser_;
  const Tokenizer tokenizer = parse_tokenizer(*spec_);
  if (spec_->parses.empty()) return *(analyser_ = make_tokenizer(tokenizer));

  Corpus parses;
  for (const std::filesystem::path& file : find_files(spec_->parses, "parses")) {
    const InputFormat* format = find_format_by_extension(file);
    if (format == nullptr || format->read_treebank == nullptr) {
      reject_key(*spec_, "parses",
                 "cannot infer the format of {} from its extension; `parses` must end in .conllu, "
                 ".cabocha or .knp",
                 file.string());
    }
    // `encoding` applies to the corpus only. Parsers read and write UTF-8.
    format->read_treebank(decode_text(file.string(), load_bytes(file), {}), parses, *notices_);
  }
  return *(analyser_ = make_parse_overlay(std::move(parses)));
}

}  // namespace foldgrid
