#include <algorithm>
#include <format>
#include <ranges>

#include "core/text.hpp"
#include "corpus/table.hpp"
#include "corpus/table_layout.hpp"
#include "grid/init/proposal.hpp"
#include "task/formats.hpp"

namespace foldgrid {
namespace {

bool is_libsvm_text(const TextFile& file) try {
  LineReader lines(file);
  for (LibsvmRow row; read_libsvm_row(lines, row);) {
    if (!row.values.empty()) return true;
  }
  return false;
} catch (const InputError&) {
  return false;
}

bool has_header_with_label(const TextFile& file, const std::string& label) try {
  Vocabulary strings;
  Notices ignored_notices;
  const Table table = read_table(file, {.label = label}, strings, ignored_notices);
  return match_name(label, table.names).has_value();
} catch (const InputError&) {
  return false;
}

/// The fields of the first line that is neither empty nor a comment.
std::vector<std::string_view> split_first_token_line(const TextFile& file) {
  for (LineReader lines(file); lines.read_next();) {
    const std::string_view line = trim(lines.get_text());
    if (line.empty() || line.starts_with("-DOCSTART-") || line.starts_with("# ")) continue;
    return line.contains('\t') ? split(line, '\t') : split_on_whitespace(line);
  }
  return {};
}

/// Only `init` uses this heuristic, as it writes the result to the grid, where it can be checked.
std::string detect_format_from_content(const std::filesystem::path& path, const TaskSpec& spec) {
  std::string bytes = read_bytes(path);
  if (bytes.contains("<TLINK")) return "timeml";
  if (bytes.contains("<lexelt") || bytes.contains("<mor ")) return "senseval";

  const TextFile file = decode_text(path.string(), std::move(bytes), spec.encoding);
  if (is_libsvm_text(file)) return "libsvm";
  if (file.text.starts_with("# S-ID:")) return "knp";
  if (file.text.contains("\nEOS\n")) return "cabocha";
  constexpr std::size_t kConlluFieldCount = 10;
  const std::vector<std::string_view> fields = split_first_token_line(file);
  const bool has_sentences = trim(file.text).contains("\n\n");
  if (!has_sentences || fields.size() < 2 || !spec.delimiter.empty()) return "table";
  if (fields.size() == kConlluFieldCount && (fields[0] == "1" || fields[0].starts_with("1-")))
    return "conllu";
  return has_header_with_label(file, spec.get_label_or_default()) ? "table" : "columns";
}

/// CRF++ puts the word first and the label last.
std::vector<std::string> make_default_token_columns(const TextFile& file,
                                                    const std::string& label) {
  std::vector<std::string> names{"form"};
  const std::size_t field_count = split_first_token_line(file).size();
  for (std::size_t i = 2; i < field_count; ++i) names.push_back(std::format("column_{}", i));
  names.push_back(std::ranges::contains(names, label) ? "label" : label);
  return names;
}

}  // namespace

void reject_headerless_table(const TaskSpec& spec) {
  if (spec.format != "table" || !spec.columns.empty() || !spec.delimiter.empty()) return;
  const std::filesystem::path path = expand_glob(spec.train.front(), {}).front();
  constexpr std::size_t kMaxCandidateColumns = 100;
  Vocabulary strings;
  Notices ignored_notices;
  const std::string label = spec.get_label_or_default();
  const Table table =
      read_table(read_text_file(path, spec.encoding), {.label = label}, strings, ignored_notices);
  if (match_name(label, table.names)) return;
  const auto is_label_value = [&](const std::string& name) {
    return classify_first_row(table, name, strings) == FirstRowKind::kData;
  };
  if (!std::ranges::any_of(table.names | std::views::take(kMaxCandidateColumns), is_label_value) &&
      !is_label_value(table.names.back())) {
    return;
  }
  throw InputError(
      {path.string()},
      std::format("there is no column \"{}\", and the file seems to have no header, as "
                  "its first row looks like data; name its {} columns with --columns, "
                  "and the one to predict with --label",
                  label, table.names.size()));
}

void infer_input_options(TaskSpec& spec) {
  const std::filesystem::path first_file = expand_glob(spec.train.front(), {}).front();
  if (spec.format.empty()) {
    const InputFormat* extension_format = find_format_by_extension(first_file);
    spec.format = extension_format != nullptr ? extension_format->name
                                              : detect_format_from_content(first_file, spec);
  }
  const InputFormat& format = find_format(spec, first_file);
  if (spec.instances.empty() && format.kinds.front() == "tokens") spec.instances = "tokens";
  if (format.name == "columns" && spec.columns.empty()) {
    spec.columns = make_default_token_columns(read_text_file(first_file, spec.encoding),
                                              spec.get_label_or_default());
  }
  if (spec.label.empty() && spec.instances == "tokens") {
    spec.label = format.name == "columns" ? spec.columns.back() : "pos";
  }
}

}  // namespace foldgrid
