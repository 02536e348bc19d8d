#include <algorithm>
#include <format>
#include <memory>
#include <print>

#include "cli/explanation.hpp"
#include "cli/tsv.hpp"
#include "core/suggest.hpp"
#include "core/text.hpp"

namespace foldgrid {
namespace {

struct ExplainArguments {
  ConfigArguments selection;
  std::string instance;
  std::size_t repeat = 0;
  std::string part;
  std::size_t max_rows = 0;
};

PartId find_explained_part(std::span<const std::string> names, const std::string& name) {
  const auto name_it = std::ranges::find(names, to_nfc(name));
  if (name_it != names.end()) return narrow<PartId>(name_it - names.begin());
  throw InputError(std::format("this task has no part \"{}\" ({})", name,
                               names.empty() ? "it has no `split_by`" : suggest_name(name, names)));
}

std::size_t find_explained_instance(std::span<const std::string> ids, const std::string& id) {
  const auto id_it = std::ranges::find(ids, to_nfc(id));
  if (id_it != ids.end()) return id_it - ids.begin();
  throw InputError(
      std::format("this task has no instance \"{}\"; a valid id is \"{}\", and `foldgrid "
                  "features` lists them",
                  id, ids.back()));
}

Split find_test_split(const Folds& folds, std::size_t instance, const ExplainArguments& arguments) {
  if (arguments.repeat >= folds.get_repeat_count()) {
    throw InputError(std::format("this task has no repeat {}; --repeat must be from 0 to {}",
                                 arguments.repeat, folds.get_repeat_count() - 1));
  }
  const FoldId fold = folds.assignments[arguments.repeat][instance];
  if (fold == kNeverTested) {
    throw InputError(std::format(
        "instance \"{}\" is in no test fold, so it has no prediction; specify a test instance",
        arguments.instance));
  }
  return {.repeat = narrow<std::uint32_t>(arguments.repeat), .fold = fold};
}

/// Only decision lists have type precisions, and they are cheap enough to train a second time.
std::vector<double> compute_type_precisions(const Trainer& trainer, const Cell& cell,
                                            const Model& model) {
  std::vector<double> precisions;
  if (!std::holds_alternative<ListModel>(model)) return precisions;
  trainer.run(std::span(&cell, 1),
              [&](std::size_t, const CellResult& result) { precisions = result.type_precisions; });
  return precisions;
}

void explain_config(const ExplainArguments& arguments) {
  if (arguments.repeat != 0) throw InputError("--repeat requires --instance");
  const LoadedConfig loaded_config = load_config(arguments.selection, LoadScope::kTrainingData);
  ExplainScope scope{.loaded_config = loaded_config, .max_rows = arguments.max_rows};
  if (!arguments.part.empty()) {
    scope.part = find_explained_part(loaded_config.get_instances().part_names, arguments.part);
  }
  const auto trainer = loaded_config.make_trainer();
  const Model model = trainer->fit(loaded_config.make_cell());
  scope.type_precisions = compute_type_precisions(*trainer, loaded_config.make_cell(), model);
  std::visit([&](const auto& fitted_model) { explain_model(fitted_model, scope); }, model);
}

void explain_instance(const ExplainArguments& arguments) {
  if (!arguments.part.empty()) throw InputError("--part cannot be used with --instance");
  LoadedConfig loaded_config = load_config(arguments.selection, LoadScope::kAllData);
  const Instances& instances = loaded_config.get_instances();
  const std::size_t instance = find_explained_instance(instances.ids, arguments.instance);
  const Cell cell = loaded_config.make_cell(
      find_test_split(loaded_config.get_dataset().folds, instance, arguments));
  loaded_config.fit_features(cell.split);
  const auto trainer = loaded_config.make_trainer();
  const Model model = trainer->fit(cell);
  const Prediction prediction = Classifier(model).classify(loaded_config.get_dataset(), instance);
  const ExplainScope scope{.loaded_config = loaded_config,
                           .max_rows = arguments.max_rows,
                           .type_precisions = compute_type_precisions(*trainer, cell, model)};

  std::string gold_text;
  for (const LabelId label : instances.gold[instance]) {
    append_tsv_cell(gold_text += gold_text.empty() ? "" : " or ", scope.get_label_name(label));
  }
  std::print(
      "config: {}\ninstance: {} ({}), in fold {} of repeat {}\ngold: {}\npredicted: {} ({})\n",
      loaded_config.task.configs.make_name(0).text, escape_tsv(instances.ids[instance]),
      to_string(loaded_config.prepared_task.task->fields.get_location(instance)),
      to_index(cell.split.fold), cell.split.repeat, gold_text,
      escape_tsv(scope.get_label_name(prediction.label)),
      is_correct(instances.gold[instance], prediction.label) ? "right" : "wrong");
  std::visit(
      [&](const auto& fitted_model) {
        explain_prediction(fitted_model, scope, instance, prediction);
      },
      model);
}

}  // namespace

Command make_explain_command() {
  const auto arguments = std::make_shared<ExplainArguments>();
  return {
      .name = "explain",
      .summary = "Show a config's rules or largest weights, or explain one prediction",
      .examples = {"foldgrid explain grid.toml ordering=type,alpha=0.5,features=all --top 30",
                   "foldgrid explain grid.toml svm,c=1,features=all --instance train:17"},
      .options = arguments->selection.make_options(
          {{"--instance", &arguments->instance, "The id of an instance, to explain in its fold"},
           {"--repeat", &arguments->repeat, "The repeat for --instance, from 0"},
           {"--part", &arguments->part, "Show only this value of `split_by`"},
           {"--top", &arguments->max_rows,
            "Maximum number of rules (default: all) or weights per label (default: 20)"}}),
      .run = [arguments] {
        (arguments->instance.empty() ? explain_config : explain_instance)(*arguments);
        return ExitStatus::kSuccess;
      }};
}

}  // namespace foldgrid
