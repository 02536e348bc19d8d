#include <memory>
#include <print>

#include "cli/fitting.hpp"
#include "grid/input_files.hpp"
#include "model_io/model_file.hpp"
#include "store/output_guard.hpp"

namespace foldgrid {

Command make_train_command() {
  struct Arguments {
    ConfigArguments selection;
    std::string output;
  };
  const auto arguments = std::make_shared<Arguments>();
  return {
      .name = "train",
      .summary = "Fit one config on all training data and save the model",
      .examples = {"foldgrid train grid.toml svm,c=0.1,features=all -o best.model",
                   "foldgrid train grid.toml ordering=type,features=all --task adj -o adj.model"},
      .options = arguments->selection.make_options(
          {{"-o,--output", &arguments->output, "The model file", true}}),
      .run = [arguments] {
        check_model_target(arguments->output);
        check_output_is_not_input(arguments->output,
                                  list_input_files(arguments->selection.grid, {}));
        const LoadedConfig loaded_config =
            load_config(arguments->selection, LoadScope::kTrainingData);
        Model model = loaded_config.make_trainer()->fit(loaded_config.make_cell());
        const SavedModel saved_model =
            detach_model(std::move(model), loaded_config.task, loaded_config.prepared_task);
        write_model(arguments->output, saved_model);
        const double train_share = loaded_config.config.get<double>("train_share");
        std::print(stderr, "wrote {}: {}, trained on {} instances\n", arguments->output,
                   saved_model.config,
                   get_training_instances(loaded_config.get_dataset(), {}, train_share).size());
        return ExitStatus::kSuccess;
      }};
}

}  // namespace foldgrid
