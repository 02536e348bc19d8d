#include "cli/fitting.hpp"

#include "cli/max_cells.hpp"
#include "grid/select.hpp"
#include "grid/task_block.hpp"

namespace foldgrid {
namespace {

GridTask restrict_to_config(const GridTask& task, std::string_view terms) {
  const std::vector<std::string> type_names = list_type_names({&task, 1});
  const ConfigList& configs = task.configs;
  const auto get_candidate = [&](std::size_t config) -> ConfigCandidate {
    return {configs.make_name(config), configs.get_feature_set(config).types, type_names};
  };
  const std::size_t config_index = select_unique_config({configs.size(), get_candidate}, terms);
  GridTask restricted_task{
      .spec = task.spec,
      .configs = {
          configs.settings, {configs.get_feature_set(config_index)}, {configs.rows[config_index]}}};
  restricted_task.configs.rows.front().feature_set = 0;
  for (TypeId& type : restricted_task.configs.feature_sets.front().types) {
    restricted_task.types.push_back(task.types[to_index(type)]);
    type = narrow<TypeId>(restricted_task.types.size() - 1);
  }
  return restricted_task;
}

}  // namespace

std::vector<Option> ConfigArguments::make_options(const std::vector<Option>& extra_options) {
  std::vector<Option> options{
      {"GRID", &grid, "The grid file", true},
      {"CONFIG", &config, "A config's name, or terms that match exactly one", true},
      {"--task", &task, "The task, if the grid has several"}};
  options.append_range(extra_options);
  options.push_back(make_max_cells_option(max_cells));
  return options;
}

std::unique_ptr<Trainer> LoadedConfig::make_trainer() const {
  return find_learner(config.learner)->make_trainer(get_dataset());
}

void LoadedConfig::fit_features(Split split) {
  refit_task_features(task, split, config.get<double>("train_share"), prepared_task);
}

LoadedConfig load_config(const ConfigArguments& selection, LoadScope scope) {
  const Grid grid = read_grid(selection.grid, {.max_cells = selection.max_cells});
  GridTask task = restrict_to_config(find_task(grid, selection.task), selection.config);
  Notices notices;
  PreparedTask prepared_task =
      scope == LoadScope::kAllData
          ? prepare_task(grid, task, notices)
          : prepare_task(task, load_training_data(task.spec, grid.folds.seed, notices), notices);
  print_notices(notices);
  Config config = task.configs[0];
  LoadedConfig loaded_config{std::move(task), std::move(config), std::move(prepared_task)};
  if (scope == LoadScope::kTrainingData) loaded_config.fit_features({});
  return loaded_config;
}

}  // namespace foldgrid
