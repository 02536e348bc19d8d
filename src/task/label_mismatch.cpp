#include "task/label_mismatch.hpp"

#include <absl/strings/str_replace.h>

#include <format>
#include <ranges>

#include "core/text.hpp"
#include "corpus/libsvm.hpp"
#include "task/toml_text.hpp"

namespace foldgrid {

std::string normalize_label(std::string_view label) {
  const std::string lowercase_label =
      to_lower(absl::StrReplaceAll(std::string(label), {{"\u00A0", " "}}));
  std::string_view text = trim(lowercase_label);
  if (text.size() > 2 && text.front() == text.back() && (text[0] == '"' || text[0] == '\'')) {
    text = text.substr(1, text.size() - 2);
  }
  if (text.size() > 1 && text.ends_with('.')) text.remove_suffix(1);
  return normalize_libsvm_label(text);
}

LabelMismatch find_label_mismatch(const std::map<std::string, std::size_t>& counts,
                                  const std::set<std::string>& known_labels) {
  std::multimap<std::string, std::string> unused_label_index;
  for (const std::string& label : known_labels) {
    if (!counts.contains(label)) unused_label_index.emplace(normalize_label(label), label);
  }
  LabelMismatch mismatch{known_labels};
  for (const auto& [label, count] : counts) {
    mismatch.total_count += count;
    if (known_labels.contains(label)) continue;
    mismatch.unknown_count += count;
    std::string& counterpart = mismatch.counterparts[label];
    const std::string normal_form = normalize_label(label);
    if (unused_label_index.count(normal_form) != 1) continue;
    counterpart = unused_label_index.find(normal_form)->second;
    mismatch.variant_count += count;
  }
  return mismatch;
}

LabelMismatch find_label_mismatch(const Instances& instances, std::size_t begin, std::size_t end) {
  std::vector<bool> is_known(instances.label_names.size());
  for (std::size_t i = 0; i < begin; ++i) is_known[to_index(instances.gold[i].front())] = true;
  std::set<std::string> known_labels;
  for (std::size_t label = 0; label < is_known.size(); ++label) {
    if (is_known[label]) known_labels.insert(instances.label_names[label]);
  }
  std::map<std::string, std::size_t> counts;
  for (std::size_t i = begin; i < end; ++i) {
    const LabelId label = std::ranges::max(
        instances.gold[i], {}, [&](LabelId gold) -> bool { return is_known[to_index(gold)]; });
    ++counts[instances.label_names[to_index(label)]];
  }
  return find_label_mismatch(counts, known_labels);
}

std::string format_label_map(const std::map<std::string, std::string>& label_map) {
  const auto entries =
      label_map | std::views::transform([](const auto& entry) {
        return quote_toml_string(entry.first) + " = " + quote_toml_string(entry.second);
      });
  return std::format("label_map = {{ {} }}", join_strings(entries, ", "));
}

std::string format_label_list(const std::set<std::string>& labels) {
  constexpr std::size_t kMaxListedCount = 10;
  return std::format("\"{}\"{}", join_strings(labels | std::views::take(kMaxListedCount), "\", \""),
                     labels.size() > kMaxListedCount ? ", ..." : "");
}

}  // namespace foldgrid
