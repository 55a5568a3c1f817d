#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "decomposition/memory/resources.h"
#include "mpi/communicator.h"
#include "retrieve/train/feature_plan.h"
#include "retrieve/train/row_groups.h"
#include "retrieve/train/selection.h"

namespace halocline::jobs {

struct FitOptions {
  std::filesystem::path table;
  /// Another table, which only scores.
  std::filesystem::path test;
  /// By default those that `matchup` left beside the table.
  std::filesystem::path rules;
  io::TableOptions reading;
  std::string target;
  std::string units;
  std::string transform = "auto";
  FeatureRequest features;
  SelectionOptions selection;
  /// Empty for the usual ones.
  std::vector<std::string> models;
  std::vector<std::string> assignments;
  SplitOptions split;
  /// Ranks the lags with every model, and not with XGBoost alone.
  bool rank_lags = false;
  /// The values that part the ranges of the scores. Empty for thirds.
  std::vector<double> ranges;
  Index seed = 0;
  Limits limits;
  std::filesystem::path output;
  std::string command;
};

/// Compares regressors on held-out rows, and saves the best, refitted on all rows.
void fit(const mpi::Communicator& world, const FitOptions& options);

}  // namespace halocline::jobs
