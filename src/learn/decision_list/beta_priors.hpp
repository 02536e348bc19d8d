#pragma once

#include <memory>

#include "learn/decision_list/counts.hpp"

namespace foldgrid::lists {

struct BetaPrior {
  double a = 0;
  double b = 0;
};

/// For one type, the prior on the probability of a decision given evidence of its part: the powers
/// of two from 2^-10 to 2^6 that maximize the beta-binomial likelihood of the training counts. Ties
/// within rounding error are broken by the smallest a, then the smallest b.
class BetaPriors {
 public:
  /// `counts` must outlive it.
  explicit BetaPriors(FoldCounts& counts);
  ~BetaPriors();

  BetaPrior get_prior(Decision decision);
  void clear_fold_cache();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace foldgrid::lists
