#include "tests/store/sweep.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <set>
#include <stdexcept>

#include "core/random.hpp"
#include "store/log/logs.hpp"

namespace foldgrid::test {
namespace {

Task make_synthetic_task(const SweepShape& shape) {
  Random random{shape.seed};
  Task task;
  Instances& instances = task.instances;
  for (std::uint32_t label = 0; label < shape.label_count; ++label) {
    instances.label_names.push_back("語" + std::to_string(1000 + label));
  }
  instances.part_names = {"even", "odd"};
  instances.scorings = {{"coarse", {}}, {"mixed", {{LabelId{0}, LabelId{1}, 0.25}}}};
  task.folds = {shape.fold_count, std::vector<std::vector<FoldId>>(shape.repeat_count), shape.seed};
  for (std::uint32_t i = 0; i < shape.instance_count; ++i) {
    const std::uint32_t group = i / shape.group_size;
    if (i % shape.group_size == 0) instances.group_names.push_back("doc" + std::to_string(group));
    const std::string sentence =
        i % 10 < 8 ? "" : "a-long-sentence-id-" + std::to_string(i / 10) + ":";
    instances.ids.push_back(sentence + "i\t" + std::to_string(i));
    instances.groups.push_back(GroupId{group});
    instances.parts.push_back(PartId{i % 2});
    const std::size_t gold = random.draw_index(shape.label_count);
    instances.gold.items.push_back(narrow<LabelId>(gold));
    if (i % 7 == 0) instances.gold.items.push_back(narrow<LabelId>((gold + 1) % shape.label_count));
    instances.gold.end_row();
    for (std::uint32_t repeat = 0; repeat < shape.repeat_count; ++repeat) {
      const auto fold =
          narrow<FoldId>(Random{shape.seed, repeat, group}.draw_index(shape.fold_count));
      task.folds.assignments[repeat].push_back(group == 2 ? kNeverTested : fold);
    }
  }
  task.inputs = {{"data/made-up.tsv", Digest{1, 2}}};
  return task;
}

/// SVMs with C = 1, 2 ... on the type b, without a baseline.
ConfigList make_synthetic_configs(std::uint32_t config_count) {
  const std::string text = std::format(
      "[[task]]\ntrain = 'd.csv'\n[features]\na = 'x'\nb = 'y'\n[[model]]\nlearner = 'svm'\n"
      "ablation = 'only-one'\nc = {{ from = 1, to = {0}, points = {0} }}",
      config_count);
  ConfigList configs = parse_grid(text, "g.toml").tasks[0].configs;
  std::erase_if(configs.rows, [&](const ConfigList::Row& row) {
    return configs.feature_sets[row.feature_set].name != "only:b";
  });
  return configs;
}

void require_stored_value(bool is_equal, const char* subject) {
  if (!is_equal) throw std::logic_error(std::string("stored value differs: ") + subject);
}

void check_stored_task(const Results& results, const Sweep& sweep, StoredParameters parameters) {
  const Instances& actual = results.get_instances(0);
  const Instances& expected = sweep.get_task().instances;
  require_stored_value(
      actual.ids == expected.ids && actual.gold == expected.gold &&
          actual.label_names == expected.label_names && actual.groups == expected.groups &&
          actual.group_names == expected.group_names && actual.parts == expected.parts &&
          actual.part_names == expected.part_names,
      "instances");
  require_stored_value(actual.scorings.size() == 2 && actual.scorings[0].credits.empty() &&
                           actual.scorings[1].name == "mixed" &&
                           actual.scorings[1].credits.at(0).predicted == LabelId{1} &&
                           actual.scorings[1].credits.at(0).value == 0.25,
                       "scorings");
  require_stored_value(results.get_folds(0) == sweep.get_task().folds, "folds");
  require_stored_value(
      results.get_grid_name() == "made-up" && results.get_grid_text() == sweep.grid.text, "grid");

  const Provenance& run = results.get_provenance().back();
  require_stored_value(run.start_time == "2027-01-02T03:04:05Z" &&
                           run.command == "foldgrid run g.toml" && run.version == "0.1.0" &&
                           run.commit == "abc" && run.slurm_job == "77" &&
                           run.hosts == std::vector<std::string>{"n1", "n2"} &&
                           run.rank_count == 2 && run.thread_count == 8,
                       "provenance");
  const TaskRecord& task = results.get_tasks()[0];
  require_stored_value(
      task.name == "a/b%" && task.type_names == std::vector<std::string>{"a", "b"} &&
          task.inputs.at(0).path == "data/made-up.tsv" && task.inputs.at(0).digest == Digest{1, 2},
      "task");
  const ConfigList& expected_configs = sweep.grid.tasks[0].configs;
  require_stored_value(task.configs.size() == expected_configs.size(), "the number of configs");
  for (std::size_t config = 0; config < expected_configs.size(); ++config) {
    ConfigName name = expected_configs.make_name(config);
    if (parameters == StoredParameters::kBiasAndC) name.parameters.resize(2);
    require_stored_value(
        task.configs.get_name(config) == name &&
            task.configs.get_origin(config) == ConfigOrigin::kGrid &&
            std::ranges::equal(task.configs.get_types(config), std::array{TypeId{1}}),
        "configs");
  }
}

std::uint32_t count_correct_reference(const Task& task, const CellRef& cell,
                                      const CellResult& result) {
  const std::vector<std::uint32_t> test_indices = get_test_indices(task.folds, cell.split);
  std::uint32_t correct_count = 0;
  for (std::size_t i = 0; i < result.predictions.size(); ++i) {
    correct_count +=
        is_correct(task.instances.gold[test_indices[i]], result.predictions[i]) ? 1 : 0;
  }
  return correct_count;
}

}  // namespace

Sweep::Sweep(const SweepShape& shape)
    : grid{.name = "made-up", .text = "# 実験\nseed = 1\n"},
      cell_count(std::size_t{shape.config_count} * shape.repeat_count * shape.fold_count) {
  grid.tasks.emplace_back().spec.name = "a/b%";
  grid.tasks[0].configs = make_synthetic_configs(shape.config_count);
  tasks.push_back({std::make_unique<Task>(make_synthetic_task(shape))});
  tasks[0].features.dataset = {
      .label_names = get_task().instances.label_names,
      .gold = get_task().instances.gold,
      .parts = get_task().instances.parts,
      .part_count = 2,
      .folds = get_task().folds,
      .types = {{.name = "a", .digest = {3, 4}}, {.name = "b", .digest = {5, 6}}}};
}

CellResult Sweep::make_result(const CellRef& cell) const {
  const std::size_t fold = to_index(cell.split.fold);
  if (cell.config.config_index == 1 && fold == 0) return {Outcome::kFailed, "out of luck"};
  CellResult result;
  if (cell.config.config_index == 1 && fold == 1) result = {Outcome::kUnconverged, "gap 0.5"};
  if (cell.config.config_index % 2 == 0)
    result.type_precisions = {1.0 / static_cast<double>(fold + 2)};
  Random random{cell.config.config_index, cell.split.repeat, fold};
  result.predictions.resize(get_test_indices(get_task().folds, cell.split).size());
  for (LabelId& label : result.predictions) {
    label = narrow<LabelId>(random.draw_index(get_task().instances.label_names.size()));
  }
  result.covered_count = narrow<std::uint32_t>(result.predictions.size() / 2);
  return result;
}

RunPlan Sweep::begin(Writer& writer, bool should_retry_failed) const {
  return writer.begin(
      grid, tasks,
      {"2027-01-02T03:04:05Z", "foldgrid run g.toml", "0.1.0", "abc", {"n1", "n2"}, "77", 2, 8},
      should_retry_failed);
}

std::vector<CellRef> Sweep::list_missing_cells(const RunPlan& plan,
                                               std::size_t max_cell_count) const {
  const Folds& folds = get_task().folds;
  std::vector<CellRef> cells;
  for (std::uint32_t cell = 0; cell < cell_count && cells.size() < max_cell_count; ++cell) {
    if (!plan.is_missing[0][cell]) continue;
    const std::uint32_t row = cell / folds.count;
    cells.push_back({{0, row / folds.get_repeat_count()},
                     {row % folds.get_repeat_count(), FoldId{cell % folds.count}}});
  }
  return cells;
}

void Sweep::log_cells(const RunPlan& plan, std::span<const CellRef> cells,
                      std::uint32_t rank_count) const {
  for (std::uint32_t rank = 0; rank < rank_count; ++rank) {
    CellLog cell_log(plan.log_descriptor, rank);
    for (std::size_t i = rank; i < cells.size(); i += rank_count) {
      const CellResult result = make_result(cells[i]);
      cell_log.append(cells[i], count_correct_reference(get_task(), cells[i], result), result);
    }
    cell_log.close();
  }
}

void Sweep::run_partially(const std::filesystem::path& path, std::size_t max_cell_count) const {
  Writer writer(path);
  const RunPlan plan = begin(writer);
  log_cells(plan, list_missing_cells(plan, max_cell_count));
}

void Sweep::run_to_completion(const std::filesystem::path& path) const {
  Writer writer(path);
  const RunPlan plan = begin(writer);
  log_cells(plan, list_missing_cells(plan), 3);
  writer.finish(plan.missing_count);
}

std::size_t Sweep::verify_results(const Results& results, StoredParameters parameters) const {
  check_stored_task(results, *this, parameters);
  const Folds& folds = get_task().folds;
  std::size_t stored_count = 0;
  for (ConfigRef config; config.config_index < grid.tasks[0].configs.size();
       ++config.config_index) {
    for (std::uint32_t repeat = 0; repeat < folds.get_repeat_count(); ++repeat) {
      std::vector<LabelId> expected(get_task().instances.size(), kNoLabel);
      for (std::uint32_t fold = 0; fold < folds.count; ++fold) {
        const CellRef cell{config, {repeat, FoldId{fold}}};
        const CellRecord& actual = results.get_cells(config)[repeat * folds.count + fold];
        if (actual.state == CellState::kMissing) continue;
        ++stored_count;
        const CellResult result = make_result(cell);
        require_stored_value(
            to_index(actual.state) == to_index(result.outcome) + 1 &&
                actual.tested_count == result.predictions.size() &&
                actual.covered_count == result.covered_count &&
                actual.correct_count == count_correct_reference(get_task(), cell, result) &&
                results.get_reason(config, cell.split) == result.reason &&
                results.get_type_precisions(config, cell.split) == result.type_precisions,
            "a cell");
        const std::vector<std::uint32_t> test_indices = get_test_indices(folds, cell.split);
        for (std::size_t i = 0; i < result.predictions.size(); ++i)
          expected[test_indices[i]] = result.predictions[i];
      }
      require_stored_value(results.read_predictions(config, repeat) == expected, "predictions");
    }
  }
  return stored_count;
}

std::string list_file_names(const std::filesystem::path& directory) {
  std::set<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(directory)) {
    names.insert(entry.path().filename());
  }
  std::string text;
  for (const std::string& name : names) text += name + " ";
  return text;
}

std::filesystem::path get_single_log(const std::filesystem::path& results_path) {
  const std::vector<std::filesystem::path> logs = list_logs(get_log_directory(results_path));
  if (logs.size() != 1) throw std::logic_error(std::format("expected 1 log, got {}", logs.size()));
  return logs[0];
}

}  // namespace foldgrid::test
