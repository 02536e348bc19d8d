#pragma once

#include <span>
#include <string>
#include <vector>

#include "grid/prepare.hpp"

/// The lines that `features` prints, without their line ends.
namespace foldgrid {

/// Formats each type's evidence as one TSV cell. The constructor escapes all evidence names once.
class EvidenceFormatter {
 public:
  /// `columns` are type names, ascending; one that the task lacks stays empty.
  EvidenceFormatter(const GridTask& task, const PreparedTask& prepared_task,
                    std::span<const std::string> columns);

  /// Each cell follows a tab.
  void append(std::string& line, std::size_t instance) const;

 private:
  struct Column {
    const TypeEvidence* type = nullptr;
    RaggedArray<char> escaped_names;
  };
  std::vector<Column> columns_;
};

/// Writes instances as LIBSVM rows.
class LibsvmFormatter {
 public:
  explicit LibsvmFormatter(const Dataset& dataset);

  /// The label itself if all labels are distinct integers; otherwise its `LabelId` plus 1.
  [[nodiscard]] int get_label_number(std::size_t instance) const;

  /// Feature indices start at 1, and are consecutive across types.
  void append(std::string& line, std::size_t instance) const;

 private:
  const Dataset* dataset_;
  std::vector<int> label_numbers_;
};

}  // namespace foldgrid
