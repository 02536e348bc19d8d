#include <format>
#include <memory>
#include <print>

#include "cli/command.hpp"
#include "cli/max_cells.hpp"
#include "corpus/parser_input.hpp"
#include "grid/grid.hpp"
#include "task/kinds.hpp"

namespace foldgrid {
namespace {

struct SentencesArguments {
  std::string grid;
  GridOptions grid_options;
  std::string task;
  std::string format = "text";
};

std::vector<RawDocument> read_raw_documents(Source& source, const std::filesystem::path& file) {
  const std::string format = source.get_format_name(file);
  if (format == "senseval") return read_lexical_sample_texts(source, file);
  if (format == "timeml") return read_temporal_link_texts(source, file);
  throw InputError(
      source.get_spec().locations.table,
      std::format("{} is {} data, and only senseval and timeml files have running text "
                  "to parse; select such a task with --task",
                  file.string(), format));
}

ExitStatus print_sentences(const SentencesArguments& arguments) {
  const Grid grid = read_grid(arguments.grid, arguments.grid_options);
  const TaskSpec& spec = find_task(grid, arguments.task).spec;
  Notices notices;
  Source source(spec, notices);
  ParserInput input(arguments.format,
                    spec.tokenizer == "mecab" ? Tokenizer::kMecab : Tokenizer::kIcu);

  for (const auto& [key, patterns] : {std::pair{"train", &spec.train},
                                      {"extra_train", &spec.extra_train},
                                      {"test", &spec.test}}) {
    for (const auto& file : source.find_files(*patterns, key)) {
      for (const RawDocument& document : read_raw_documents(source, file)) input.add(document);
    }
  }
  std::print("{}", input.get_text());
  print_notices(notices);
  return ExitStatus::kSuccess;
}

}  // namespace

Command make_sentences_command() {
  auto arguments = std::make_shared<SentencesArguments>();
  return {
      .name = "sentences",
      .summary = "Print a Senseval or TimeML task's sentences, as parser input for `parses`",
      .examples = {"foldgrid sentences senses.toml --format knp | jumanpp | knp -tab > parses.knp",
                   "foldgrid sentences senses.toml --format cabocha | cabocha -f1 > parses.cabocha",
                   "foldgrid sentences time.toml --task DCT --format conllu > to-parse.conllu"},
      .options = {{"GRID", &arguments->grid, "The grid file", true},
                  {"--task", &arguments->task, "The task, if the grid has several"},
                  {"--format",
                   &arguments->format,
                   "text (default): one sentence per line. The others add document ids that the "
                   "parser preserves",
                   false,
                   {"text", "conllu", "knp", "cabocha"}},
                  make_max_cells_option(arguments->grid_options.max_cells)},
      .run = [arguments] { return print_sentences(*arguments); }};
}

}  // namespace foldgrid
