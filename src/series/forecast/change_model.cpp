#include "series/forecast/change_model.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>

#include "core/stored_numbers.h"
#include "evaluate/scoring/table_tasks.h"
#include "learn/local_regressor.h"

namespace halocline::series {
namespace {

constexpr Index kFolds = 5;

}  // namespace

ModelSettings forecast_settings() {
  ModelSettings settings;
  for (const char* assignment :
       {"xgboost.trees=120", "xgboost.learning_rate=0.04", "xgboost.min_child_weight=10", "xgboost.bins=32",
        "xgboost.missing=lowest", "random-forest.min_samples_leaf=5", "extra-trees.min_samples_leaf=5",
        "random-forest.trees=40", "extra-trees.trees=30", "lstm.steps=7", "lstm.hidden=200", "lstm.layers=2",
        "lstm.dense=10", "lstm.dropout=0.2", "lstm.epochs=20", "lstm.patience=5", "lstm.batch=64",
        "lstm.learning_rate=0.002", "lstm-tfwo.steps=3"})
    settings.assign(assignment);
  return settings;
}

TrainingWindows TrainingWindows::of(const History& history, const Imputation& imputation, Index lead, Index last_day) {
  const Channel& target = history.panel().channels.front();
  const std::vector<Index> observed = target.observed();
  std::vector<Index> origins;
  for (const Index day : observed) {
    if (day <= last_day && day - lead >= observed.front()) origins.push_back(day - lead);
  }
  TrainingWindows training_windows{history.windows(origins, imputation)};
  for (const Window& window : training_windows.windows)
    training_windows.changes.push_back(history.change().between(window.back(0), target.values[window.origin + lead]));
  for (const Window& window : training_windows.windows)
    training_windows.typical_volatility += history.volatility(window) / static_cast<float>(origins.size());
  return training_windows;
}

float ChangeModel::unit(const History& history, const Window& window) const {
  if (steps_ > 0 || typical_volatility_ == 0) return 1;
  return std::lerp(history.volatility(window) / typical_volatility_, 1.0F, 0.4F);
}

Table ChangeModel::features(const History& history, std::span<const Window> windows) const {
  if (steps_ > 0) return history.sequences(windows, steps_);
  // Least squares has no guard against many weak inputs.
  Table table = history.summary(windows, kind_ == "linear");
  for (const auto [row, window] : std::views::enumerate(windows)) {
    for (Index column = History::kDifferences.first; column < History::kDifferences.last; ++column)
      table.data(column)[row] /= unit(history, window);
  }
  return table;
}

std::vector<float> ChangeModel::bounded_prediction(const Predictor& run, const Table& rows) const {
  Archive::require(run.columns() == rows.columns(), "runs");
  std::vector<float> changes(rows.rows());
  run.predict(rows, changes);
  for (float& change : changes) change = std::clamp(change, bounds_[0], bounds_[1]);
  return changes;
}

ChangeModel::ChangeModel(const mpi::Communicator& world, std::string kind, const ModelSettings& settings, Index runs,
                         const History& history, const TrainingWindows& training_windows, Random random)
    : kind_(std::move(kind)),
      steps_(settings.get_steps(kind_)),
      typical_volatility_(training_windows.typical_volatility),
      held_out_(training_windows.changes.size()) {
  if (runs == 0) runs = steps_ > 0 ? 2 * kFolds : kFolds;
  const Index count = std::ssize(training_windows.changes);
  TrainingSet all(0, 0);
  all.features = features(history, training_windows.windows);
  for (Index row = 0; row < count; ++row) {
    all.targets.push_back(training_windows.changes[row] / unit(history, training_windows.windows[row]));
    all.keys.push_back(row);
  }
  std::vector<float> sorted = all.targets;
  std::ranges::sort(sorted);
  // The few wildest changes are cut down, or they would be all that is learned.
  const Index tail = count / 333;
  bounds_ = {std::min(0.0F, sorted[tail]), std::max(0.0F, sorted[count - 1 - tail])};
  for (float& target : all.targets) target = std::clamp(target, bounds_[0], bounds_[1]);
  const Index folds = std::min(kFolds, runs);
  const auto rows_for = [&](Index run, bool seen) {
    std::vector<Index> rows;
    std::ranges::copy_if(all.keys, std::back_inserter(rows),
                         [&](Index row) { return (row * folds / count != run % folds) == seen; });
    return rows;
  };
  const std::shared_ptr<const Regressor> regressor = settings.make(kind_);
  for (const Archive& archive : spread_fits(world, runs, [&](Index run) {
         Archive fitted;
         regressor->fit({}, get_rows(all, rows_for(run, true)), random.branch(run))->save(fitted);
         return fitted;
       })) {
    const Index run = std::ssize(runs_);
    const std::vector<Index> unseen = rows_for(run, false);
    const auto sharing = static_cast<float>(ceil_div(runs - (run % folds), folds));
    const Predictor& predictor = *runs_.emplace_back(regressor->load(archive));
    for (const auto [row, change] :
         std::views::zip(unseen, bounded_prediction(predictor, get_rows(all.features, unseen))))
      held_out_[row] += change * unit(history, training_windows.windows[row]) / sharing;
  }
}

std::vector<float> ChangeModel::predict(const History& history, std::span<const Window> windows) const {
  const Table rows = features(history, windows);
  std::vector<float> mean(windows.size());
  for (const auto& run : runs_) {
    for (const auto [sum, change] : std::views::zip(mean, bounded_prediction(*run, rows)))
      sum += change / static_cast<float>(runs_.size());
  }
  for (const auto [change, window] : std::views::zip(mean, windows)) change *= unit(history, window);
  return mean;
}

Archive ChangeModel::saved() const {
  Archive archive;
  archive.put_text("kind", kind_);
  archive.put_number("steps", static_cast<double>(steps_));
  archive.put_number("unrest", typical_volatility_);
  archive.put("bounds", bounds_);
  archive.put_number("run_count", static_cast<double>(runs_.size()));
  for (const auto& [number, run] : std::views::enumerate(runs_)) {
    Archive part;
    run->save(part);
    archive.put_part(std::format("runs/{}", number), part);
  }
  return archive;
}

ChangeModel::ChangeModel(const Archive& archive)
    : kind_(archive.text("kind")),
      steps_(stored_index(archive, "steps")),
      typical_volatility_(static_cast<float>(archive.number("unrest"))),
      bounds_(archive.get<float>("bounds")) {
  Archive::require(bounds_.size() == 2 && bounds_[0] <= bounds_[1], "bounds");
  const std::shared_ptr<const Regressor> regressor = ModelSettings().make(kind_);
  while (static_cast<double>(runs_.size()) < archive.number("run_count"))
    runs_.push_back(regressor->load(archive.part(std::format("runs/{}", runs_.size()))));
}

}  // namespace halocline::series
