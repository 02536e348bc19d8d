#include <absl/strings/ascii.h>

#include <algorithm>
#include <format>
#include <set>

#include "core/text.hpp"
#include "grid/init/proposal.hpp"
#include "task/label_mismatch.hpp"

namespace foldgrid {
namespace {

constexpr std::string_view kInitialGridHeader =
    R"(# A starter grid. Save it as grid.toml, edit it or not, then:
#   foldgrid check grid.toml
#   foldgrid run grid.toml
#   foldgrid report results/grid.h5 --format html -o report.html
# A path may also be a glob, or relative to this file.
)";

constexpr std::string_view kInitialListModel = R"(
# A list is an axis: every combination is run, and so is the majority baseline.
[[model]]
learner = "decision-list"
ordering = ["likelihood", "type"]
alpha = [0.1, 0.5]
)";

constexpr std::string_view kInitialSvmModel = R"(
[[model]]
learner = "svm"
c = [0.01, 0.1, 1]
)";

std::string format_toml_strings(std::span<const std::string> texts, bool is_always_list) {
  const std::string items = join_strings(texts | std::views::transform(quote_toml_string), ", ");
  return texts.size() == 1 && !is_always_list ? items : '[' + items + ']';
}

std::string format_toml_key(const std::string& name) {
  const auto is_bare_key_char = [](char c) {
    return absl::ascii_isalnum(c) || c == '_' || c == '-';
  };
  return std::ranges::all_of(name, is_bare_key_char) ? name : quote_toml_string(name);
}

std::string format_task_keys(const ProposedTask& task) {
  const TaskSpec& spec = task.spec;
  std::string text = "\n[[task]]\n";
  const auto add_key = [&](std::string_view key, const std::string& value) {
    if (value.empty() && !spec.locations.keys.contains(key)) return;
    text +=
        std::format("{} = {}{}\n", key, quote_toml_string(value), value.empty() ? "  # none" : "");
  };
  const auto add_list = [&](std::string_view key, const std::vector<std::string>& values) {
    if (!values.empty())
      text += std::format("{} = {}\n", key, format_toml_strings(values, key == "columns"));
  };
  add_key("name", spec.name);
  add_list("train", spec.train);
  add_list("test", spec.test);
  add_list("key", spec.key);
  add_list("parses", spec.parses);
  add_key("format", spec.format);
  add_key("encoding", spec.encoding);
  add_key("delimiter", spec.delimiter);
  add_list("columns", spec.columns);
  add_key("instances", spec.instances);
  add_key("subtask", spec.subtask);
  add_key("label", spec.label);
  if (!spec.label_map.empty()) text += format_label_map(spec.label_map) + '\n';
  add_key("id", spec.id);
  add_key("group", spec.group);
  add_key("group_period", spec.group_period);
  for (const std::string& hint : task.hints) text += std::format("# {}\n", hint);
  return text;
}

std::string format_task_types(std::vector<ProposedType> types, std::string_view table) {
  std::ranges::stable_sort(types, {}, &ProposedType::is_excluded);
  std::string text = "\n# A feature type is a name and its templates.\n";
  text += std::format("{}[{}]\n", types.empty() || types.front().is_excluded ? "# " : "", table);
  std::set<std::string> used_names;
  for (const ProposedType& type : types) {
    std::string name = sanitize_name(type.name);
    for (int suffix = 2; !used_names.insert(name).second; ++suffix) {
      name = std::format("{}_{}", sanitize_name(type.name), suffix);
    }
    text += std::format("{}{} = {}", type.is_excluded ? "# " : "", format_toml_key(name),
                        format_toml_strings(type.templates, false));
    if (!type.comment.empty())
      text += std::format("  # {}{}", type.is_excluded ? "left out: " : "", type.comment);
    text += '\n';
  }
  return text;
}

std::string format_fold_keys(std::span<const ProposedTask> tasks) {
  if (!tasks.front().spec.test.empty()) return {};
  std::size_t k = FoldSpec().k;
  for (const ProposedTask& task : tasks) k = std::min(k, task.max_fold_count);
  return std::format("\n[folds]\nk = {}{}\n", k,
                     k < FoldSpec().k ? "  # the data allows no more" : "");
}

std::string format_ablation(std::span<const ProposedTask> tasks) {
  constexpr std::ptrdiff_t kMaxAblatedTypes = 40;
  const bool is_ablation_enabled = std::ranges::all_of(tasks, [](const ProposedTask& task) {
    const auto type_count = std::ranges::count(task.types, false, &ProposedType::is_excluded);
    return type_count > 1 && type_count <= kMaxAblatedTypes;
  });
  return std::format(
      "\n# Run each model again without each type, to see what that type adds.\n"
      "{0}[ablation]\n{0}mode = [\"drop-one\"]\n",
      is_ablation_enabled ? "" : "# ");
}

}  // namespace

std::string sanitize_name(std::string_view text) {
  std::string name;
  for (const char c : text) {
    const bool is_allowed_char = absl::ascii_isalnum(c) || !absl::ascii_isascii(c) ||
                                 (!name.empty() && (c == '-' || c == '.' || c == '+'));
    if (is_allowed_char || (!name.empty() && name.back() != '_')) name += is_allowed_char ? c : '_';
  }
  if (name.ends_with('_')) name.pop_back();
  return name.empty() ? "unnamed" : name;
}

std::string format_initial_grid(std::span<const ProposedTask> tasks) {
  std::string text(kInitialGridHeader);
  for (const ProposedTask& task : tasks)
    text += format_task_keys(task) +
            format_task_types(task.types, tasks.size() == 1 ? "features" : "task.features");
  text += format_fold_keys(tasks);
  // Decision lists cannot use the real values that LIBSVM files may hold.
  if (tasks.front().spec.format != "libsvm") text += kInitialListModel;
  return text.append(kInitialSvmModel).append(format_ablation(tasks));
}

}  // namespace foldgrid
