#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "corpus/table.hpp"
#include "task/kinds.hpp"

/// The tables of input formats and instance kinds. Each has one row per entry in formats.cpp.
namespace foldgrid {

/// Appends one instance per row of `file` to `fields`.
using RowReader = void (*)(Source& source, const std::filesystem::path& file, Role role,
                           Fields& fields);
using TreebankReader = void (*)(const TextFile& file, Corpus& corpus, Notices& notices);

struct InputFormat {
  std::string name;
  /// The lowercase extensions that identify the format.
  std::vector<std::string> extensions;
  /// The supported values of `instances`. The first is the default.
  std::vector<std::string> kinds;
  /// The format-specific task keys that it accepts.
  std::vector<std::string> keys;
  /// Null unless `kinds` contains "rows".
  RowReader read_rows = nullptr;
  /// Null unless the format can serve as `parses`.
  TreebankReader read_treebank = nullptr;
};

struct InstanceKind {
  std::string name;
  void (*add_instances)(Source& source, Files files, Role role, Fields& fields) = nullptr;
  /// The kind-specific task keys that it accepts.
  std::vector<std::string> keys;
  /// The default of `split_by`.
  std::string split_by;
  /// Whether deduplication compares the sentence that contains an instance.
  bool includes_sentence = false;
};

void read_table_rows(Source& source, const std::filesystem::path& file, Role role, Fields& fields);
void read_libsvm_rows(Source& source, const std::filesystem::path& file, Role role, Fields& fields);

/// Appends the rows of `table` to `fields`, matching its columns by name with those of earlier
/// files. The last step of a RowReader for named columns.
void append_table(Table table, const std::string& file, Role role, Fields& fields,
                  Notices& notices);

/// Null where the extension implies no format.
const InputFormat* find_format_by_extension(const std::filesystem::path& file);

/// The task's `format`, else the one that the extension implies, else an InputError.
const InputFormat& find_format(const TaskSpec& spec, const std::filesystem::path& file);

/// The task's `instances`, else the format's default. Throws InputError if `format` does not
/// support that kind, or if the task has a key that neither accepts.
const InstanceKind& find_instance_kind(const TaskSpec& spec, const InputFormat& format);

}  // namespace foldgrid
