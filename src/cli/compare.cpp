#include <array>
#include <memory>

#include "cli/report_output.hpp"

namespace foldgrid {

Command make_compare_command() {
  const auto arguments = std::make_shared<ReportArguments>();
  const auto configs = std::make_shared<std::array<std::string, 2>>();
  std::vector<Option> options{
      {"FILE", &arguments->file, "A results file", true},
      {"A", &configs->front(), "A config's name, or terms that match exactly one", true},
      {"B", &configs->back(), "The config to compare with; differences are A minus B", true},
      {"--task", &arguments->options.task, "The task, if the file has several"}};
  options.append_range(arguments->make_common_options());

  return {
      .name = "compare",
      .summary = "Test two configs against each other, and show where they differ",
      .examples = {"foldgrid compare results/example.h5 svm,c=1,features=all majority",
                   "foldgrid compare results/example.h5 c=1,features=-a c=1,features=all "
                   "--metric macro-f1 --format json"},
      .options = std::move(options),
      .run = [arguments, configs] {
        return arguments->write_document([&](const Results& results, const auto& resolved_options) {
          return analysis::make_comparison(results, configs->front(), configs->back(),
                                           resolved_options);
        });
      }};
}

}  // namespace foldgrid
