#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/error.hpp"
#include "core/notices.hpp"
#include "feature/dataset.hpp"
#include "task/task.hpp"

namespace foldgrid {

/// A feature type as written: templates, or for LIBSVM data index ranges. With none at all it is
/// the default type, which holds every index of LIBSVM data and is an error for any other.
struct TypeSpec {
  std::string name;
  std::vector<std::string> templates;
  Location location;
};

/// What `bins` and `number` learnt, by the call's canonical text.
using Scales = std::map<std::string, std::vector<double>>;

/// The name of a piece of evidence. Equal names mean equal evidence, in any dataset.
struct EvidenceName {
  PartId part{};
  /// The template's canonical text.
  std::string source;
  std::string value;
};

/// Formats evidence names on demand. It reads the Task that it was made from, which must not move.
class EvidenceNames {
 public:
  EvidenceNames() = default;
  EvidenceNames(const EvidenceNames&) = delete;
  EvidenceNames& operator=(const EvidenceNames&) = delete;
  virtual ~EvidenceNames() = default;

  [[nodiscard]] virtual EvidenceName get_name(TypeId type, EvidenceId evidence) const = 0;
};

struct Features {
  Dataset dataset;
  Scales scales;
  std::unique_ptr<EvidenceNames> names;
};

struct FeatureOptions {
  bool allow_gold_context = false;
  /// A saved model's scales, to use instead of fitting. A field without any value is then no error.
  const Scales* scales = nullptr;
  /// The instances not to fit on. By default, those that are not from the `train` files.
  std::optional<std::span<const std::uint32_t>> excluded;
};

/// Applies the templates of `types`, which are sorted by name, to every instance.
Features extract_features(const Task& task, std::span<const TypeSpec> types,
                          const FeatureOptions& options, Notices& notices);

}  // namespace foldgrid
