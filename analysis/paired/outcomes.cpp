#include "analysis/paired/outcomes.hpp"

#include <bit>
#include <cstring>
#include <ranges>

namespace foldgrid::analysis {
namespace {

constexpr std::size_t kWordBits = 64;

/// Bit i is set if a[i] != b[i]; requires `count` <= kWordBits.
std::uint64_t compute_mismatch_bits(const LabelId* a, const LabelId* b, std::size_t count) {
  static_assert(std::endian::native == std::endian::little);
  std::array<std::uint8_t, kWordBits> is_different{};
#pragma omp simd
  for (std::size_t i = 0; i < count; ++i) is_different[i] = a[i] != b[i] ? 1 : 0;
  std::uint64_t word = 0;
  for (std::size_t offset = 0; offset < kWordBits; offset += 8) {
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, &is_different[offset], sizeof bytes);
    // The product gathers the low bit of each byte in its top byte.
    word |= (bytes * 0x0102040810204080U >> 56U) << offset;
  }
  return word;
}

std::vector<std::uint64_t> compute_error_bits(const TestSet& set,
                                              std::span<const LabelId> predicted) {
  const std::span<const LabelId> gold = set.first_gold;
  std::vector<std::uint64_t> words;
  words.reserve(gold.size() / kWordBits + 1);
  for (std::size_t offset = 0; offset < gold.size(); offset += kWordBits) {
    words.push_back(compute_mismatch_bits(&predicted[offset], &gold[offset],
                                          std::min(kWordBits, gold.size() - offset)));
  }
  for (const std::uint32_t instance : set.multi_gold_indices) {
    if (!is_correct(set.instances.gold[instance], predicted[instance])) continue;
    words[instance / kWordBits] &= ~(std::uint64_t{1} << instance % kWordBits);
  }
  return words;
}

template <class Visit>
void for_each_bit(std::uint64_t bits, std::size_t word, const Visit& visit) {
  for (; bits != 0; bits &= bits - 1) visit(word * kWordBits + std::countr_zero(bits));
}

}  // namespace

Outcomes::Outcomes(const TestSet& set, Predictions predictions) : set_(&set) {
  for (const auto& repeat : predictions) error_bits_.push_back(compute_error_bits(set, repeat));
  if (!set.metric.is_accuracy()) predictions_ = std::move(predictions);
}

Outcomes Outcomes::select_repeat(std::size_t repeat) const {
  Outcomes outcomes(set_->get_single_run(), {});
  outcomes.error_bits_.push_back(error_bits_[repeat]);
  if (!predictions_.empty()) outcomes.predictions_.push_back(predictions_[repeat]);
  return outcomes;
}

std::vector<std::uint32_t> Outcomes::count_errors(const Partition& partition,
                                                  std::span<const Bits> error_bits) {
  std::vector<std::uint32_t> counts(partition.size());
  for (const Bits& repeat : error_bits) {
    for (std::size_t word = 0; word < repeat.size(); ++word) {
      for_each_bit(repeat[word], word, [&](std::size_t i) { ++counts[partition.row_indices[i]]; });
    }
  }
  return counts;
}

double Outcomes::compute_pooled_score() const {
  if (set_->metric.is_accuracy()) {
    std::uint64_t error_count = 0;
    for (const auto word : std::views::join(error_bits_)) error_count += std::popcount(word);
    return 1 - compute_ratio(error_count, set_->get_prediction_count());
  }
  Scores pooled_scores(set_->instances);
  for (const std::vector<LabelId>& repeat : predictions_)
    pooled_scores.add(repeat, set_->test_indices);
  return set_->metric.compute(pooled_scores);
}

