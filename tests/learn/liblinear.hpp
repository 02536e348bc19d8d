#pragma once

#include <linear.h>

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "dual_bound.hpp"
#include "learn/learner.hpp"

namespace foldgrid::test {

/// One part of an SVM cell as LIBLINEAR's matrices: the oracle of the tests.
class LiblinearCell {
 public:
  struct ModelDeleter {
    void operator()(model* trained_model) const { free_and_destroy_model(&trained_model); }
  };
  using ModelPointer = std::unique_ptr<model, ModelDeleter>;
  enum class Solver : std::uint8_t { kDual, kPrimal };

  LiblinearCell(const Dataset& dataset, const Cell& cell, PartId part = {});

  [[nodiscard]] bool has_training_rows() const { return !targets_.empty(); }

  /// An `eps` of 0 selects the solver's default.
  [[nodiscard]] ModelPointer train(Solver solver = Solver::kDual, double eps = 0);

  /// The primal objective of each problem, by label rank.
  [[nodiscard]] std::vector<double> compute_objectives(const model& trained_model) const;
  [[nodiscard]] std::vector<double> compute_objectives(const LinearModel& linear_model) const;

  /// The problem whose positive label has `rank`.
  [[nodiscard]] BinaryProblem make_binary_problem(std::size_t rank) const;

 private:
  struct ColumnSource {
    TypeId type{};
    EvidenceId evidence{};
  };

  void add_row(std::uint32_t instance, const std::vector<std::vector<int>>& feature_indices);
  [[nodiscard]] problem make_problem();
  [[nodiscard]] parameter make_parameters(Solver solver, double eps);
  [[nodiscard]] std::size_t count_problems() const;
  [[nodiscard]] double compute_objective(std::size_t rank, std::span<const double> weights) const;

  const Dataset* dataset_;
  PartId part_;
  double c_;
  bool is_hinge_;
  bool has_bias_;
  /// By label rank.
  std::vector<int> labels_;
  std::vector<double> label_weights_;
  /// By LIBLINEAR's index minus 1; the bias comes after them.
  std::vector<ColumnSource> columns_;
  RaggedArray<feature_node> rows_;
  std::vector<feature_node*> row_pointers_;
  std::vector<double> targets_;
};

}  // namespace foldgrid::test
