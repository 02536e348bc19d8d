#include "learn/linear/trainer.hpp"

#include <iterator>

#include "core/parallel.hpp"
#include "learn/linear/fit.hpp"
#include "learn/linear/predictions.hpp"
#include "learn/linear/sample_matrices.hpp"

namespace foldgrid::linear {
namespace {

class LinearTrainer final : public Trainer {
 public:
  LinearTrainer(const Dataset& dataset, const Solver& solver)
      : dataset_(dataset), solver_(solver) {}

  void precompute(Bytes&& packed_state) override {
    if (!packed_state.empty()) {
      std::call_once(build_flag_, [&] {
        shared_matrices_ = std::make_unique<Matrices>(dataset_, solver_, std::move(packed_state));
      });
    } else if (!prefers_sample_matrices(dataset_, solver_)) {
      // All threads are available here, while in `run` they would wait for the first one.
      std::ignore = get_shared_matrices();
    }
  }

  [[nodiscard]] Bytes pack_state(std::span<const std::vector<TypeId>> type_sets) const override {
    if (prefers_sample_matrices(dataset_, solver_)) return {};
    return get_shared_matrices().pack_with_views(type_sets);
  }

  void run(std::span<const Cell> cells, const ResultSink& sink) const override {
    const auto predict = [&](const Matrices& matrices, std::span<const SettingCells> settings) {
      predict_cells(matrices, settings, cells, sink);
    };
    const auto groups = group_by_matrices(dataset_, solver_, cells);
    parallel_for(groups.size(), [&](std::size_t i) {
      const auto& [sample, settings] = *std::next(groups.begin(), narrow<std::ptrdiff_t>(i));
      if (sample) {
        visit_sample_matrices(dataset_, solver_, settings, predict);
      } else {
        predict(get_shared_matrices(), settings);
      }
    });
  }

  [[nodiscard]] Model fit(const Cell& cell) const override {
    const std::vector<SettingCells> settings = group_by_setting({&cell, 1}, solver_);
    if (needs_sample_matrices(dataset_, solver_, settings.front().setting)) {
      Model model;
      visit_sample_matrices(dataset_, solver_, settings, [&](const Matrices& matrices, auto) {
        model = fit_model(matrices, settings.front());
      });
      return model;
    }
    return fit_model(get_shared_matrices(), settings.front());
  }

 private:
  [[nodiscard]] const Matrices& get_shared_matrices() const {
    std::call_once(build_flag_,
                   [&] { shared_matrices_ = make_shared_matrices(dataset_, solver_); });
    return *shared_matrices_;
  }

  const Dataset& dataset_;
  const Solver& solver_;
  mutable std::once_flag build_flag_;
  mutable std::unique_ptr<Matrices> shared_matrices_;
};

}  // namespace

std::vector<SettingCells> group_by_setting(std::span<const Cell> cells, const Solver& solver) {
  std::map<Setting, std::map<Target, std::vector<std::uint32_t>>> groups;
  for (std::uint32_t i = 0; i < cells.size(); ++i) {
    const Config& config = *cells[i].config;
    groups[solver.make_setting(config, cells[i].split)][solver.make_target(config)].push_back(i);
  }
  std::vector<SettingCells> settings;
  for (const auto& [setting, cells_by_target] : groups) {
    SettingCells& group = settings.emplace_back(setting);
    for (const auto& [target, cell_indices] : cells_by_target) {
      group.targets.push_back(target);
      group.cell_indices.add_row(cell_indices);
    }
  }
  return settings;
}

std::map<MatricesKey, std::vector<SettingCells>> group_by_matrices(const Dataset& dataset,
                                                                   const Solver& solver,
                                                                   std::span<const Cell> cells) {
  std::map<MatricesKey, std::vector<SettingCells>> groups;
  for (SettingCells& group : group_by_setting(cells, solver)) {
    const Setting& setting = group.setting;
    MatricesKey key;
    if (needs_sample_matrices(dataset, solver, setting)) key = {setting.split, setting.train_share};
    groups[key].push_back(std::move(group));
  }
  return groups;
}

std::unique_ptr<Trainer> make_trainer(const Dataset& dataset, const Solver& solver) {
  return std::make_unique<LinearTrainer>(dataset, solver);
}

}  // namespace foldgrid::linear
