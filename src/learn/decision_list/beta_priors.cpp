#include "learn/decision_list/beta_priors.hpp"

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <tuple>
#include <utility>

// With R(x, m) = log x(x + 1)...(x + m - 1), evidence that occurs n times, k of them with the
// decision, adds R(a, k) + R(b, n - k) - R(a + b, n) to the log likelihood. Usually k is 0, so the
// sum is computed once per part for k = 0, and then corrected where k > 0.
namespace foldgrid::lists {

constexpr std::size_t kPowerCount = 17;
using PowerArray = std::array<double, kPowerCount>;
/// Indexed by a * kPowerCount + b.
using PriorArray = std::array<double, kPowerCount * kPowerCount>;

double get_power_of_two(std::size_t index) { return static_cast<double>(1U << index) * 0x1p-10; }

/// R(x, m) for some fixed values of x. Small m, by far the most common, uses a lookup table.
template <std::size_t Size>
class LogRisingFactorial {
 public:
  using Row = std::array<double, Size>;

  explicit LogRisingFactorial(double (*get_x)(std::size_t)) : table_(kTableSize) {
    for (std::size_t i = 0; i < Size; ++i) {
      x_[i] = get_x(i);
      log_gamma_x_[i] = compute_log_gamma(x_[i]);
      for (std::uint32_t m = 1; m < kTableSize; ++m) {
        table_[m][i] = table_[m - 1][i] + std::log(x_[i] + (m - 1));
      }
    }
  }

  void add(Row& sums, std::uint32_t m, double multiplicity) const {
    if (m < kTableSize) {
      for (std::size_t i = 0; i < Size; ++i) sums[i] += multiplicity * table_[m][i];
      return;
    }
    for (std::size_t i = 0; i < Size; ++i) {
      sums[i] += multiplicity * (compute_log_gamma(x_[i] + m) - log_gamma_x_[i]);
    }
  }

 private:
  static constexpr std::uint32_t kTableSize = 1024;

  // std::lgamma writes to a global.
  static double compute_log_gamma(double x) {
    int sign = 0;
    return lgamma_r(x, &sign);
  }

  Row x_{};
  Row log_gamma_x_{};
  std::vector<Row> table_;
};

const LogRisingFactorial<kPowerCount>& get_power_table() {
  static const LogRisingFactorial<kPowerCount> table(get_power_of_two);
  return table;
}

const LogRisingFactorial<kPowerCount * kPowerCount>& get_sum_table() {
  static const LogRisingFactorial<kPowerCount * kPowerCount> table([](std::size_t i) {
    return get_power_of_two(i / kPowerCount) + get_power_of_two(i % kPowerCount);
  });
  return table;
}

/// The number of evidence ids with each (owner, n, k), where the owner is a decision, or with k = 0
/// a part. A fold's histogram holds the differences from its task's.
class Histogram {
 public:
  using Key = std::tuple<std::uint32_t, std::uint32_t, std::uint32_t>;
  using Entry = std::pair<Key, int>;

  void add(std::size_t owner_index, std::uint32_t n, std::uint32_t k, int multiplicity) {
    pending_counts_[{static_cast<std::uint32_t>(owner_index), n, k}] += multiplicity;
  }

  /// Replaces the entries by those added since the last call.
  void commit_entries() {
    entries_.assign(pending_counts_.begin(), pending_counts_.end());
    std::ranges::sort(entries_);
    pending_counts_.clear();
  }

  /// One owner's entries, in order, with `changes` applied.
  [[nodiscard]] std::vector<Entry> merge(const Histogram& changes, std::size_t owner_index) const {
    std::vector<Entry> sums;
    std::ranges::merge(find_entries(owner_index), changes.find_entries(owner_index),
                       std::back_inserter(sums));
    for (std::size_t i = 1; i < sums.size(); ++i) {
      if (sums[i].first != sums[i - 1].first) continue;
      sums[i].second += std::exchange(sums[i - 1].second, 0);
    }
    std::erase_if(sums, [](const Entry& entry) { return entry.second == 0; });
    return sums;
  }

 private:
  [[nodiscard]] std::span<const Entry> find_entries(std::size_t owner_index) const {
    const auto get_owner = [](const Entry& entry) -> std::size_t { return get<0>(entry.first); };
    return std::ranges::equal_range(entries_, owner_index, {}, get_owner);
  }

  absl::flat_hash_map<Key, int> pending_counts_;
  std::vector<Entry> entries_;
};

struct Histograms {
  Histogram by_part;
  Histogram by_decision;

