#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "feature/dataset.hpp"
#include "learn/linear/primal/table.hpp"

namespace foldgrid::linear {

inline constexpr std::uint32_t kBiasColumn = 0;

struct Column {
  TypeId type{};
  EvidenceId evidence{};
};

/// The one trainable row in which a folded column occurs.
struct Owner {
  std::uint32_t row = 0;
  float value = 0;
};

/// One type's contribution to a row's squared length.
struct TypeLength {
  TypeId type{};
  float shared_length = 0;
  float folded_length = 0;
  std::uint32_t shared_entry_count = 0;
};

/// The instances of one part, as a sparse matrix for training.
///
/// If the solver supports it, a singleton column (evidence of a single trainable row) is *folded*:
/// it needs no weight during training and only adds to that row's diagonal. All other columns are
/// *shared*. The relative order of rows and columns is independent of the set of types, so that no
/// sum depends on the types outside a config.
struct Matrix {
  /// By row. The trainable ones come first, in a seeded random order.
  std::vector<std::uint32_t> instances;
  std::vector<LabelId> labels;
  std::uint32_t trainable_count = 0;

  /// Each row's columns, without the bias. A trainable row lists only its shared columns.
  RaggedArray<std::uint32_t> rows;
  /// Indexed like `rows.items`; empty if every value is 1.
  std::vector<float> values;

  /// The bias, the shared columns by descending frequency, then the folded ones that a test-only
  /// row has, then the other folded ones.
  std::vector<Column> columns;
  std::uint32_t shared_end = 0;
  std::uint32_t tested_end = 0;
  /// For the columns from `shared_end` on.
  std::vector<Owner> owners;

  /// Trainable rows that have the same lengths share a profile.
  std::vector<std::uint32_t> row_profiles;
  RaggedArray<TypeLength> profiles;

  /// For the primal solver. The rows are then in instance order and have one empty profile, and no
  /// column is folded.
  std::optional<Table> table;

  [[nodiscard]] float get_value(std::size_t item) const {
    return values.empty() ? 1 : values[item];
  }
};

/// The instances and the evidence that go into a matrix.
struct MatrixSource {
  const Dataset& dataset;
  /// Both ascending. No weight depends on the test-only instances.
  std::vector<std::uint32_t> trainable_instances;
  std::vector<std::uint32_t> test_only_instances;
  /// By TypeId; null omits a type.
  std::vector<const TypeEvidence*> types;
  /// If false, singleton columns are shared columns too.
  bool is_folding_enabled = false;
  /// Whether to set `Matrix::table`. It excludes folding.
  bool is_table = false;
};

/// One matrix per part.
std::vector<Matrix> build_matrices(const MatrixSource& source);

}  // namespace foldgrid::linear
