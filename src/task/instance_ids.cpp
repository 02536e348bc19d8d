#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <format>

#include "task/task_builder.hpp"

namespace foldgrid {
namespace {

/// Writes PREFIX:NUMBER into `id` without a temporary allocation; there may be millions of ids.
void write_numbered_id(std::string& id, std::string_view prefix, std::uint32_t number) {
  const std::string digits = std::to_string(number);
  id.resize(prefix.size() + 1 + digits.size(), ':');
  prefix.copy(id.data(), prefix.size());
  std::copy_n(digits.data(), digits.size(), &id[prefix.size() + 1]);
}

/// SENTENCE:N for the Nth token of a sentence that has an id; otherwise empty.
std::vector<std::string> make_token_ids(const Fields& fields) {
  std::vector<std::string> ids(fields.size());
  auto sentence = fields.corpus.sentences.begin();
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const std::uint32_t token = fields.anchors[i].begin;
    while (!sentence->tokens.contains(token)) ++sentence;
    if (sentence->id.empty()) continue;
    write_numbered_id(ids[i], sentence->id, token - sentence->tokens.begin + 1);
  }
  return ids;
}

bool has_distinct_sentence_ids(const Corpus& corpus) {
  absl::flat_hash_set<std::string_view> seen_ids;
  return std::ranges::all_of(corpus.sentences, [&](const Sentence& sentence) {
    return !sentence.id.empty() && seen_ids.insert(sentence.id).second;
  });
}

bool has_unique_nonempty_values(std::span<const Symbol> symbols, const Vocabulary& strings) {
  std::vector<bool> is_seen(strings.size());
  is_seen[to_index(kEmpty)] = true;
  return collect_unseen_values(symbols, is_seen).size() == symbols.size();
}

std::vector<std::string> read_id_field(const TaskBuilder& builder,
                                       std::span<const Symbol> id_values) {
  std::vector<std::string> ids;
  ids.reserve(builder.fields.size());
  for (const Symbol id : id_values) {
    const bool is_optional =
        builder.is_new_data || builder.ordinals[ids.size()].role == Role::kExtraTrain;
    if (id == kEmpty && !builder.spec->id.empty() && !is_optional) {
      throw InputError(builder.fields.get_location(ids.size()),
                       std::format("\"{}\" is empty here, but the task's `id` names it; fill it "
                                   "in, or write id = \"\" to number the instances",
                                   builder.keys.id));
    }
    ids.emplace_back(builder.get_text(id));
  }
  return ids;
}

struct DuplicateId {
  std::size_t first_index = 0;
  std::size_t index = 0;
};

std::vector<DuplicateId> find_duplicate_ids(std::span<const std::string> ids) {
  const auto hash_id = [&](std::uint32_t i) { return absl::Hash<std::string>()(ids[i]); };
  const auto has_equal_ids = [&](std::uint32_t a, std::uint32_t b) { return ids[a] == ids[b]; };
  absl::flat_hash_set<std::uint32_t, decltype(hash_id), decltype(has_equal_ids)> seen_ids(
      ids.size(), hash_id, has_equal_ids);
  std::vector<DuplicateId> duplicates;
  for (std::uint32_t i = 0; i < ids.size(); ++i) {
    const auto [entry, is_new] = seen_ids.insert(i);
    if (!is_new) duplicates.push_back({*entry, i});
  }
  return duplicates;
}

/// Files are often each numbered from 1. Tested instances keep their ids, because imported
/// predictions refer to them.
void add_role_prefixes(std::vector<std::string>& ids, const TaskBuilder& builder) {
  const bool has_test = builder.ordinals.back().role == Role::kTest;
  for (std::size_t i = 0; i < ids.size(); ++i) {
    const Role role = builder.ordinals[i].role;
    if (role == (has_test ? Role::kTest : Role::kTrain)) continue;
    ids[i] = std::format("{}:{}", get_role_key(role), ids[i]);
  }
}

void make_ids_unique(std::vector<std::string>& ids, const TaskBuilder& builder) {
  auto duplicates = find_duplicate_ids(ids);
  const auto get_key = [&](std::size_t i) { return get_role_key(builder.ordinals[i].role); };
  const auto cross_role_pair = std::ranges::find_if(duplicates, [&](const DuplicateId& duplicate) {
    return get_key(duplicate.first_index) != get_key(duplicate.index);
  });
  if (cross_role_pair != duplicates.end()) {
    builder.notices->warn(std::format(
        "id \"{}\" is in both `{}` and `{}`; make sure that these are different instances (those "
        "that are only trained on get their key as a prefix)",
        ids[cross_role_pair->first_index], get_key(cross_role_pair->first_index),
        get_key(cross_role_pair->index)));
    add_role_prefixes(ids, builder);
    duplicates = find_duplicate_ids(ids);
  }
  if (!duplicates.empty() && !builder.spec->id.empty() && !builder.is_new_data) {
    throw InputError(builder.fields.get_location(duplicates[0].index),
                     std::format("id \"{}\" is also at {}; make the ids unique, or write "
                                 "id = \"\" to number the instances",
                                 ids[duplicates[0].index],
                                 builder.fields.format_location(duplicates[0].first_index)));
  }
  for (; !duplicates.empty(); duplicates = find_duplicate_ids(ids)) {
    absl::flat_hash_map<std::size_t, std::size_t> duplicate_counts;
    for (const auto [first_index, index] : duplicates) {
      builder.notices->count("repeated ids, given the suffixes #2, #3 ...", ids[index]);
      ids[index] += std::format("#{}", ++duplicate_counts[first_index] + 1);
    }
  }
}

}  // namespace

std::vector<std::string> make_instance_ids(const TaskBuilder& builder) {
  std::vector<std::string> ids;
  bool may_have_duplicates = false;
  if (!builder.keys.id.empty()) {
    const std::vector<Symbol> id_values = builder.get_first_values(builder.keys.id);
    ids = read_id_field(builder, id_values);
    may_have_duplicates = !has_unique_nonempty_values(id_values, builder.fields.corpus.strings);
  } else if (builder.kind->name == "tokens" && !builder.spec->locations.keys.contains("id")) {
    ids = make_token_ids(builder.fields);
    may_have_duplicates = !has_distinct_sentence_ids(builder.fields.corpus) &&
                          !std::ranges::all_of(ids, &std::string::empty);
  }
  ids.resize(builder.fields.size());
  for (std::size_t i = 0; i < ids.size(); ++i) {
    if (!ids[i].empty()) continue;
    write_numbered_id(ids[i], get_role_key(builder.ordinals[i].role), builder.ordinals[i].number);
  }
  if (may_have_duplicates) make_ids_unique(ids, builder);
  return ids;
}

}  // namespace foldgrid
