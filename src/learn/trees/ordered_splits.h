#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "core/index.h"

/// How ordered boosting scores the splits of one level.
namespace halocline {

/// The first rows of a random order. Those of its body teach a model, and the rest, its tail, judge it.
struct Prefix {
  Index body = 0;
  std::vector<Index> rows;
  std::vector<float> residuals;
};

/// Bins in groups of 16 columns, which are scored side by side.
class BinGroups {
 public:
  static constexpr Index kColumns = 16;

  /// `bins` is laid out by `Binning::bin_rows`.
  BinGroups(std::span<const std::uint8_t> bins, Index columns, Index bin_count);

  [[nodiscard]] std::uint8_t bin(Index row, Index column) const {
    return bins_[((((column / kColumns) * rows_) + row) * kColumns) + (column % kColumns)];
  }
  /// For each column and then each last left bin: the cosine between the tails' residuals and the values that the
  /// bodies give their leaves after that split, times the residuals' length. `leaves` has each row's leaf so far.
  [[nodiscard]] std::vector<float> split_scores(std::span<const Prefix> prefixes, std::span<const std::uint8_t> leaves,
                                                Index leaf_count, float l2) const;

 private:
  Index rows_;
  Index groups_;
  Index bin_count_;
  std::vector<std::uint8_t> bins_;
};

}  // namespace halocline