  void add(std::span<const DecisionCount> counts, const TaskLabels& labels, int sign) {
    if (counts.empty()) return;
    std::uint32_t n = 0;
    for (const DecisionCount& entry : counts) n += entry.count;
    by_part.add(to_index(labels.decision_parts[counts.front().decision]), n, 0, sign);
    for (const auto [decision, k] : counts) by_decision.add(decision, n, k, sign);
  }

  void commit_entries() {
    by_part.commit_entries();
    by_decision.commit_entries();
  }
};

/// The log likelihood of a decision that occurs with none of a part's evidence.
struct PartLikelihood {
  PriorArray sums{};
  /// Differences below this are rounding errors.
  double tolerance = 0;
};

PartLikelihood compute_part_likelihood(std::span<const Histogram::Entry> entries) {
  constexpr double kTolerancePerCount = 1e-11;
  PartLikelihood part;
  PowerArray b_terms{};
  for (const auto& [key, multiplicity] : entries) {
    const std::uint32_t n = get<1>(key);
    get_power_table().add(b_terms, n, multiplicity);
    get_sum_table().add(part.sums, n, -multiplicity);
    part.tolerance += kTolerancePerCount * n * multiplicity;
  }
  for (std::size_t i = 0; i < part.sums.size(); ++i) part.sums[i] += b_terms[i % kPowerCount];
  return part;
}

BetaPrior fit_prior(const PartLikelihood& part, std::span<const Histogram::Entry> entries) {
  PowerArray a_terms{};
  PowerArray b_terms{};
  for (const auto& [key, multiplicity] : entries) {
    const auto [decision, n, k] = key;
    get_power_table().add(a_terms, k, multiplicity);
    get_power_table().add(b_terms, n - k, multiplicity);
    get_power_table().add(b_terms, n, -multiplicity);
  }
  PriorArray sums = part.sums;
  for (std::size_t a = 0; a < kPowerCount; ++a) {
    double* row = &sums[a * kPowerCount];
    for (std::size_t b = 0; b < kPowerCount; ++b) row[b] += a_terms[a] + b_terms[b];
  }
  const double threshold = std::ranges::max(sums) - part.tolerance;
  const auto is_maximal = [&](double sum) { return sum >= threshold; };
  const std::size_t index = std::ranges::find_if(sums, is_maximal) - sums.begin();
  return {.a = get_power_of_two(index / kPowerCount), .b = get_power_of_two(index % kPowerCount)};
}

struct BetaPriors::State {
  FoldCounts* counts = nullptr;
  Histograms task;
  Histograms changes;
  /// Empty until the fold's `changes` have been computed.
  absl::flat_hash_map<Decision, BetaPrior> priors;
  /// A cache, by part.
  std::map<std::size_t, PartLikelihood> parts;
};

BetaPriors::BetaPriors(FoldCounts& counts) : state_(std::make_unique<State>(&counts)) {
  const RaggedArray<DecisionCount>& rows = counts.get_task_counts().decision_counts;
  const TaskLabels& labels = counts.get_holdout().get_task_labels();
  for (std::size_t i = 0; i < rows.size(); ++i) state_->task.add(rows[i], labels, +1);
  state_->task.commit_entries();
}

BetaPriors::~BetaPriors() = default;

void BetaPriors::clear_fold_cache() {
  state_->priors.clear();
  state_->parts.clear();
}

BetaPrior BetaPriors::get_prior(Decision decision) {
  auto& [counts, task, changes, priors, parts] = *state_;
  if (const auto cache_entry = priors.find(decision); cache_entry != priors.end())
    return cache_entry->second;

  const TaskLabels& labels = counts->get_holdout().get_task_labels();
  if (priors.empty()) {
    for (const EvidenceId evidence : counts->get_changed_evidence()) {
      changes.add(counts->get_task_counts().decision_counts[to_index(evidence)], labels, -1);
      changes.add(counts->count_decisions(evidence), labels, +1);
    }
    changes.commit_entries();
  }

  const std::size_t part = to_index(labels.decision_parts[decision]);
  constexpr std::size_t kMaxCachedParts = 256;
  if (parts.size() > kMaxCachedParts) parts.clear();
  const auto [entry, is_new] = parts.try_emplace(part);
  if (is_new) entry->second = compute_part_likelihood(task.by_part.merge(changes.by_part, part));
  const auto entries = task.by_decision.merge(changes.by_decision, decision);
  return priors[decision] = fit_prior(entry->second, entries);
}

}  // namespace foldgrid::lists
