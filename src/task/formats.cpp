#include "task/formats.hpp"

#include <algorithm>

#include "core/suggest.hpp"
#include "core/text.hpp"
#include "corpus/treebank.hpp"

namespace foldgrid {
namespace {

std::span<const InputFormat> get_input_formats() {
  static const std::vector<std::string> treebank_kinds{"tokens", "adjective", "adjectival-noun"};
  static const std::vector<InputFormat> formats{
      {"table", {".csv", ".tsv", ".tab"}, {"rows"}, {"columns", "delimiter"}, read_table_rows},
      {"libsvm", {".libsvm", ".svm", ".svmlight"}, {"rows"}, {}, read_libsvm_rows},
      {"columns", {}, {"tokens"}, {"columns"}},
      {"conllu", {".conllu"}, treebank_kinds, {}, nullptr, read_conllu},
      {"knp", {".knp"}, treebank_kinds, {}, nullptr, read_knp},
      {"cabocha", {".cabocha"}, treebank_kinds, {}, nullptr, read_cabocha},
      {"senseval", {}, {"lexical-sample"}},
      {"timeml", {".tml"}, {"tlinks"}},
  };
  return formats;
}

std::span<const InstanceKind> get_instance_kinds() {
  static const std::vector<InstanceKind> kinds{
      {"rows", add_rows},
      {"tokens", add_tokens, {}, "", true},
      {"adjective", add_adjective_phrases},
      {"adjectival-noun", add_adjectival_noun_phrases},
      {"lexical-sample",
       add_lexical_samples,
       {"parses", "tokenizer", "key", "sensemap"},
       "lexelt",
       true},
      {"tlinks", add_temporal_links, {"parses", "tokenizer", "subtask", "agreement", "labels"}},
  };
  return kinds;
}

/// The row names of `table`; with a `key`, only of the rows that accept it.
template <class Row>
std::vector<std::string> list_row_names(std::span<const Row> table, std::string_view key = {}) {
  std::vector<std::string> names;
  for (const Row& row : table) {
    if (key.empty() || std::ranges::contains(row.keys, key)) names.push_back(row.name);
  }
  return names;
}

template <class Row>
const Row& find_row_by_name(std::span<const Row> table, const std::string& name,
                            std::string_view key, const TaskSpec& spec) {
  const auto entry = std::ranges::find(table, name, &Row::name);
  if (entry != table.end()) return *entry;
  reject_key(spec, key, "unknown {} \"{}\" ({})", key, name,
             suggest_name(name, list_row_names(table)));
}

void reject_inapplicable_keys(const TaskSpec& spec, const InputFormat& format,
                              const InstanceKind& kind) {
  const std::vector<std::pair<std::string_view, bool>> keys{
      {"columns", !spec.columns.empty()}, {"delimiter", !spec.delimiter.empty()},
      {"parses", !spec.parses.empty()},   {"tokenizer", !spec.tokenizer.empty()},
      {"key", !spec.key.empty()},         {"sensemap", !spec.sensemap.empty()},
      {"subtask", !spec.subtask.empty()}, {"agreement", !spec.agreement.empty()},
      {"labels", spec.label_count != 0}};
  for (const auto& [key, is_set] : keys) {
    if (!is_set || std::ranges::contains(format.keys, key) || std::ranges::contains(kind.keys, key))
      continue;
    auto names = list_row_names(get_input_formats(), key);
    const bool is_format_key = !names.empty();
    if (!is_format_key) names = list_row_names(get_instance_kinds(), key);
    reject_key(spec, key,
               R"(`{}` applies to {} = "{}", but this task reads {} from {} files; remove it)", key,
               is_format_key ? "format" : "instances", join_strings(names, "\" or \""), kind.name,
               format.name);
  }
}

}  // namespace

const InputFormat* find_format_by_extension(const std::filesystem::path& file) {
  const std::string extension = to_lower(file.extension().string());
  for (const InputFormat& format : get_input_formats()) {
    if (std::ranges::contains(format.extensions, extension)) return &format;
  }
  return nullptr;
}

const InputFormat& find_format(const TaskSpec& spec, const std::filesystem::path& file) {
  if (!spec.format.empty())
    return find_row_by_name(get_input_formats(), spec.format, "format", spec);
  if (const InputFormat* format = find_format_by_extension(file)) return *format;
  reject_key(spec, "train",
             "cannot infer the format of {} from its extension; set `format` to one of {}",
             file.string(), join_strings(list_row_names(get_input_formats()), ", "));
}

const InstanceKind& find_instance_kind(const TaskSpec& spec, const InputFormat& format) {
  const std::string& name = spec.instances.empty() ? format.kinds.front() : spec.instances;
  const InstanceKind& kind = find_row_by_name(get_instance_kinds(), name, "instances", spec);
  if (!std::ranges::contains(format.kinds, name)) {
    reject_key(spec, "instances",
               R"({} files do not support instances = "{}"; use "{}", or set `format`)",
               format.name, name, join_strings(format.kinds, "\" or \""));
  }
  reject_inapplicable_keys(spec, format, kind);
  return kind;
}

}  // namespace foldgrid
