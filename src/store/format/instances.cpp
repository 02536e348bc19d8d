#include <absl/strings/str_cat.h>

#include <algorithm>
#include <format>
#include <utility>

#include "core/checksum.hpp"
#include "store/format/format.hpp"
#include "store/hdf5/table.hpp"

namespace foldgrid::results_format {
namespace {

using ExtraGoldRows = std::vector<std::pair<std::uint32_t, LabelId>>;

template <class Id>
auto make_optional_id_column(const std::vector<Id>& ids) {
  return
      [&ids](std::size_t i) { return ids.empty() ? -1 : narrow<std::int64_t>(to_index(ids[i])); };
}

template <class Id>
void read_optional_id(h5::TableRow& row, std::size_t id_count, std::vector<Id>& ids) {
  if (id_count == 0) {
    row.read_number<std::int32_t>();
  } else {
    ids.push_back(row.read_index<Id>(id_count));
  }
}

void write_extra_gold(const h5::Handle& group, const RaggedArray<LabelId>& gold) {
  ExtraGoldRows rows;
  for (std::uint32_t i = 0; i < gold.size(); ++i) {
    for (const LabelId label : gold[i].subspan(1)) rows.emplace_back(i, label);
  }
  h5::TableWriter(rows.size())
      .add_integers("instance", [&](std::size_t i) { return rows[i].first; })
      .add_integers("label", [&](std::size_t i) { return to_index(rows[i].second); })
      .write(group, "other_gold");
}

void write_scorings(const h5::Handle& group, std::span<const Scoring> scorings) {
  std::vector<std::string> names;
  std::vector<std::pair<std::size_t, Credit>> rows;
  for (const Scoring& scoring : scorings) {
    for (const Credit& credit : scoring.credits) rows.emplace_back(names.size(), credit);
    names.push_back(scoring.name);
  }
  h5::write_texts(group, "scorings", names);
  h5::TableWriter(rows.size())
      .add_integers("scoring", [&](std::size_t i) { return rows[i].first; })
      .add_integers("gold", [&](std::size_t i) { return to_index(rows[i].second.gold); })
      .add_integers("predicted", [&](std::size_t i) { return to_index(rows[i].second.predicted); })
      .add_doubles("credit", [&](std::size_t i) { return rows[i].second.value; })
      .write(group, "credits");
}

std::vector<Scoring> read_scorings(const h5::Handle& group, std::size_t label_count) {
  std::vector<Scoring> scorings;
  for (std::string& name : h5::read_texts(group, "scorings")) scorings.push_back({std::move(name)});
  const auto columns = {"scoring", "gold", "predicted", "credit"};
  for (h5::TableRow& row : h5::read_rows(group, "credits", columns)) {
    Scoring& scoring = scorings[row.read_index(scorings.size())];
    scoring.credits.push_back({row.read_index<LabelId>(label_count),
                               row.read_index<LabelId>(label_count), row.read_number<double>()});
  }
  return scorings;
}

void write_copy_sets(const h5::Handle& group, const RaggedArray<std::uint32_t>& copy_sets) {
  if (copy_sets.empty()) return;
  std::vector<std::uint32_t> set_indices;
  for (std::uint32_t set_index = 0; set_index < copy_sets.size(); ++set_index) {
    set_indices.insert(set_indices.end(), copy_sets[set_index].size(), set_index);
  }
  h5::TableWriter(set_indices.size())
      .add_integers("set", [&](std::size_t i) { return set_indices[i]; })
      .add_integers("instance", [&](std::size_t i) { return copy_sets.items[i]; })
      .write(group, "copies");
}

RaggedArray<std::uint32_t> read_copy_sets(const h5::Handle& group, std::size_t instance_count) {
  RaggedArray<std::uint32_t> copy_sets;
  if (!h5::has_member(group, "copies")) return copy_sets;
  for (h5::TableRow& row : h5::read_rows(group, "copies", {"set", "instance"})) {
    if (row.read_index() != copy_sets.size()) copy_sets.end_row();
    copy_sets.items.push_back(row.read_index(instance_count));
  }
  copy_sets.end_row();
  return copy_sets;
}

}  // namespace

void write_instances(const h5::Handle& group, const Instances& instances) {
  // The token ids of a sentence share the sentence id as a prefix, which is stored only once.
  constexpr std::size_t kMinPrefixBytes = 16;
  std::vector<std::string> prefixes{""};
  std::vector<std::uint32_t> prefix_indices(instances.size());
  for (std::size_t i = 0; i < instances.size(); ++i) {
    const std::string_view id = instances.ids[i];
    const std::string_view prefix = id.substr(0, id.rfind(':') + 1);
    if (prefix.size() < kMinPrefixBytes) continue;
    if (prefix != prefixes.back()) prefixes.emplace_back(prefix);
    prefix_indices[i] = narrow<std::uint32_t>(prefixes.size() - 1);
  }
  const auto get_suffix = [&](std::size_t i) {
    return std::string_view(instances.ids[i]).substr(prefixes[prefix_indices[i]].size());
  };
  h5::write_texts(group, "id_starts", prefixes);
  h5::TableWriter(instances.size())
      .add_integers("id_start", [&](std::size_t i) { return prefix_indices[i]; })
      .add_texts("id_end", get_suffix)
      .add_integers("gold", [&](std::size_t i) { return to_index(instances.gold[i][0]); })
      .add_integers("group", make_optional_id_column(instances.groups))
      .add_integers("part", make_optional_id_column(instances.parts))
      .write(group, "instances");
  write_extra_gold(group, instances.gold);
  h5::write_texts(group, "groups", instances.group_names);
  h5::write_texts(group, "parts", instances.part_names);
  write_scorings(group, instances.scorings);
  write_copy_sets(group, instances.copy_sets);
}

void copy_instances(const h5::Handle& source, const h5::Handle& destination) {
  for (const char* table :
       {"id_starts", "instances", "other_gold", "groups", "parts", "scorings", "credits"}) {
    h5::copy_dataset(source, destination, table);
  }
  if (h5::has_member(source, "copies")) h5::copy_dataset(source, destination, "copies");
}

Instances read_instances(const h5::Handle& group, const TaskMetadata& metadata) {
  const std::size_t label_count = metadata.label_names.size();
  // No designated initializer: GCC 16.2 frees an omitted RaggedArray twice if a later one throws.
  Instances instances;
  instances.label_names = metadata.label_names;
  instances.group_names = h5::read_texts(group, "groups");
  instances.part_names = h5::read_texts(group, "parts");
  instances.scorings = read_scorings(group, label_count);
  instances.copy_sets = read_copy_sets(group, metadata.instance_count);
  ExtraGoldRows extra_gold_rows;
  for (h5::TableRow& row : h5::read_rows(group, "other_gold", {"instance", "label"})) {
    const std::uint32_t instance_index = row.read_index();
    extra_gold_rows.emplace_back(instance_index, row.read_index<LabelId>(label_count));
  }

  auto gold_entry = extra_gold_rows.begin();
  instances.ids.reserve(metadata.instance_count);
  const std::vector<std::string> prefixes = h5::read_texts(group, "id_starts");
  const auto columns = {"id_start", "id_end", "gold", "group", "part"};
  for (h5::TableRow& row : h5::read_rows(group, "instances", columns)) {
    const std::string& prefix = prefixes[row.read_index(prefixes.size())];
    instances.ids.push_back(absl::StrCat(prefix, row.read_text()));
    instances.gold.items.push_back(row.read_index<LabelId>(label_count));
    for (; gold_entry != extra_gold_rows.end() && gold_entry->first == instances.size();
         ++gold_entry) {
      instances.gold.items.push_back(gold_entry->second);
    }
    instances.gold.end_row();
    read_optional_id(row, instances.group_names.size(), instances.groups);
    read_optional_id(row, instances.part_names.size(), instances.parts);
  }
  h5::check_row_count("instances", instances.size(), metadata.instance_count);
  return instances;
}

// kNeverTested is stored as -1.
void write_folds(const h5::Handle& group, const Folds& folds) {
  h5::Array matrix = h5::Array::create(group, "folds", h5::make_scalar_type(h5::Scalar::kInt32),
                                       {folds.get_repeat_count(), folds.assignments[0].size()});
  RunningChecksum checksum;
  for (std::size_t repeat = 0; repeat < folds.get_repeat_count(); ++repeat) {
    const auto bytes = std::as_bytes(std::span(folds.assignments[repeat]));
    checksum.add(bytes);
    matrix.write({repeat}, bytes);
  }
  matrix.close_with_checksum(checksum.get_value());
}

Folds read_folds(const h5::Handle& group, const TaskRecord& task, const TaskMetadata& metadata) {
  const h5::Array matrix = h5::Array::open(group, "folds", h5::Scalar::kInt32,
                                           {task.repeat_count, metadata.instance_count});
  Folds folds{.count = task.fold_count, .seed = metadata.seed};
  RunningChecksum checksum;
  for (std::size_t repeat = 0; repeat < task.repeat_count; ++repeat) {
    const auto bytes =
        std::as_writable_bytes(std::span(folds.assignments.emplace_back(metadata.instance_count)));
    matrix.read({repeat}, bytes);
    checksum.add(bytes);
  }
  matrix.verify_checksum(checksum.get_value());

  const auto is_tested = [&](FoldId fold) { return to_index(fold) < folds.count; };
  const auto is_consistent = [&](FoldId first_fold, FoldId fold) {
    return first_fold == kNeverTested ? fold == kNeverTested : is_tested(fold);
  };
  for (const std::vector<FoldId>& instance_folds : folds.assignments) {
    if (std::ranges::count_if(instance_folds, is_tested) != metadata.tested_count ||
        !std::ranges::equal(folds.assignments[0], instance_folds, is_consistent)) {
      throw CorruptDataError(
          std::format("task \"{}\": the repeats do not all test the same {} instances", task.name,
                      metadata.tested_count));
    }
  }
  return folds;
}

}  // namespace foldgrid::results_format
