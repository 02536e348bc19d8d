#include <absl/container/flat_hash_map.h>
#include <absl/container/flat_hash_set.h>

#include <algorithm>
#include <format>
#include <utility>

#include "task/retain_rows.hpp"
#include "task/task_builder.hpp"

namespace foldgrid {
namespace {

void retain_matches(TaskBuilder& builder, const std::string& field,
                    std::span<const std::string> requested_values) {
  const Vocabulary& strings = builder.fields.corpus.strings;
  std::vector<bool> is_requested(strings.size());
  for (const std::string& value : requested_values) {
    if (const auto symbol = strings.find(value)) is_requested[to_index(*symbol)] = true;
  }
  const RaggedArray<Symbol> values = builder.fields.get_values(field);
  std::vector<bool> is_present(strings.size());
  std::vector<std::uint32_t> retained_rows;
  for (std::uint32_t i = 0; i < values.size(); ++i) {
    bool is_match = false;
    for (const Symbol value : values[i].empty() ? std::span(&kEmpty, 1) : values[i]) {
      is_present[to_index(value)] = true;
      is_match |= is_requested[to_index(value)];
    }
    if (is_match) retained_rows.push_back(i);
  }
  if (retained_rows.empty()) {
    reject_key(
        *builder.spec, "where",
        "`where` selects no instance by \"{}\"; values are compared exactly, including letter case",
        field);
  }
  for (const std::string& value : requested_values) {
    const auto symbol = strings.find(value);
    if (builder.is_new_data || (symbol && is_present[to_index(*symbol)])) continue;
    builder.notices->count("values in `where` that no instance has",
                           std::format("{} = {}", field, value));
  }
  builder.retain_instances(retained_rows);
}

absl::flat_hash_map<Symbol, Symbol> intern_label_map(TaskBuilder& builder,
                                                     const RaggedArray<Symbol>& labels) {
  const auto intern_label = [&](const std::string& label) {
    return builder.fields.corpus.strings.intern(
        builder.fields.sparse_rows.empty() ? label : normalize_libsvm_label(label));
  };
  absl::flat_hash_map<Symbol, Symbol> label_map;
  if (builder.spec->label_map.empty()) return label_map;
  const absl::flat_hash_set<Symbol> present_labels(labels.items.begin(), labels.items.end());
  for (const auto& [source_name, target_name] : builder.spec->label_map) {
    const Symbol source_label = intern_label(source_name);
    label_map[source_label] = intern_label(target_name);
    if (!builder.is_new_data && !present_labels.contains(source_label)) {
      builder.notices->count("labels in `label_map` that no instance has", source_name);
    }
  }
  return label_map;
}

/// Per sentence, a digest of its tokens' fields and heads.
std::vector<Digest> hash_sentences(const Corpus& corpus, const KeyFields& keys) {
  std::vector<const std::vector<Symbol>*> columns;
  for (const auto& [name, column] : corpus.columns) {
    if (!keys.is_metadata(name)) columns.push_back(&column);
  }
  std::vector<Digest> digests;
  std::vector<std::uint32_t> content;
  for (const Sentence& sentence : corpus.sentences) {
    content.clear();
    for (std::uint32_t token = sentence.tokens.begin; token < sentence.tokens.end; ++token) {
      const std::uint32_t head = corpus.heads[token];
      content.push_back(head == kNoIndex ? head : head - sentence.tokens.begin);
      for (const std::vector<Symbol>* column : columns) {
        content.push_back(token < column->size() ? std::to_underlying((*column)[token]) : 0);
      }
    }
    digests.push_back(Hasher().add(content).get_digest());
  }
  return digests;
}

/// Per instance, a digest of its content, excluding its id, group and fold.
std::vector<Digest> hash_instances(const TaskBuilder& builder, const RaggedArray<Symbol>& labels) {
  const Fields& fields = builder.fields;
  const KeyFields& keys = builder.keys;
  std::vector columns{&labels};
  for (const auto& [name, column] : fields.columns) {
    const bool is_excluded = name == keys.label || keys.is_metadata(name) ||
                             (builder.kind->name != "rows" && (name == "id" || name == "document"));
    if (!is_excluded || name == keys.split_by) columns.push_back(&column);
  }
  std::vector<Digest> sentence_digests;
  if (builder.kind->includes_sentence) sentence_digests = hash_sentences(fields.corpus, keys);

  std::vector<Digest> digests(labels.size());
  std::vector<Symbol> content;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    content.clear();
    for (const RaggedArray<Symbol>* column : columns) {
      content.append_range((*column)[i]);
      content.push_back(kEmpty);
    }
    Hasher hasher;
    hasher.add(content);
    if (!fields.sparse_rows.empty()) hasher.add(hash_bytes(std::as_bytes(fields.sparse_rows[i])));
    if (!sentence_digests.empty() && fields.anchors[i].size() > 0) {
      const Range anchor = fields.anchors[i];
      const std::uint32_t sentence = fields.corpus.find_sentence(anchor.begin);
      hasher.add(sentence_digests[sentence]).add(anchor.size());
      hasher.add(anchor.begin - fields.corpus.sentences[sentence].tokens.begin);
    }
    digests[i] = hasher.get_digest();
  }
  return digests;
}

}  // namespace

void apply_where(TaskBuilder& builder) {
  for (const auto& [name, requested_values] : builder.spec->where) {
    // New data may lack the labels that `where` filters the training data by.
    if (builder.is_new_data && match_name(name, std::vector{builder.spec->get_label_or_default()}))
      continue;
    retain_matches(builder, builder.require_field(name, "where"), requested_values);
  }
}

RaggedArray<Symbol> resolve_labels(TaskBuilder& builder) {
  RaggedArray<Symbol> labels;
  if (builder.keys.label.empty()) {
    labels.offsets.resize(builder.fields.size() + 1);
    return labels;
  }
  RaggedArray<Symbol> raw_labels = builder.fields.get_values(builder.keys.label);
  const bool is_fully_labelled =
      std::ranges::adjacent_find(raw_labels.offsets) == raw_labels.offsets.end();
  if (is_fully_labelled && builder.spec->label_map.empty()) return raw_labels;
  const auto label_map = intern_label_map(builder, raw_labels);
  std::vector<std::uint32_t> retained_rows;
  for (std::uint32_t i = 0; i < raw_labels.size(); ++i) {
    for (Symbol label : raw_labels[i]) {
      if (label_map.contains(label)) label = label_map.at(label);
      const auto row = std::span(labels.items).subspan(labels.offsets.back());
      if (label != kEmpty && !std::ranges::contains(row, label)) labels.items.push_back(label);
    }
    if (builder.is_new_data || labels.items.size() > labels.offsets.back()) {
      labels.end_row();
      retained_rows.push_back(i);
    } else {
      builder.count_notice("instances skipped for having no label", i);
    }
  }
  builder.retain_instances(retained_rows);
  return labels;
}

void drop_duplicates(TaskBuilder& builder, RaggedArray<Symbol>& labels) {
  const std::vector<Digest> digests = hash_instances(builder, labels);
  absl::flat_hash_set<std::pair<std::uint64_t, std::uint64_t>> seen_digests;
  std::vector<std::uint32_t> retained_rows;
  for (std::uint32_t i = 0; i < labels.size(); ++i) {
    if (builder.ordinals[i].role == Role::kTest ||
        seen_digests.emplace(digests[i].high, digests[i].low).second) {
      retained_rows.push_back(i);
    } else {
      builder.count_notice("duplicates dropped", i);
    }
  }
  builder.retain_instances(retained_rows);
  retain_rows(labels, retained_rows);
}

}  // namespace foldgrid
