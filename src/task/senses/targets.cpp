#include "task/senses/targets.hpp"

#include <algorithm>
#include <format>
#include <map>

#include "core/text.hpp"
#include "corpus/tokenizer.hpp"

namespace foldgrid {
namespace {

struct KeyEntry {
  std::string lexelt;
  std::vector<std::string> senses;
  Location location;
  bool is_used = false;
};

/// By instance id.
using AnswerKey = std::map<std::string, std::vector<KeyEntry>>;

/// "art" of "art.n" or "art-n".
std::string_view strip_pos_suffix(std::string_view lexelt) {
  const std::size_t size = lexelt.size();
  const bool has_pos_suffix = size > 2 && (lexelt[size - 2] == '.' || lexelt[size - 2] == '-');
  return has_pos_suffix ? lexelt.substr(0, size - 2) : lexelt;
}

bool is_same_lexelt(std::string_view a, std::string_view b) {
  return a == b || a == strip_pos_suffix(b) || strip_pos_suffix(a) == b;
}

void add_key_line(const LineReader& lines, AnswerKey& key) {
  std::vector<std::string_view> tokens = split_on_whitespace(lines.get_text());
  // Senseval's scorer treats "!!" as the start of a comment.
  tokens.erase(std::ranges::find_if(tokens, [](auto token) { return token.starts_with("!!"); }),
               tokens.end());
  if (tokens.empty()) return;
  if (tokens.size() < 3) {
    throw InputError(lines.get_location(),
                     "expected a word, an instance id and one or more senses, separated by spaces; "
                     "complete or remove it");
  }
  KeyEntry entry{.lexelt = std::string(tokens[0]), .location = lines.get_location()};
  for (const std::string_view sense : std::span(tokens).subspan(2)) add_senses(sense, entry.senses);

  std::vector<KeyEntry>& entries = key[std::string(tokens[1])];
  const auto existing_entry = std::ranges::find(entries, entry.lexelt, &KeyEntry::lexelt);
  if (existing_entry == entries.end()) {
    entries.push_back(std::move(entry));
  } else if (existing_entry->senses != entry.senses) {
    throw InputError(lines.get_location(),
                     std::format("instance {} has other answers at {}; put them all on one line",
                                 tokens[1], to_string(existing_entry->location)));
  }
}

using NameMap = std::map<std::string, std::string>;

/// Empty if no sense has one.
std::string_view get_word_number(const SenseTarget& target) {
  for (const std::string_view sense : target.senses) {
    if (!sense.starts_with("UNASSIGNABLE")) return sense.substr(0, sense.find('-'));
  }
  return {};
}

std::string_view get_target_lemma(const SensevalFile& file, const SenseText& text,
                                  std::size_t target_index) {
  const Range words = find_overlapping_spans(text.words, text.raw.marks[target_index]);
  return file.strings[text.tags[words.begin].lemma];
}

/// Per name that `get_name` returns, the most frequent word number; ties go to the smallest.
template <class GetName>
NameMap find_modal_word_numbers(std::span<const SensevalFile> files, GetName get_name) {
  std::map<std::string_view, std::map<std::string_view, std::size_t>> counts;
  for (const SensevalFile& file : files) {
    for (const SenseText& text : file.texts) {
      for (std::size_t i = 0; i < text.targets.size(); ++i) {
        const std::string_view name = get_name(file, text, i);
        const std::string_view number = get_word_number(text.targets[i]);
        if (!name.empty() && !number.empty()) ++counts[name][number];
      }
    }
  }
  NameMap modes;
  for (const auto& [name, numbers] : counts) {
    const auto get_count = [](const auto& entry) { return entry.second; };
    modes.emplace(name, std::ranges::max_element(numbers, {}, get_count)->first);
  }
  return modes;
}

void remove_targets_without_lexelt(SenseText& text) {
  std::vector<Range> marks;
  for (std::size_t i = 0; i < text.targets.size(); ++i) {
    if (!text.targets[i].lexelt.empty()) marks.push_back(text.raw.marks[i]);
  }
  text.raw.marks = std::move(marks);
  std::erase_if(text.targets, [](const SenseTarget& target) { return target.lexelt.empty(); });
}

}  // namespace

void apply_answer_key(Source& source, std::span<SensevalFile> files, Role role, Notices& notices) {
  AnswerKey key;
  for (const auto& path : source.find_files(source.get_spec().key, "key")) {
    const TextFile file = source.load_text(path);
    for (LineReader lines(file); lines.read_next();) add_key_line(lines, key);
  }
  for (SenseTarget& target : view_targets(files)) {
    if (role != Role::kTest && !target.senses.empty()) continue;
    for (KeyEntry& entry : key[target.id]) {
      if (!is_same_lexelt(entry.lexelt, target.lexelt)) continue;
      entry.is_used = true;
      target.senses = entry.senses;
      break;
    }
  }
  if (role != Role::kTest) return;
  for (const auto& [id, entries] : key) {
    for (const KeyEntry& entry : entries) {
      if (entry.is_used) continue;
      notices.count("answers in the key without an instance",
                    std::format("{} ({})", to_string(entry.location), id));
    }
  }
}

void assign_target_lexelts(std::span<SensevalFile> files, std::span<const SensevalFile> test_files,
                           Notices& notices) {
  NameMap number_by_lemma = find_modal_word_numbers(
      files, [](const SensevalFile& file, const SenseText& text, std::size_t i) {
        return text.targets[i].lexelt.empty() ? get_target_lemma(file, text, i) : "";
      });
  const NameMap number_by_lexelt = find_modal_word_numbers(
      test_files, [](const SensevalFile&, const SenseText& text, std::size_t i) {
        return std::string_view(text.targets[i].lexelt);
      });
  NameMap lexelt_by_number;
  for (const auto& [lexelt, number] : number_by_lexelt) lexelt_by_number.emplace(number, lexelt);

  for (SensevalFile& file : files) {
    for (SenseText& text : file.texts) {
      for (const auto [i, target] : std::views::enumerate(text.targets)) {
        if (!target.lexelt.empty()) continue;
        std::string number(get_word_number(target));
        if (number.empty()) number = number_by_lemma[std::string(get_target_lemma(file, text, i))];
        target.lexelt = lexelt_by_number.empty() ? number : lexelt_by_number[number];
        if (!target.lexelt.empty()) continue;
        notices.count(number.empty() ? "UNASSIGNABLE words skipped as they never have a sense"
                                     : "sense-tagged words skipped as the test set lacks them",
                      to_string({text.raw.file, target.line}));
      }
      remove_targets_without_lexelt(text);
    }
  }
}

}  // namespace foldgrid
