#include "grid/task_block.hpp"

#include <absl/strings/ascii.h>
#include <fnmatch.h>

#include <algorithm>
#include <cstdlib>
#include <format>
#include <map>
#include <set>

#include "core/suggest.hpp"

namespace foldgrid {
namespace {

template <class Value>
using TaskKeys = std::map<std::string, Value TaskSpec::*>;

const TaskKeys<std::vector<std::string>> kTaskPathKeys{{"train", &TaskSpec::train},
                                                       {"test", &TaskSpec::test},
                                                       {"extra_train", &TaskSpec::extra_train},
                                                       {"parses", &TaskSpec::parses},
                                                       {"key", &TaskSpec::key}};

const TaskKeys<std::string> kTaskTextKeys{
    {"name", &TaskSpec::name},           {"format", &TaskSpec::format},
    {"encoding", &TaskSpec::encoding},   {"delimiter", &TaskSpec::delimiter},
    {"tokenizer", &TaskSpec::tokenizer}, {"instances", &TaskSpec::instances},
    {"subtask", &TaskSpec::subtask},     {"agreement", &TaskSpec::agreement},
    {"label", &TaskSpec::label},         {"id", &TaskSpec::id},
    {"group", &TaskSpec::group},         {"fold", &TaskSpec::fold},
    {"split_by", &TaskSpec::split_by},   {"group_period", &TaskSpec::group_period}};

const TaskKeys<bool> kTaskFlagKeys{{"deduplicate", &TaskSpec::deduplicate},
                                   {"group_duplicates", &TaskSpec::group_duplicates},
                                   {"allow_gold_context", &TaskSpec::allow_gold_context}};

std::vector<std::string> list_task_keys() {
  std::vector<std::string> names{"columns", "features", "label_map", "labels", "sensemap", "where"};
  for (const auto& [name, member] : kTaskPathKeys) names.push_back(name);
  for (const auto& [name, member] : kTaskTextKeys) names.push_back(name);
  for (const auto& [name, member] : kTaskFlagKeys) names.push_back(name);
  std::ranges::sort(names);
  return names;
}

struct GridPaths {
  std::filesystem::path base_directory;
  std::map<std::string, std::string> variables;
};

std::string read_grid_path(const GridEntry& entry, GridPaths& paths) {
  std::string path = entry.get_raw_text();
  if (path.empty()) entry.reject("a path or a glob");
  if (std::ranges::any_of(path, absl::ascii_iscntrl)) {
    entry.fail(std::format(
        R"("{}" contains a control character, such as \t or \n; write paths with /)", entry.key));
  }
  if (path.starts_with("~/")) path.replace(0, 1, "${HOME}");
  for (std::size_t start_index = 0; (start_index = path.find("${", start_index)) != path.npos;) {
    const std::size_t end_index = path.find('}', start_index);
    if (end_index == path.npos)
      entry.fail(std::format("\"{}\" has a ${{ without its }}", entry.key));
    const std::string variable = path.substr(start_index + 2, end_index - start_index - 2);
    const char* value = std::getenv(variable.c_str());
    if (value == nullptr || *value == '\0') {
      entry.fail(
          std::format("\"{0}\" uses the environment variable {1}, which is not set; run "
                      "export {1}=... first",
                      entry.key, variable));
    }
    paths.variables[variable] = value;
    path.replace(start_index, end_index + 1 - start_index, value);
    start_index += std::string_view(value).size();
  }
  return (paths.base_directory / path).string();
}

std::span<const GridEntry> get_nonempty_items(const GridEntry& entry) {
  if (entry.get_items().empty()) entry.reject("at least one value");
  return entry.get_items();
}

void read_task_key(const GridEntry& entry, GridPaths& paths, TaskSpec& spec) {
  const std::string& key = entry.key;
  if (kTaskPathKeys.contains(key)) {
    for (const GridEntry& item : get_nonempty_items(entry)) {
      (spec.*kTaskPathKeys.at(key)).push_back(read_grid_path(item, paths));
    }
  } else if (kTaskTextKeys.contains(key)) {
    spec.*kTaskTextKeys.at(key) = entry.get_text();
  } else if (kTaskFlagKeys.contains(key)) {
    spec.*kTaskFlagKeys.at(key) = entry.get_bool();
  } else if (key == "sensemap") {
    spec.sensemap = read_grid_path(entry, paths);
  } else if (key == "columns") {
    spec.columns = entry.get_texts();
  } else if (key == "labels") {
    spec.label_count = static_cast<std::uint32_t>(entry.get_integer(1, UINT32_MAX));
  } else if (key == "label_map") {
    for (const GridEntry& pair : entry.get_entries()) spec.label_map[pair.key] = pair.get_text();
  } else if (key == "where") {
    for (const GridEntry& field : entry.get_entries()) {
      for (const GridEntry& item : get_nonempty_items(field))
        spec.where[field.key].push_back(item.get_text());
    }
  }
}

using TypesByName = std::map<std::string, TypeSpec>;

/// An empty list removes the existing type of that name from `types`.
void add_feature_types(const GridEntry* table, TypesByName& types) {
  if (table == nullptr) return;
  for (const GridEntry& entry : table->get_entries()) {
    validate_name(entry.key, "a feature type", entry.location);
    if (entry.is_table()) {
      entry.fail(
          std::format("type \"{}\" must be a template or a list of templates; a name that "
                      "contains a dot must be quoted",
                      entry.key));
    }
    if (entry.get_items().empty() && types.erase(entry.key) > 0) continue;
    TypeSpec type{.name = entry.key, .location = entry.location};
    for (const GridEntry& item : get_nonempty_items(entry)) {
      // A misplaced `seed = 7` would otherwise define a type with index 7 of LIBSVM data.
      if (!item.has_type<std::string>())
        item.reject("a template in quotes, as it is under [features]");
      type.templates.push_back(item.get_text());
      parse_template(type.templates.back(), type.name, item.location);
    }
    std::ranges::sort(type.templates);
    type.templates.erase(std::ranges::unique(type.templates).begin(), type.templates.end());
    types[entry.key] = std::move(type);
  }
}

std::vector<CategoricalField> find_categorical_fields(std::span<const TypeSpec> types) {
  std::set<CategoricalField> fields;
  for (const TemplateTerm& term : list_template_terms(types)) {
    if (is_categorical(term))
      fields.insert({.name = term.field, .ignores_case = !term.calls.empty()});
  }
  return {fields.begin(), fields.end()};
}

GridTask read_task_block(const GridEntry& block, TypesByName types, GridPaths& paths) {
  block.check_keys(list_task_keys(), "[[task]]");
  GridTask task{.spec = {.locations = block.get_locations()}};
  for (const GridEntry& entry : block.get_entries()) read_task_key(entry, paths, task.spec);
  if (task.spec.train.empty()) block.fail("the task has no data; add train = \"FILE\"");

  add_feature_types(block.find("features"), types);
  if (types.size() > limits::kMaxTypes) {
    block.fail(
        std::format("{} feature types exceed the limit of {}; list related templates "
                    "under one type",
                    types.size(), limits::kMaxTypes));
  }
  for (auto& [name, type] : types) task.types.push_back(std::move(type));
  if (types.empty()) task.types.push_back({.name = "indices", .location = block.location});
  task.spec.categorical_fields = find_categorical_fields(task.types);
  return task;
}

}  // namespace

void read_task_blocks(const GridEntry& root, const std::filesystem::path& base_directory,
                      Grid& grid) {
  const GridEntry* blocks = root.find("task");
  if (blocks == nullptr) root.fail("the grid has no [[task]]; foldgrid init writes a starter grid");
  TypesByName shared_types;
  add_feature_types(root.find("features"), shared_types);

  GridPaths paths{.base_directory = base_directory};
  std::set<std::string> names;
  for (const GridEntry& block : get_nonempty_items(*blocks)) {
    TaskSpec& spec = grid.tasks.emplace_back(read_task_block(block, shared_types, paths)).spec;
    const Location& location = spec.locations.get("name");
    if (block.find("name") != nullptr) {
      validate_name(spec.name, "a task", location);
    } else if (blocks->get_items().size() == 1) {
      spec.name = grid.name;
    } else {
      block.fail("each of several tasks needs a name; add name = \"...\"");
    }
    if (!names.insert(spec.name).second) {
      throw InputError(location, std::format("two tasks are named \"{}\"; rename one", spec.name));
    }
  }
  std::ranges::sort(grid.tasks, {},
                    [](const GridTask& task) { return std::string_view(task.spec.name); });
  grid.variables = std::move(paths.variables);
}

std::vector<TemplateTerm> list_template_terms(std::span<const TypeSpec> types) {
  std::vector<TemplateTerm> terms;
  for (const TypeSpec& type : types) {
    for (const std::string& text : type.templates) {
      terms.append_range(parse_template(text, type.name, type.location));
    }
  }
  return terms;
}

bool is_categorical(const TemplateTerm& term) {
  return std::ranges::all_of(term.calls, [](const FunctionCall& call) {
    return call.function == TemplateFunction::kLower;
  });
}

std::vector<std::string> list_type_names(std::span<const GridTask> tasks) {
  std::set<std::string> names;
  for (const GridTask& task : tasks) {
    for (const TypeSpec& type : task.types) names.insert(type.name);
  }
  return {names.begin(), names.end()};
}

std::vector<std::string> match_types(std::span<const std::string> type_names,
                                     const std::string& pattern, const GridEntry& entry) {
  if (std::ranges::binary_search(type_names, pattern)) return {pattern};
  std::vector<std::string> matches;
  for (const std::string& type : type_names) {
    if (fnmatch(pattern.c_str(), type.c_str(), 0) == 0) matches.push_back(type);
  }
  if (matches.empty()) {
    entry.fail(std::format("unknown feature type \"{}\" in \"{}\" ({})", pattern, entry.key,
                           suggest_name(pattern, type_names)));
  }
  return matches;
}

}  // namespace foldgrid
