#include <algorithm>
#include <cstdio>
#include <format>
#include <iterator>
#include <memory>
#include <print>

#include "cli/command.hpp"
#include "cli/key_hint.hpp"
#include "cli/tsv.hpp"
#include "core/parallel.hpp"
#include "learn/classifier.hpp"
#include "model_io/model_file.hpp"
#include "task/label_mismatch.hpp"

namespace foldgrid {
namespace {

struct PredictArguments {
  std::string model;
  std::vector<std::string> data;
  std::vector<std::string> parses;
  std::string format;
  std::string encoding;
};

/// Text that is tokenized differently from the training data would match little evidence.
void check_parses(const SavedModel& saved_model, const PredictArguments& arguments) {
  if (saved_model.needs_parses != arguments.parses.empty()) return;
  throw InputError({arguments.model},
                   saved_model.needs_parses
                       ? "this model was trained with `parses`; pass those of DATA with --parses"
                       : "this model was trained without `parses`; omit --parses");
}

std::vector<LabelId> classify_instances(const Model& model, const Dataset& dataset) {
  constexpr std::size_t kBlockSize = 4096;
  const Classifier classifier(model);
  std::vector<LabelId> labels(dataset.size());
  parallel_for((labels.size() + kBlockSize - 1) / kBlockSize, [&](std::size_t block) {
    const std::size_t end = std::min(labels.size(), (block + 1) * kBlockSize);
    for (auto i = block * kBlockSize; i < end; ++i)
      labels[i] = classifier.classify(dataset, i).label;
  });
  return labels;
}

void warn_of_unknown_gold_labels(const Instances& instances,
                                 std::span<const std::string> label_names, Notices& notices) {
  std::map<std::string, std::size_t> counts;
  for (const LabelId gold : instances.gold.items) ++counts[instances.label_names[to_index(gold)]];
  const std::set known_labels(label_names.begin(), label_names.end());
  const LabelMismatch mismatch = find_label_mismatch(counts, known_labels);
  if (!mismatch.is_almost_all_unknown() && !mismatch.has_systematic_variants()) return;
  notices.warn(std::format(
      "{} of {} gold labels, such as \"{}\", are none of the model's labels ({}), so the accuracy "
      "counts them as wrong",
      mismatch.unknown_count, mismatch.total_count, mismatch.counterparts.begin()->first,
      format_label_list(known_labels)));
}

void print_predicted_labels(const Task& input_task, std::span<const LabelId> predicted_labels,
                            std::span<const std::string> label_names) {
  const Instances& instances = input_task.instances;
  std::fputs("id\tgold\tpredicted\tfile\tline\n", stdout);
  std::size_t labelled_count = 0;
  std::size_t correct_count = 0;
  std::string line;
  for (std::size_t i = 0; i < instances.size(); ++i) {
    const std::string& label = label_names[to_index(predicted_labels[i])];
    line.clear();
    append_tsv_cell(line, instances.ids[i]);
    append_gold_cell(line += '\t', instances, i);
    for (const LabelId gold : instances.gold[i]) {
      correct_count += instances.label_names[to_index(gold)] == label ? 1 : 0;
    }
    labelled_count += instances.gold[i].empty() ? 0 : 1;
    append_tsv_cell(line += '\t', label);
    const Origin& origin = input_task.fields.origins[i];
    append_tsv_cell(line += '\t', input_task.fields.corpus.strings[origin.file]);
    std::format_to(std::back_inserter(line), "\t{}\n", origin.line);
    std::fwrite(line.data(), 1, line.size(), stdout);
  }
  if (labelled_count == 0) return;
  std::fflush(stdout);
  std::print(stderr, "{} of {} labelled instances are right ({:.2f}%)\n", correct_count,
             labelled_count,
             100 * static_cast<double>(correct_count) / static_cast<double>(labelled_count));
}

ExitStatus predict_labels(const PredictArguments& arguments) {
  SavedModel saved_model = read_model(arguments.model);
  check_parses(saved_model, arguments);
  TaskSpec& spec = saved_model.task;
  spec.parses = arguments.parses;
  if (!arguments.format.empty()) spec.format = arguments.format;
  if (!arguments.encoding.empty()) spec.encoding = arguments.encoding;
  // If the model file stores no number formats, those of the label field are its label names.
  spec.number_formats.try_emplace(spec.get_label_or_default(), saved_model.label_names);

  Notices notices;
  constexpr std::string_view kHint =
      "`predict` takes the task's keys from the model; --encoding and --format override them";
  const Task input_task =
      call_with_key_hint(kHint, [&] { return load_new_data(spec, arguments.data, notices); });
  const Dataset dataset = translate_to_model(saved_model, input_task, notices);
  warn_of_unknown_gold_labels(input_task.instances, saved_model.label_names, notices);
  print_notices(notices);
  print_predicted_labels(input_task, classify_instances(saved_model.model, dataset),
                         saved_model.label_names);
  return ExitStatus::kSuccess;
}

}  // namespace

Command make_predict_command() {
  const auto arguments = std::make_shared<PredictArguments>();
  return {
      .name = "predict",
      .summary = "Label new data with a saved model, as TSV",
      .examples = {"foldgrid predict best.model new.csv > labels.tsv",
                   "foldgrid predict links.model 'new/*.tml' --parses 'new/*.conllu'"},
      .options = {{"MODEL", &arguments->model, "A file that `foldgrid train` wrote", true},
                  {"DATA", &arguments->data, "Files or globs, with or without labels", true},
                  {"--parses", &arguments->parses, "The data's parses, if the task had `parses`"},
                  {"--format", &arguments->format, "The data's format, if not that of the task"},
                  {"--encoding", &arguments->encoding,
                   "The data's encoding, if not that of the task"}},
      .run = [arguments] { return predict_labels(*arguments); }};
}

}  // namespace foldgrid
