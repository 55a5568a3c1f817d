#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "learn/regressor.h"

namespace halocline {

struct SelectionOptions {
  enum class Method : std::uint8_t { none, pearson, spearman, genetic };

  Method method = Method::none;
  /// How many of the best correlated columns to keep.
  Index keep = 5;
  Index population = 50;
  Index generations = 20;
};

/// The columns to keep, ascending. The genetic search scores a subset by XGBoost's error on a quarter of the rows'
/// groups, after training on the rest. Every rank gives the same rows. Collective.
std::vector<Index> select_columns(const mpi::Communicator& world, const TrainingSet& rows,
                                  std::span<const Index> groups, const SelectionOptions& options, Random random);

}  // namespace halocline
