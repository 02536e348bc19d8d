#include "tests/fuzz/targets.hpp"

#include <algorithm>
#include <array>
#include <fstream>
#include <set>
#include <stdexcept>

#include "core/checksum.hpp"
#include "core/serialization.hpp"
#include "core/text.hpp"
#include "feature/features.hpp"
#include "learn/classifier.hpp"
#include "model_io/model_file.hpp"
#include "task/task.hpp"

namespace foldgrid::test {

class FuzzCase {
 public:
  FuzzCase(std::string_view bytes, std::filesystem::path directory)
      : directory_(std::move(directory)) {
    constexpr std::string_view kSeparator = "\n%%\n";
    options_ = bytes.substr(0, bytes.find('\n'));
    bytes.remove_prefix(std::min(bytes.size(), options_.size() + 1));
    for (std::size_t end = 0; (end = bytes.find(kSeparator)) != std::string_view::npos;) {
      sections_.push_back(bytes.substr(0, end));
      bytes.remove_prefix(end + kSeparator.size());
    }
    sections_.push_back(bytes);
  }

  [[nodiscard]] bool has_option(char option) const { return options_.contains(option); }

  [[nodiscard]] std::string_view get_section(std::size_t index) const {
    return index < sections_.size() ? sections_[index] : std::string_view();
  }

  /// Returns a path list for a TaskSpec: the written file, or no path if the section is empty.
  [[nodiscard]] std::vector<std::string> write_section(std::size_t index,
                                                       std::string_view extension) const {
    if (get_section(index).empty()) return {};
    return {write_file(std::to_string(index).append(extension), get_section(index))};
  }

  [[nodiscard]] std::string write_file(const std::string& name, std::string_view bytes) const {
    std::ofstream(directory_ / name, std::ios::binary) << bytes;
    return directory_ / name;
  }

