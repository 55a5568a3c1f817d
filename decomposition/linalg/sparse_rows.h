#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "decomposition/linalg/matrix_kernels.h"
#include "decomposition/memory/resources.h"

namespace halocline {

/// The entries of one rank's rows of a sparse matrix, in blocks that can spill. Within a block, rows are sorted by
/// length and cut into slices, so that little is padding.
class SparseRows {
 public:
  /// The dense rows that go with a block stay in the first-level cache.
  static constexpr Index kBlockRows = 256;

  struct Block {
    std::vector<Slice> slices;
    SpillableArray<std::uint32_t> offsets;
    SpillableArray<float> values;
  };

  /// Takes the entries of some blocks, and passes over the others.
  class Collector {
   public:
    /// Threads may add to different rows at the same time.
    void add(Index row, Index column, float value) {
      if (!rows_.contains(row)) return;
      const Index local = row - rows_.first;
      const Index entry = std::exchange(next_[local], next_[local] + kPanel);
      offsets_[local / kBlockRows][entry] = static_cast<std::uint32_t>(column * kPanel);
      values_[local / kBlockRows][entry] = value;
    }

   private:
    friend SparseRows;
    Range rows_;
    std::vector<Index> next_;
    std::vector<std::vector<std::uint32_t>> offsets_;
    std::vector<std::vector<float>> values_;
  };

  /// `scan` adds `lengths[row]` entries to each row. Where memory is short it is called several times.
  SparseRows(const Resources& resources, std::span<const std::int32_t> lengths, Index columns,
             const std::function<void(Collector&)>& scan);

  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index columns() const { return columns_; }
  /// Without the padding.
  [[nodiscard]] Index entries() const { return entries_; }
  [[nodiscard]] const std::vector<Block>& blocks() const { return blocks_; }
  [[nodiscard]] Range get_rows(Index block) const {
    return {block * kBlockRows, std::min(rows_, (block + 1) * kBlockRows)};
  }

 private:
  Index rows_;
  Index columns_;
  Index entries_;
  std::vector<Block> blocks_;
};

}  // namespace halocline
