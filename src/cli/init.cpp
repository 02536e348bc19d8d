#include <memory>
#include <print>

#include "cli/command.hpp"
#include "cli/key_hint.hpp"
#include "core/text.hpp"
#include "grid/init/initial_grid.hpp"

namespace foldgrid {
namespace {

struct InitArguments {
  TaskSpec spec;
  std::string columns;
};

ExitStatus print_initial_grid(InitArguments arguments) {
  TaskSpec& spec = arguments.spec;
  for (std::string* name : {&spec.label, &spec.id, &spec.group, &arguments.columns})
    *name = to_nfc(*name);
  if (!arguments.columns.empty()) {
    for (const std::string_view name : split(arguments.columns, ','))
      spec.columns.emplace_back(trim(name));
  }
  Notices notices;
  constexpr std::string_view kHint =
      "`init` takes a task's keys as options: --label, --columns, --encoding ...";
  const auto generate_grid = [&] { return generate_initial_grid(std::move(spec), notices); };
  std::print("{}", call_with_key_hint(kHint, generate_grid));
  print_notices(notices);
  return ExitStatus::kSuccess;
}

}  // namespace

Command make_init_command() {
  auto arguments = std::make_shared<InitArguments>();
  TaskSpec& spec = arguments->spec;
  return {
      .name = "init",
      .summary = "Print a commented starter grid for your data",
      .examples = {"foldgrid init patients.csv --label outcome > grid.toml",
                   "foldgrid init train.conllu --label pos --test test.conllu > grid.toml",
                   "foldgrid init train.txt --format columns --columns form,pos,chunk > grid.toml",
                   "foldgrid init 'timebank/*.tml' > grid.toml"},
      .options = {{"DATA", &spec.train, "The training data: files or globs", true},
                  {"--label", &spec.label, "The column or token field to predict"},
                  {"--id", &spec.id, "The column that names each instance"},
                  {"--group", &spec.group, "The column whose rows must stay in one fold"},
                  {"--test", &spec.test, "A fixed test set, instead of cross-validation"},
                  {"--format", &spec.format, "The input format (default: detected)"},
                  {"--encoding", &spec.encoding, "The encoding, if it is not UTF-8"},
                  {"--delimiter", &spec.delimiter, "The field delimiter of a table"},
                  {"--columns", &arguments->columns, "Names for a file without a header: a,b,c"},
                  {"--instances", &spec.instances,
                   "For a treebank: tokens, adjective or adjectival-noun"},
                  {"--key", &spec.key, "The answer key of a Senseval test set"},
                  {"--parses", &spec.parses, "Parses of Senseval or TimeML text"}},
      .run = [arguments] { return print_initial_grid(*arguments); }};
}

}  // namespace foldgrid
