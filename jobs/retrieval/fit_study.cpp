#include "jobs/retrieval/fit_study.h"

#include <algorithm>
#include <cstdint>
#include <format>
#include <optional>

#include "core/error.h"
#include "core/log.h"
#include "decomposition/grid/slabs.h"
#include "evaluate/scoring/table_tasks.h"
#include "learn/correlation.h"
#include "learn/local_regressor.h"

namespace halocline::jobs {
namespace {

constexpr Index kMinRows = 10;
/// Hyperspectral bands give thousands of differences.
constexpr Index kMaxUnselected = 400;
constexpr Index kExplainedRows = 200;
constexpr Index kBackgroundRows = 5000;

/// The purposes that draw random numbers.
enum Stream : std::uint8_t { splitting, selecting, training, explaining };

}  // namespace

void FitStudy::read(const std::vector<std::string>& matched) {
  const FitOptions& options = *options_;
  const io::DataTable table(options.table, options.reading);
  samples_.target = Target::of(table, options.target, options.transform);
  if (!options.units.empty()) samples_.target.units = options.units;
  plan_ = FeaturePlan::of(table, options.target, options.features, matched);
  samples_.input_names = plan_.input_names;
  const std::vector<Index> rows = samples_.add(table);
  if (samples_.size() < kMinRows) {
    fail("{}, lines {} to {}: too few rows; only {} have a usable '{}', and at least {} are needed", table.file(),
         table.line(0), table.line(table.rows() - 1), samples_.size(), options.target, kMinRows);
  }
  groups_ = row_groups(table, rows, options.split);
  if (!options.test.empty() && samples_.add(io::DataTable(options.test, options.reading)).empty())
    fail("{} has no row with a usable '{}'", options.test.string(), options.target);
}

FitStudy::FitStudy(const mpi::Communicator& world, const FitOptions& options, const std::vector<std::string>& matched)
    : world_(world), options_(&options), random_(options.seed) {
  read(matched);
  const Index rows = std::ssize(groups_);
  if (plan_.has_bands) settings_.assign("inputs=best");
  // A forest has two nodes for each leaf of each tree, and would outgrow the memory.
  for (const char* forest : {"random-forest", "extra-trees"})
    settings_.assign(std::format("{}.min_samples_leaf={}", forest, 1 + (rows / 5000)));
  for (const std::string& assignment : options.assignments) settings_.assign(assignment);
  learners_ = learners_for(options.models, settings_, plan_, samples_.target);

  SelectionOptions selection = options.selection;
  if (selection.method == SelectionOptions::Method::none && plan_.has_bands &&
      std::ssize(plan_.features) > kMaxUnselected) {
    selection = {SelectionOptions::Method::pearson, kMaxUnselected};
    log_info("keeping the {} best correlated features; --select and --keep change that", kMaxUnselected);
  }
  std::vector<Fold> folds = make_folds(groups_, options.split, random_.branch(splitting));
  std::optional<Progress> progress;
  if (selection.method == SelectionOptions::Method::genetic) progress.emplace("selecting", folds.size() + 1);
  folds.push_back({.train = dates_in({0, rows}), .test = dates_in({rows, samples_.size()})});
  for (Fold& fold : folds) {
    rounds_.push_back(make_round(std::move(fold), plan_.features, selection));
    if (progress) progress->advance();
  }
  whole_ = std::move(rounds_.back());
  rounds_.pop_back();
  log_info("{} rows, {} features, {} models, {} folds", rows, plan_.features.size(), learners_.size(), rounds_.size());
}

Round FitStudy::make_round(Fold fold, std::span<const Feature> offered, const SelectionOptions& selection) const {
  std::vector<Index> groups;
  groups.reserve(fold.train.size());
  for (const Index row : fold.train) groups.push_back(groups_[row]);
  const TrainingSet rows = samples_.training_set(offered, fold.train, samples_.target.transform);
  Round round{.fold = std::move(fold)};
  for (const Index column : select_columns(world_, rows, groups, selection, random_.branch(selecting)))
    round.features.push_back(offered[column]);
  return round;
}

report::SplitResults FitStudy::comparison(std::string name, std::span<const Learner> learners,
                                          std::span<const Round> rounds) const {
  const HeldOut held_out =
      cross_validate_models(world_, samples_, learners, settings_, rounds, random_.branch(training));
  report::SplitResults results{.name = std::move(name)};
  for (const auto& [fold, features] : rounds) {
    for (const Index row : fold.test) {
      results.rows.push_back({samples_.lines[row], fold.repeat, fold.number, samples_.observed[row]});
      results.observed.push_back(forward(samples_.target.transform, samples_.observed[row]));
    }
  }
  for (std::size_t at = 0; at < learners.size(); ++at) {
    report::ModelResult& model = results.models.emplace_back(learners[at].name, settings_.describe(learners[at].kind));
    for (const std::vector<float>& part : held_out[at])
      model.predicted.insert(model.predicted.end(), part.begin(), part.end());
    model.scores = TableScores::of(results.observed, model.predicted);
  }
  std::ranges::stable_sort(results.models, {},
                           [](const report::ModelResult& model) { return std::fmin(model.scores.rmse, HUGE_VAL); });
  return results;
}

std::vector<report::SplitResults> FitStudy::rank_lags() const {
  const std::vector<Index> lags = get_lags(plan_);
  if (lags.size() < 2) return {};
  std::vector<Learner> learners =
      options_->rank_lags ? learners_
                          : learners_for(std::vector<std::string>{"xgboost"}, settings_, plan_, samples_.target);
  std::erase_if(learners, [](const Learner& learner) { return !learner.own_features.empty(); });
  std::vector<report::SplitResults> results;
  for (const Index lag : learners.empty() ? std::vector<Index>() : lags) {
    std::vector<Round> rounds = rounds_;
    for (Round& round : rounds) round.features = features_at_lag(plan_, lag);
    results.push_back(comparison(std::to_string(lag), learners, rounds));
  }
  std::ranges::stable_sort(results, {}, [](const report::SplitResults& lag) { return lag.models.front().scores.rmse; });
  return results;
}

std::vector<report::FeatureResult> FitStudy::describe_features() const {
  const TrainingSet rows = samples_.training_set(plan_.features, whole_.fold.train, samples_.target.transform);
  std::vector<report::FeatureResult> results;
  for (const Feature& feature : plan_.features) {
    const std::span<const float> values = rows.features.column(std::ssize(results));
    const auto chose = [&](const Round& round) { return std::ranges::contains(round.features, feature); };
    results.push_back({feature.name(plan_.input_names), pearson(values, rows.targets), spearman(values, rows.targets),
                       std::ranges::count_if(rounds_, chose), chose(whole_)});
  }
  return results;
}

report::FitResults FitStudy::compare() const {
  report::FitResults results{.table = options_->table.filename(),
                             .target = samples_.target.name,
                             .units = samples_.target.units,
                             .transform = samples_.target.transform,
                             .rows = std::ssize(groups_),
                             .range_edges = options_->ranges};
  results.splits.push_back(comparison(options_->split.kind, learners_, rounds_));
  if (!whole_.fold.test.empty()) results.splits.push_back(comparison("test", learners_, std::span(&whole_, 1)));
  const std::vector<report::ModelResult>& ranked = results.splits.front().models;
  results.best = ranked[ranked.front().name == kPlaceAndTime ? 1 : 0].name;
  results.lags = rank_lags();
  return results;
}

Retrieval FitStudy::refit(report::FitResults& results) const {
  const QuietLog quiet;
  const Learner& best = *std::ranges::find(learners_, results.best, &Learner::name);
  const std::vector<Feature>& features = best.own_features.empty() ? whole_.features : best.own_features;
  Retrieval model(best, samples_, features, whole_.fold.train, random_.branch(training).branch(0));
  const report::SplitResults& split = results.splits.front();
  model.calibrate(split.observed, split.model(results.best).predicted);

  results.features = describe_features();
  const TrainingSet background = draw_sample(samples_.training_set(features, whole_.fold.train, best.transform),
                                             kBackgroundRows, random_.branch(explaining));
  report::Explanation& explanation = results.explanation;
  explanation.transform = best.transform;
  explanation.values =
      get_rows(background.features, dates_in({0, std::min(kExplainedRows, background.features.rows())}));
  explanation.shap =
      shap_values(model.predictor(), background.features, explanation.values, random_.branch(explaining));
  explanation.predictions.resize(explanation.values.rows());
  model.predictor().predict(explanation.values, explanation.predictions);
  for (Index row = 0; row < explanation.values.rows(); ++row)
    explanation.lines.push_back(samples_.lines[background.keys[row]]);
  for (const Feature& feature : features) explanation.names.push_back(feature.name(plan_.input_names));
  return model;
}

}  // namespace halocline::jobs
