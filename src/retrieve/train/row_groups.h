#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "evaluate/masking/table_splits.h"
#include "io/table/table_reader.h"

namespace halocline {

/// How the user wants the rows split.
struct SplitOptions {
  /// `kfold`, `random`, `time`, `group` or `block`.
  std::string kind = "kfold";
  Index folds = 5;
  double test_share = 0.2;
  Index repeats = 1;
  std::string group_column;
  /// By default a fifth of the samples' extent.
  std::optional<double> block_degrees;
};

/// For these rows of a table, numbers that are equal where rows must stay together: their day, group or block. Fails if
/// a row lacks what that takes, or if all are in one group.
std::vector<Index> row_groups(const io::DataTable& table, std::span<const Index> rows, const SplitOptions& options);
std::vector<Fold> make_folds(std::span<const Index> groups, const SplitOptions& options, Random random);

}  // namespace halocline
