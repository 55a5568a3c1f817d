#pragma once

#include <span>
#include <string>
#include <vector>

#include "jobs/retrieval/fit.h"
#include "report/tables/fit_results.h"
#include "retrieve/train/candidates.h"

namespace halocline::jobs {

/// The rows, features, models and folds that the options ask for.
class FitStudy {
 public:
  /// Reads the tables, and selects features within each fold. `matched` names the columns that `matchup` made.
  /// Collective.
  FitStudy(const mpi::Communicator& world, const FitOptions& options, const std::vector<std::string>& matched);

  /// The models on the split, and then on the test table if there is one. Collective.
  [[nodiscard]] report::FitResults compare() const;
  /// Fits the best model to all rows of the table, and adds to the results what explains it.
  [[nodiscard]] Retrieval refit(report::FitResults& results) const;

 private:
  void read(const std::vector<std::string>& matched);
  [[nodiscard]] Round make_round(Fold fold, std::span<const Feature> offered, const SelectionOptions& selection) const;
  [[nodiscard]] report::SplitResults comparison(std::string name, std::span<const Learner> learners,
                                                std::span<const Round> rounds) const;
  [[nodiscard]] std::vector<report::SplitResults> rank_lags() const;
  [[nodiscard]] std::vector<report::FeatureResult> describe_features() const;

  mpi::Communicator world_;
  const FitOptions* options_;
  Random random_;
  FeaturePlan plan_;
  /// The table's rows, and after them those of the test table.
  Samples samples_;
  std::vector<Index> groups_;
  ModelSettings settings_;
  std::vector<Learner> learners_;
  std::vector<Round> rounds_;
  /// Trains on the whole table, and tests on the test table.
  Round whole_;
};

}  // namespace halocline::jobs
