#include <algorithm>
#include <array>
#include <format>

#include "feature/template.hpp"
#include "grid/init/proposal.hpp"

namespace foldgrid {
namespace {

void propose_word_types(const std::string& field, ProposedTask& proposal) {
  const auto format_lower_call = [&](std::string_view offsets) {
    return std::format("lower({}{})", field, offsets);
  };
  const std::string word = format_lower_call("");
  proposal.types = {
      {"word", {word}},
      {"suffix", {"suffix(" + word + ", 2)", "suffix(" + word + ", 3)"}},
      {"shape", {"shape(" + field + ")"}, "capitals, digits and symbols"},
      {"left", {format_lower_call("[-1]")}, "the token before"},
      {"right", {format_lower_call("[+1]")}},
      {"pairs",
       {format_lower_call("[-1]") + " & " + word, word + " & " + format_lower_call("[+1]")}},
      {"window", {format_lower_call("[-4..4]")}, "the set of words nearby"}};
}

/// Empty if the word field is the label, or if no field has a usual name for it.
std::string find_word_field(const Task& task) {
  for (const char* name : {"form", "word", "token", "surface"}) {
    const auto field = task.fields.resolve_name(name);
    if (field) return *field == task.label_field ? "" : *field;
  }
  return {};
}

}  // namespace

void propose_token_types(const Task& task, ProposedTask& proposal, Notices& notices) {
  const std::string word_field = find_word_field(task);
  if (!word_field.empty()) propose_word_types(word_field, proposal);

  // A treebank's other fields were annotated together with the label, and may leak it.
  const bool is_annotation = proposal.spec.format != "columns" && !word_field.empty();
  const bool is_only_field = task.fields.corpus.columns.size() <= 2;
  for (const auto& [name, column] : task.fields.corpus.columns) {
    if (name == task.label_field || name == word_field) continue;
    if (std::ranges::all_of(column, [](Symbol value) { return value == kEmpty; })) continue;
    const std::string field = quote_field(name);
    ProposedType type{name, {field + "[-1]", field, field + "[+1]"}};
    const Leak* const leak = proposal.find_leak(name);
    if (is_annotation) {
      type.comment = "an annotation, which may leak the label";
    } else if (name == proposal.spec.group) {
      type.comment = "the group";
    } else if (leak != nullptr && leak->kind != LeakKind::kPossibleSubject && !is_only_field) {
      type.comment = leak->reason;
      notices.warn(std::format("left out ({}): {}", leak->reason, quote_toml_string(name)));
    }
    type.is_excluded = !type.comment.empty();
    proposal.types.push_back(std::move(type));
  }
  if (proposal.spec.format == "senseval") {
    proposal.hints.emplace_back(R"(tokenizer = "mecab"  # for Japanese: adds lemma, pos and more)");
  } else if (!word_field.empty()) {
    proposal.hints.push_back(std::format(
        R"(where = {{ {} = ["that", "to"] }}  # to label only some tokens)", word_field));
  }
}

void propose_link_types(const Task& task, ProposedTask& proposal) {
  constexpr std::array<std::string_view, 10> kFieldSuffixes{
      ".form", ".xpos",      ".class",           ".tense",       ".aspect",
      ".type", ".dct_order", ".inflection_form", "dep.relation", "dep.shape"};
  for (const auto& [name, column] : task.fields.columns) {
    if (column.items.empty() || std::ranges::count(name, '.') != 1) continue;
    const auto is_name_suffix = [&](std::string_view suffix) { return name.ends_with(suffix); };
    if (std::ranges::any_of(kFieldSuffixes, is_name_suffix))
      proposal.types.push_back({name, {name}});
  }
  if (proposal.spec.parses.empty()) {
    proposal.hints.emplace_back(
        R"(parses = "parses/*.conllu"  # adds lemmas, tags and dep.* fields)");
  }
}

}  // namespace foldgrid
