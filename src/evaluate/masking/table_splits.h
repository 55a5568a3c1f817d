#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/index.h"
#include "core/random.h"

/// Which rows of a table teach, and which judge. Rows of one group stay together.
namespace halocline {

struct Fold {
  Index repeat = 0;
  Index number = 0;
  std::vector<Index> train;
  std::vector<Index> test;
};

/// Every row is tested once. The groups are dealt out in a random order, each to the fold that has fewest rows. There
/// are fewer folds if there are fewer groups.
std::vector<Fold> k_folds(std::span<const Index> groups, Index folds, Random random);
/// Random groups are tested, up to a share of the rows. Needs two groups.
Fold random_holdout(std::span<const Index> groups, double share, Random random);
/// The same for the groups with the highest numbers, such as the latest days.
Fold latest_holdout(std::span<const Index> groups, double share);

}  // namespace halocline