 private:
  std::filesystem::path directory_;
  std::string_view options_;
  std::vector<std::string_view> sections_;
};

namespace {

void check_invariant(bool condition, const char* description) {
  if (!condition) throw std::logic_error(description);
}

void check_corpus(const Corpus& corpus) {
  std::uint32_t next_token = 0;
  for (const Sentence& sentence : corpus.sentences) {
    check_invariant(sentence.tokens.begin == next_token, "sentences are contiguous");
    check_invariant(sentence.document < corpus.documents.size(), "a sentence has a document");
    for (; next_token < sentence.tokens.end; ++next_token) {
      const std::uint32_t head = corpus.heads.at(next_token);
      check_invariant(head == kNoIndex || sentence.tokens.contains(head),
                      "heads stay in their sentence");
    }
  }
  check_invariant(next_token == corpus.get_token_count(), "every token has a sentence");
}

void check_task(const Task& task) {
  const std::vector<std::string>& ids = task.instances.ids;
  check_invariant(std::set(ids.begin(), ids.end()).size() == task.instances.size(),
                  "ids are unique");
  check_corpus(task.fields.corpus);
  for (const std::string& name : task.fields.get_names()) {
    check_invariant(task.fields.get_values(name).size() == ids.size(),
                    "a field has a row per instance");
  }
  for (std::uint32_t fold = 0; fold < task.folds.count; ++fold) {
    check_invariant(!get_test_indices(task.folds, {0, FoldId{fold}}).empty(), "no fold is empty");
  }
}

/// Section 0 is `train` and section 1 is `test`.
TaskSpec make_common_spec(const FuzzCase& input, const char* format,
                          std::string_view extension = "") {
  TaskSpec spec{.train = input.write_section(0, extension),
                .test = input.write_section(1, extension)};
  spec.format = format;
  spec.deduplicate = input.has_option('d');
  if (input.has_option('e')) spec.encoding = "EUC-JP";
  if (input.has_option('u')) spec.encoding = "UTF-16";
  if (input.has_option('x')) std::swap(spec.test, spec.extra_train);
  return spec;
}

void load_and_check(const FuzzCase& input, const TaskSpec& spec) {
  Notices notices;
  FoldSpec folds{.k = 2};
  if (input.has_option('r')) folds.assign = FoldAssignment::kRoundRobin;
  check_task(input.has_option('n') && !spec.train.empty() ? load_new_data(spec, spec.train, notices)
                                                          : load_task(spec, folds, notices));
}

void fuzz_table(const FuzzCase& input) {
  TaskSpec spec = make_common_spec(input, "table", input.has_option('t') ? ".tsv" : ".csv");
  if (input.has_option('c')) spec.columns = {"word", "label", "document"};
  if (input.has_option('f')) spec.fold = "fold";
  if (input.has_option('i')) spec.id = "id";
  if (input.has_option('s')) spec.split_by = "word";
  if (input.has_option('m')) spec.label_map = {{"a", "b"}, {"c", ""}};
  load_and_check(input, spec);
}

void fuzz_libsvm(const FuzzCase& input) {
  load_and_check(input, make_common_spec(input, "libsvm"));
}

void fuzz_columns(const FuzzCase& input) {
  TaskSpec spec = make_common_spec(input, "columns");
  spec.columns = {"form", "pos", "label"};
  if (input.has_option('w')) spec.where = {{"pos", {"N", "V"}}};
  load_and_check(input, spec);
}

void fuzz_treebank(const FuzzCase& input, const char* format) {
  TaskSpec spec = make_common_spec(input, format);
  if (input.has_option('a') || input.has_option('v')) {
    spec.instances = input.has_option('a') ? "adjective" : "adjectival-noun";
  } else {
    spec.label = "pos";
  }
  load_and_check(input, spec);
}

std::vector<std::string> write_parses(const FuzzCase& input, std::size_t section_index) {
  if (input.has_option('K')) return input.write_section(section_index, ".knp");
  return input.write_section(section_index, input.has_option('C') ? ".cabocha" : ".conllu");
}

/// Sections 2, 3 and 4 are the key, the sense map and the parses.
void fuzz_senseval(const FuzzCase& input) {
  TaskSpec spec = make_common_spec(input, "senseval");
  spec.key = input.write_section(2, ".key");
  for (const std::string& path : input.write_section(3, ".map")) spec.sensemap = path;
  spec.parses = write_parses(input, 4);
  load_and_check(input, spec);
}

/// Section 2 is the parses.
void fuzz_timeml(const FuzzCase& input) {
  TaskSpec spec = make_common_spec(input, "timeml", ".tml");
  spec.parses = write_parses(input, 2);
  spec.subtask = "DCT";
  for (const char* subtask : {"T2E", "E2E", "MAT"}) {
    if (input.has_option(subtask[0])) spec.subtask = subtask;
  }
  if (input.has_option('l')) spec.label_count = 17;
  if (input.has_option('m')) spec.agreement = "majority";
  load_and_check(input, spec);
}

/// Section 0 has one template per line, applied to tokens, a LIBSVM file or the table in section 1.
void fuzz_template(const FuzzCase& input) {
  TaskSpec spec;
  if (input.has_option('l')) {
    spec.train = {input.write_file("rows.libsvm", "1 1:1 4:0.5\n-1 0:2 4:1 900:-1\n")};
  } else if (input.has_option('t')) {
    spec.train = input.write_section(1, ".tsv");
  } else {
    spec.label = "pos";
    spec.train = {input.write_file("tokens.conllu",
                                   "1\tÉté\t1.5\tNOUN\tNA\t_\t2\tobj\t_\t_\n"
                                   "2\t見る\t-2\tVERB\t3\t_\t0\troot\t_\t_\n\n"
                                   "1\ttwo Words\t_\tX\t3\t_\t0\troot\t_\t_\n")};
  }
  Notices notices;
  const Task task = load_task(spec, {.k = 2}, notices);

  const TextFile text = decode_text("grid", std::string(input.get_section(0)), {});
  std::vector<TypeSpec> types{{.name = "t"}};
  for (const std::string_view line : split(trim(text.text), '\n'))
    types[0].templates.emplace_back(line);
  const Features features = extract_features(task, types, {input.has_option('g')}, notices);
  for (const EvidenceId evidence : features.dataset.types.at(0).rows.items) {
    check_invariant(!features.names->get_name(TypeId{0}, evidence).source.empty(),
                    "evidence has a name");
  }
}

/// Section 0 is new data, and section 1 a model file without its checksum.
void fuzz_model(const FuzzCase& input) {
  std::string bytes(input.get_section(1));
  for (const std::byte byte : pack(compute_checksum(std::as_bytes(std::span(bytes))))) {
    bytes += static_cast<char>(byte);
  }
  const SavedModel saved_model = read_model(input.write_file("1.model", bytes));
  Notices notices;
  const std::vector paths{input.write_file("0.csv", input.get_section(0))};
  const Task task = load_new_data(saved_model.task, paths, notices);
  const Dataset dataset = translate_to_model(saved_model, task, notices);
  const Classifier classifier(saved_model.model);
  for (std::size_t i = 0; i < dataset.size(); ++i) {
    check_invariant(
        to_index(classifier.classify(dataset, i).label) < saved_model.label_names.size(),
        "a predicted label has a name");
  }
}

constexpr std::array<FuzzTarget, 10> kFuzzTargets{{
    {"table", fuzz_table},
    {"libsvm", fuzz_libsvm},
    {"columns", fuzz_columns},
    {"conllu", [](const FuzzCase& input) { fuzz_treebank(input, "conllu"); }},
    {"knp", [](const FuzzCase& input) { fuzz_treebank(input, "knp"); }},
    {"cabocha", [](const FuzzCase& input) { fuzz_treebank(input, "cabocha"); }},
    {"senseval", fuzz_senseval},
    {"timeml", fuzz_timeml},
    {"template", fuzz_template},
    {"model", fuzz_model},
}};

}  // namespace

std::span<const FuzzTarget> get_fuzz_targets() { return kFuzzTargets; }

bool run_fuzz_case(const FuzzTarget& target, std::string_view bytes,
                   const std::filesystem::path& directory) {
  try {
    target.run(FuzzCase(bytes, directory));
    return true;
  } catch (const InputError&) {
    return false;
  }
}

}  // namespace foldgrid::test
