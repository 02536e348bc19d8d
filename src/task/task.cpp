#include "task/task.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <set>

#include "core/text.hpp"
#include "task/copies.hpp"
#include "task/task_builder.hpp"

namespace foldgrid {
namespace {

/// In the order of a task's instances.
using FilesByRole = std::map<Role, std::vector<std::filesystem::path>>;

void check_task_keys(const TaskSpec& spec) {
  if (spec.train.empty()) {
    reject_key(spec, "train", R"(this task needs data, as in train = "data.csv")");
  }
  if (!spec.test.empty() && !spec.fold.empty()) {
    reject_key(spec, "fold",
               "`fold` and `test` both define the test instances; remove one of them");
  }
  std::set<std::string_view> columns;
  for (const std::string& name : spec.columns) {
    if (name.empty() || columns.insert(name).second) continue;
    reject_key(spec, "columns", "`columns` has \"{}\" twice; rename one", name);
  }
}

FilesByRole find_task_files(const Source& source, bool includes_test) {
  const TaskSpec& spec = source.get_spec();
  check_task_keys(spec);
  FilesByRole files{{Role::kTrain, source.find_files(spec.train, "train")}};
  if (!spec.extra_train.empty())
    files[Role::kExtraTrain] = source.find_files(spec.extra_train, "extra_train");
  if (includes_test && !spec.test.empty())
    files[Role::kTest] = source.find_files(spec.test, "test");

  std::map<std::filesystem::path, Role> role_by_path;
  for (const auto& [role, paths] : files) {
    for (const std::filesystem::path& path : paths) {
      const auto [entry, is_new] = role_by_path.emplace(resolve_path(path), role);
      if (is_new) continue;
      reject_key(spec, get_role_key(role),
                 "{} is in both `{}` and `{}`, so its instances would be trained on while they are "
                 "tested; name it once",
                 path.string(), get_role_key(entry->second), get_role_key(role));
    }
  }
  return files;
}

/// One task may mix treebank formats, but no other formats.
const InstanceKind& find_common_kind(const TaskSpec& spec, const FilesByRole& files) {
  const std::filesystem::path& first_path = files.begin()->second.front();
  const InputFormat& format = find_format(spec, first_path);
  for (const auto& [role, paths] : files) {
    for (const std::filesystem::path& path : paths) {
      const InputFormat& other_format = find_format(spec, path);
      if (&other_format == &format || (other_format.read_treebank && format.read_treebank))
        continue;
      reject_key(spec, get_role_key(role),
                 "{} is a {} file, but {} is a {} file; give a task one format", path.string(),
                 other_format.name, first_path.string(), format.name);
    }
  }
  return find_instance_kind(spec, format);
}

void require_instances(const TaskBuilder& builder, const FilesByRole& files,
                       std::string_view error_text) {
  for (const auto& [role, paths] : files) {
    if (std::ranges::contains(builder.ordinals, role, &InstanceOrdinal::role)) continue;
    // Skipped input is the usual cause, and notices are not printed after an error.
    std::vector<std::string> lines{
        std::format("{}{} has {}", paths.front().string(),
                    paths.size() > 1 ? ", with the other files of its key," : "", error_text)};
    lines.append_range(builder.notices->format_lines());
    throw InputError(
        builder.is_new_data ? Location{} : builder.spec->locations.get(get_role_key(role)),
        join_strings(lines, "\n  "));
  }
}

void count_duplicate_files(const Source& source) {
  std::map<Digest, std::string_view> path_by_digest;
  for (const InputFile& input : source.get_inputs()) {
    const auto [entry, is_new] = path_by_digest.emplace(input.digest, input.path);
    if (is_new) continue;
    source.get_notices().count("files that are copies of another, which may inflate the scores",
                               std::format("{} and {}", entry->second, input.path));
  }
}

TaskBuilder read_instances(Source& source, const FilesByRole& files) {
  TaskBuilder builder{.spec = &source.get_spec(),
                      .notices = &source.get_notices(),
                      .kind = &find_common_kind(source.get_spec(), files),
                      .is_new_data = files.contains(Role::kNew)};
  for (const auto& [role, paths] : files) {
    builder.kind->add_instances(source, paths, role, builder.fields);
    builder.ordinals.reserve(builder.fields.size());
    for (std::uint32_t number = 1; builder.ordinals.size() < builder.fields.size(); ++number) {
      builder.ordinals.push_back({role, number});
    }
  }
  builder.fields.pad_columns();
  require_instances(
      builder, files,
      std::format(R"(no instances of the kind "{}"; is it empty, or in another format?)",
                  builder.kind->name));
  if (!builder.is_new_data) count_duplicate_files(source);
  builder.keys = find_key_fields(builder);
  reformat_numbers(builder);
  return builder;
}

/// Applies `where`, `label_map` and `deduplicate`, and returns the labels of the remaining
/// instances.
RaggedArray<Symbol> select_instances(TaskBuilder& builder, const FilesByRole& files) {
  apply_where(builder);
  require_instances(builder, files, "no instance that `where` selects");
  RaggedArray<Symbol> labels = resolve_labels(builder);
  require_instances(
      builder, files,
      std::format("no instance with a value in \"{}\"; check the task's `label`{}",
                  builder.keys.label, builder.kind->name == "lexical-sample" ? " and `key`" : ""));
  if (builder.spec->deduplicate && !builder.is_new_data) drop_duplicates(builder, labels);
  return labels;
}

/// Sets the members of `task` other than instances and folds. Moves from `builder.fields`.
void finalize_task(Task& task, TaskBuilder& builder, Source& source) {
  const TaskSpec& spec = source.get_spec();
  if (!spec.sensemap.empty() && !builder.is_new_data) {
    task.instances.scorings = read_sense_scorings(source, task.instances.label_names);
  }
  task.train_count = builder.count_instances(Role::kTrain);
  task.label_field = builder.keys.label.empty() ? spec.get_label_or_default() : builder.keys.label;
  task.fields = std::move(builder.fields);
  task.inputs = source.get_inputs();
}

Folds make_single_fold(const Instances& instances, FoldId fold, std::uint64_t seed) {
  return {.count = 1, .assignments = {std::vector(instances.size(), fold)}, .seed = seed};
}

}  // namespace

Task load_task(const TaskSpec& spec, const FoldSpec& folds, Notices& notices) {
  Source source(spec, notices);
  const FilesByRole files = find_task_files(source, /*includes_test=*/true);
  TaskBuilder builder = read_instances(source, files);
  RaggedArray<Symbol> labels = select_instances(builder, files);
  RaggedArray<std::uint32_t> copy_sets = collect_copy_sets(builder, labels, folds);
  Task task{.instances = make_instances(builder, labels)};
  task.instances.copy_sets = std::move(copy_sets);
  validate_test_set(builder, task.instances);
  task.folds = assign_folds(builder, task.instances, folds);
  task.folds.is_rebalanced = folds.rebalance && folds.assign == FoldAssignment::kStratified &&
                             builder.keys.group.empty() && builder.keys.fold.empty() &&
                             has_many_small_folds(task.folds);
  report_copies(builder, task.instances, task.folds);
  warn_about_folds(builder, task.instances, task.folds);
  finalize_task(task, builder, source);
  return task;
}

Task load_training_data(const TaskSpec& spec, std::uint64_t seed, Notices& notices) {
  Source source(spec, notices);
  const FilesByRole files = find_task_files(source, /*includes_test=*/false);
  TaskBuilder builder = read_instances(source, files);
  Task task;
  task.training_values = collect_distinct_values(builder);
  task.instances = make_instances(builder, select_instances(builder, files));
  task.folds = make_single_fold(task.instances, kNeverTested, seed);
  finalize_task(task, builder, source);
  return task;
}

Task load_new_data(const TaskSpec& spec, std::span<const std::string> patterns, Notices& notices) {
  if (patterns.empty()) throw InputError("name at least one file of data");
  Source source(spec, notices);
  const FilesByRole files{{Role::kNew, source.find_files(patterns, {})}};
  TaskBuilder builder = read_instances(source, files);
  Task task{.instances = make_instances(builder, select_instances(builder, files))};
  task.folds = make_single_fold(task.instances, FoldId{0}, 1);
  finalize_task(task, builder, source);
  return task;
}

}  // namespace foldgrid
