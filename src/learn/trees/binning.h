#pragma once

#include <cstdint>
#include <vector>

#include "learn/regressor.h"

namespace halocline {

/// The rows that are binned and scored in one go: one AVX-512 vector of bytes.
constexpr Index kBlockRows = 64;

/// Turns each feature into a byte by its quantiles. Bin 0 is missing.
class Binning {
 public:
  /// `edges` holds, for each column, the ascending values at which bins 2, 3 and so on begin.
  explicit Binning(std::vector<std::vector<float>> edges);

  /// At most `bins` bins for each column, from a sample chosen by hash. Collective.
  static Binning fit(const mpi::Communicator& world, const TrainingSet& rows, Index bins, Random random);

  [[nodiscard]] Index columns() const { return std::ssize(edges_); }
  [[nodiscard]] Index bins(Index column) const { return std::ssize(edges_[column]) + 2; }
  [[nodiscard]] const std::vector<std::vector<float>>& edges() const { return edges_; }

  /// Bins `kBlockRows` rows into `block`, column after column.
  void bin_block(const Table& table, Index first_row, std::uint8_t* block) const;
  /// Bins a whole table, row after row.
  [[nodiscard]] std::vector<std::uint8_t> bin_rows(const Table& table) const;

 private:
  std::vector<std::vector<float>> edges_;
  /// For each column, a search tree in breadth-first order with its root at 1.
  std::vector<float> search_trees_;
  int depth_ = 1;
};

}  // namespace halocline
