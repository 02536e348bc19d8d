#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "feature/column.hpp"
#include "feature/features.hpp"

namespace foldgrid {

/// What one template gives each instance.
struct TemplateColumn {
  std::string source;
  std::shared_ptr<const ValueColumn> column;
};

/// What the evidence ids of one type stand for.
class TypeNames {
 public:
  /// Fills in the evidence of `type`, from the columns of its templates in their order.
  void assemble_evidence(std::span<const TemplateColumn> templates, const Dataset& dataset,
                         TypeEvidence& type);

  [[nodiscard]] EvidenceName get_name(EvidenceId evidence) const;

 private:
  /// The values of the templates are numbered on from one to the next.
  struct TemplateValues {
    std::uint64_t first_value = 0;
    std::string source;
    std::shared_ptr<const ColumnValues> values;
  };

  std::vector<TemplateValues> templates_;
  std::uint64_t value_count_ = 0;
  /// By EvidenceId, part * value_count_ + value.
  std::vector<std::uint64_t> keys_;
};

}  // namespace foldgrid
