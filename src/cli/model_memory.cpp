#include "cli/model_memory.hpp"

#include <algorithm>
#include <format>
#include <ranges>
#include <utility>

#include "core/text.hpp"

namespace foldgrid {

std::string describe_model_memory(const GridTask& task, const Dataset& dataset, Capacity capacity,
                                  std::size_t base_bytes) {
  // A problem index and a value. While training, a second copy has a column and a value.
  constexpr std::size_t kPredictBytesPerWeight = 6;
  constexpr std::size_t kTrainBytesPerWeight = kPredictBytesPerWeight + 8;
  const ConfigList& configs = task.configs;
  auto candidates = std::views::iota(0UZ, configs.size()) | std::views::filter([&](std::size_t i) {
                      return configs.get_learner(i).estimate_weight_count != nullptr;
                    });
  if (candidates.empty()) return "";
  // A smaller C has more support vectors.
  const std::size_t index = std::ranges::max(candidates, {}, [&](std::size_t i) {
    return std::pair(configs.get_feature_set(i).types.size(), -configs[i].get<double>("c"));
  });
  const Learner& learner = configs.get_learner(index);
  const auto weight_count = learner.estimate_weight_count(dataset, configs[index]);
  if (!weight_count) return "";
  const std::size_t solver_bytes = learner.estimate_memory_bytes(dataset, capacity);
  return std::format(
      "In task {}, {} has about {} non-zero weights.\nIt needs about {} for `train`, and {} for "
      "`predict` on data of this size.\n",
      task.spec.name, configs.make_name(index).text,
      format_count((*weight_count + 999) / 1000 * 1000),
      format_megabytes(base_bytes + solver_bytes + kTrainBytesPerWeight * *weight_count),
      format_megabytes(base_bytes + kPredictBytesPerWeight * *weight_count));
}

std::string format_megabytes(std::size_t bytes) {
  constexpr std::size_t kMegabyte = 1'000'000;
  return format_count((bytes + kMegabyte - 1) / kMegabyte) + " MB";
}

}  // namespace foldgrid