std::vector<double> Outcomes::compute_scores(const Partition& partition, std::size_t repeat) const {
  std::vector<double> scores(partition.size());
  if (set_->metric.is_accuracy()) {
    const auto error_counts = count_errors(partition, {&error_bits_[repeat], 1});
    for (std::size_t row = 0; row < scores.size(); ++row) {
      scores[row] = 1 - compute_ratio(error_counts[row], partition.members[row].size());
    }
    return scores;
  }
  for (std::size_t row = 0; row < scores.size(); ++row) {
    scores[row] = set_->metric.compute(
        Scores(set_->instances).add(predictions_[repeat], partition.members[row]));
  }
  return scores;
}

void Outcomes::add_instance_sums(std::span<const std::uint32_t> indices, std::size_t repeat,
                                 UnitSumsBuilder& builder) const {
  const Instances& instances = set_->instances;
  const bool is_per_label = set_->metric.resampling == Metric::Resampling::kLabelCounts;
  const LabelId* predicted = predictions_[repeat].data();
  const std::uint64_t* error_bits = error_bits_[repeat].data();
  for (const std::uint32_t i : indices) {
    const std::size_t first_slot = kSlotsPerLabel * to_index(predicted[i]);
    if ((error_bits[i / kWordBits] >> i % kWordBits & 1U) == 0) {
      if (is_per_label) builder.add(first_slot + kTruePositiveSlot, 1);
    } else if (is_per_label) {
      builder.add(kSlotsPerLabel * to_index(set_->first_gold[i]) + kFalseNegativeSlot, 1);
      builder.add(first_slot + kFalsePositiveSlot, 1);
    } else {
      const Scoring& scoring = instances.scorings[set_->metric.scoring_index];
      builder.add(0, 1 - compute_credit(scoring, instances.gold[i], predicted[i]));
    }
  }
}

UnitSums Outcomes::compute_sums(const Partition& partition) const {
  const Metric& metric = set_->metric;
  const bool is_per_label = metric.resampling == Metric::Resampling::kLabelCounts;
  const std::size_t label_count = set_->instances.label_names.size();
  UnitSumsBuilder builder(metric, is_per_label ? kSlotsPerLabel * label_count : 1);
  if (metric.is_accuracy()) {
    for (const std::uint32_t error_count : count_errors(partition, error_bits_)) {
      builder.add(0, error_count);
      builder.end_unit();
    }
    return builder.finish();
  }
  for (std::size_t row = 0; row < partition.size(); ++row) {
    for (std::size_t repeat = 0; repeat < error_bits_.size(); ++repeat) {
      add_instance_sums(partition.members[row], repeat, builder);
    }
    builder.end_unit();
  }
  return builder.finish();
}

Agreement Outcomes::count_agreement(const Outcomes& b) const {
  Agreement table;
  for (std::size_t word = 0; word < error_bits_[0].size(); ++word) {
    table.a_only += std::popcount(~error_bits_[0][word] & b.error_bits_[0][word]);
    table.b_only += std::popcount(error_bits_[0][word] & ~b.error_bits_[0][word]);
    table.both_incorrect += std::popcount(error_bits_[0][word] & b.error_bits_[0][word]);
  }
  table.both_correct = set_->test_indices.size() - table.get_total();
  return table;
}

std::vector<std::int64_t> Outcomes::compute_differences(const Outcomes& b) const {
  const Partition& units = set_->units;
  std::vector<std::int64_t> differences(units.size());
  for (std::size_t repeat = 0; repeat < error_bits_.size(); ++repeat) {
    for (std::size_t word = 0; word < error_bits_[repeat].size(); ++word) {
      const std::uint64_t b_error_bits = b.error_bits_[repeat][word];
      for_each_bit(error_bits_[repeat][word] ^ b_error_bits, word, [&](std::size_t instance) {
        differences[units.row_indices[instance]] +=
            (b_error_bits >> instance % kWordBits & 1U) != 0 ? 1 : -1;
      });
    }
  }
  return differences;
}

std::size_t Outcomes::count_units_with_errors() const {
  const std::vector<std::uint32_t> error_counts = count_errors(set_->units, error_bits_);
  return error_counts.size() - static_cast<std::size_t>(std::ranges::count(error_counts, 0U));
}

}  // namespace foldgrid::analysis
