#include <algorithm>

#include "core/error.hpp"
#include "core/stop.hpp"
#include "learn/decision_list/holdout.hpp"
#include "learn/decision_list/plan.hpp"
#include "learn/learner.hpp"

namespace foldgrid {
namespace {

/// A baseline is a decision list that has only default rules.
class BaselineTrainer final : public Trainer {
 public:
  explicit BaselineTrainer(const Dataset& dataset) : labels_(dataset) {}

  void run(std::span<const Cell> cells, const ResultSink& sink) const override {
    lists::Holdout holdout(labels_);
    CellResult result;
    for (std::size_t index = 0; index < cells.size(); ++index) {
      throw_if_stopped();
      holdout.select(cells[index].split, cells[index].config->get<double>("train_share"));
      const LabelId constant_label = find_constant_label(*cells[index].config);
      result.predictions.clear();
      for (const std::uint32_t i : holdout.get_test_indices()) {
        result.predictions.push_back(constant_label == kNoLabel ? holdout.predict_default(i)
                                                                : constant_label);
      }
      sink(index, result);
    }
  }

  [[nodiscard]] Model fit(const Cell& cell) const override {
    lists::Holdout holdout(labels_);
    holdout.select(cell.split, cell.config->get<double>("train_share"));
    ListModel model = holdout.make_default_list();
    const LabelId constant_label = find_constant_label(*cell.config);
    if (constant_label == kNoLabel) return model;

    model.fallback = constant_label;
    for (Rule& rule : model.defaults) {
      rule.label = constant_label;
      rule.hit_count = 0;
    }
    for (lists::Decision decision = 0; decision < labels_.decision_parts.size(); ++decision) {
      Rule& rule = model.defaults[to_index(labels_.decision_parts[decision])];
      if (holdout.get_label(decision) == constant_label)
        rule.hit_count = holdout.get_count(decision);
    }
    return model;
  }

 private:
  /// kNoLabel for the majority baseline.
  [[nodiscard]] LabelId find_constant_label(const Config& config) const {
    if (!config.parameters.contains("label")) return kNoLabel;
    const auto& name = config.get<std::string>("label");
    const std::vector<std::string>& names = labels_.dataset->label_names;
    const auto match = std::ranges::lower_bound(names, name);
    if (match == names.end() || *match != name) {
      throw InputError("no instance has the constant baseline's label \"" + name + "\"");
    }
    return narrow<LabelId>(match - names.begin());
  }

  lists::TaskLabels labels_;
};

Learner make_baseline_learner(std::string_view name, std::vector<ParameterSpec> parameters) {
  return {.name = name,
          .needs_evidence = false,
          .parameters = std::move(parameters),
          .plan_batches = lists::plan_batches,
          .make_trainer = [](const Dataset& dataset) -> std::unique_ptr<Trainer> {
            return std::make_unique<BaselineTrainer>(dataset);
          },
          .estimate_memory_bytes = [](const Dataset& data, Capacity) { return 16 * data.size(); }};
}

}  // namespace

Learner make_majority_learner() { return make_baseline_learner("majority", {}); }

Learner make_constant_learner() {
  return make_baseline_learner(
      "constant", {{.name = "label", .kind = ParameterKind::kLabel, .is_always_named = true}});
}

}  // namespace foldgrid
