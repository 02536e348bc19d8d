#pragma once

#include <filesystem>
#include <memory>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/hash.hpp"
#include "core/notices.hpp"
#include "corpus/analyser.hpp"
#include "corpus/text_file.hpp"
#include "task/spec.hpp"

namespace foldgrid {

/// A file that a task was read from.
struct InputFile {
  std::string path;
  Digest digest;
};

/// Which key of the task named a file. kNew is data given to `predict`, which may lack labels.
enum class Role { kTrain, kExtraTrain, kTest, kNew };

/// Reads a task's input files, and records their digests for provenance.
class Source {
 public:
  Source(const TaskSpec& spec, Notices& notices) : spec_(&spec), notices_(&notices) {}

  [[nodiscard]] const TaskSpec& get_spec() const { return *spec_; }
  [[nodiscard]] Notices& get_notices() const { return *notices_; }
  [[nodiscard]] const std::vector<InputFile>& get_inputs() const { return inputs_; }

  /// The distinct files that match `patterns`, in byte order. Errors are reported at `key`.
  [[nodiscard]] std::vector<std::filesystem::path> find_files(std::span<const std::string> patterns,
                                                              std::string_view key) const;

  /// The task's `format`, else the one that the file's extension implies.
  [[nodiscard]] std::string get_format_name(const std::filesystem::path& file) const;

  std::string load_bytes(const std::filesystem::path& file);
  /// Decoded by the task's `encoding`.
  TextFile load_text(const std::filesystem::path& file);

  /// Appends a `columns`, `conllu`, `knp` or `cabocha` file to `corpus`.
  void read_tokens(const std::filesystem::path& file, Corpus& corpus, Role role = Role::kTrain);

  /// The analyser for the task's `parses`, else for its `tokenizer`; created on first use.
  Analyser& get_analyser();

 private:
  const TaskSpec* spec_;
  Notices* notices_;
  std::vector<InputFile> inputs_;
  std::set<std::string> loaded_paths_;
  std::unique_ptr<Analyser> analyser_;
};

}  // namespace foldgrid
