#include "learn/trees/binning.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/field.h"
#include "core/parallel.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "learn/trees/binning.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace halocline::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;
using Floats = hn::CappedTag<float, 16>;
using Positions = hn::RebindToSigned<Floats>;

/// `table[index]`, for a table of `kSize` entries. Permutes beat a gather while the table fits in a few vectors.
template <int kSize>
HWY_INLINE hn::Vec<Floats> look_up(const float* table, hn::Vec<Positions> index) {
  constexpr Floats kFloats;
  constexpr Positions kPositions;
  constexpr int kLanes = hn::MaxLanes(kFloats);
  if constexpr (kSize <= kLanes) {
    const auto lane = hn::And(index, hn::Set(kPositions, kLanes - 1));
    return hn::TableLookupLanes(hn::LoadU(kFloats, table), hn::IndicesFromVec(kFloats, lane));
  } else if constexpr (kSize <= 8 * kLanes) {
    return hn::IfThenElse(hn::RebindMask(kFloats, hn::TestBit(index, hn::Set(kPositions, kSize / 2))),
                          look_up<kSize / 2>(table + (kSize / 2), index), look_up<kSize / 2>(table, index));
  } else {
    return hn::GatherIndex(kFloats, table, index);
  }
}

/// NaN is above no edge, and so ends in bin 0.
template <int kLevel = 0>
HWY_INLINE hn::Vec<Positions> search(const float* tree, int depth, hn::Vec<Floats> values, hn::Vec<Positions> node) {
  constexpr Positions kPositions;
  const auto above = hn::RebindMask(kPositions, hn::Ge(values, look_up<1 << kLevel>(tree + (1 << kLevel), node)));
  node = hn::Add(node, node);
  node = hn::MaskedAddOr(node, above, node, hn::Set(kPositions, 1));
  if constexpr (kLevel < 7) {
    if (kLevel + 1 < depth) return search<kLevel + 1>(tree, depth, values, node);
  }
  return node;
}

void bin_columns(const float* trees, int depth, const Table& table, Index first_row, std::uint8_t* block) {
  constexpr Floats kFloats;
  constexpr hn::Rebind<std::uint8_t, Floats> kBytes;
  for (Index column = 0; column < table.columns(); ++column) {
    for (Index row = 0; row < kBlockRows; row += hn::MaxLanes(kFloats)) {
      const auto values = hn::LoadU(kFloats, table.data(column) + first_row + row);
      const auto bins = search(trees + (column << depth), depth, values, hn::Zero(Positions()));
      hn::StoreU(hn::DemoteTo(kBytes, bins), kBytes, block + (column * kBlockRows) + row);
    }
  }
}

}  // namespace
}  // namespace halocline::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace halocline {
namespace {

HWY_EXPORT(bin_columns);

constexpr Index kSamplesPerBin = 128;

/// Each value has a bin of its own if there are few enough. Edges lie midway between values.
std::vector<float> quantile_edges(std::vector<float> values, Index bins) {
  std::erase_if(values, [](float value) { return !std::isfinite(value); });
  std::ranges::sort(values);
  std::vector<Index> rises;
  for (Index i = 1; i < std::ssize(values); ++i) {
    if (values[i] > values[i - 1]) rises.push_back(i);
  }
  std::vector<float> edges;
  Index bin_start = 0;
  for (Index i = 0; i < std::ssize(rises) && std::ssize(edges) < bins - 2; ++i) {
    const Index bins_left = bins - 1 - std::ssize(edges);
    const bool full = (rises[i] - bin_start) * bins_left >= std::ssize(values) - bin_start;
    if (!full && std::ssize(rises) - i >= bins_left) continue;
    bin_start = rises[i];
    const float below = values[bin_start - 1];
    const float middle = std::midpoint(below, values[bin_start]);
    edges.push_back(middle > below ? middle : values[bin_start]);
  }
  return edges;
}

}  // namespace

Binning::Binning(std::vector<std::vector<float>> edges) : edges_(std::move(edges)) {
  for (Index column = 0; column < columns(); ++column) {
    depth_ = std::max(depth_, std::bit_width(static_cast<std::size_t>(bins(column) - 1)));
  }
  // A whole vector is loaded from the last column's top levels.
  search_trees_.assign((columns() << depth_) + 16, kMissing);
  for (Index column = 0; column < columns(); ++column) {
    for (Index bin = 1; bin < bins(column); ++bin) {
      const int height = std::countr_zero(static_cast<std::size_t>(bin));
      const Index node = ((Index{1} << depth_) + bin) >> (height + 1);
      search_trees_[(column << depth_) + node] =
          bin == 1 ? -std::numeric_limits<float>::infinity() : edges_[column][bin - 2];
    }
  }
}

Binning Binning::fit(const mpi::Communicator& world, const TrainingSet& rows, Index bins, Random random) {
  const Table& table = rows.features;
  const double share = static_cast<double>(kSamplesPerBin * bins) / static_cast<double>(world.sum(table.rows()));
  std::vector<float> sample;
  for (Index row = 0; row < table.rows(); ++row) {
    if (random.uniform(rows.keys[row]) >= share) continue;
    // Adding zero turns -0 into 0, which would otherwise sort in either order.
    for (Index column = 0; column < table.columns(); ++column) sample.push_back(table.data(column)[row] + 0.0F);
  }
  sample = world.all_gather(sample);
  std::vector<std::vector<float>> edges(table.columns());
  parallel_for(table.columns(), [&](Index column) {
    std::vector<float> values;
    for (Index i = column; i < std::ssize(sample); i += table.columns()) values.push_back(sample[i]);
    edges[column] = quantile_edges(std::move(values), bins);
  });
  return Binning(std::move(edges));
}

void Binning::bin_block(const Table& table, Index first_row, std::uint8_t* block) const {
  HWY_DYNAMIC_DISPATCH(bin_columns)(search_trees_.data(), depth_, table, first_row, block);
}

std::vector<std::uint8_t> Binning::bin_rows(const Table& table) const {
  const Index width = columns();
  std::vector<std::uint8_t> rows(table.rows() * width);
  parallel_ranges(ceil_div(table.rows(), kBlockRows), 16, [&](Range blocks) {
    std::vector<std::uint8_t> block(width * kBlockRows);
    for (Index first = blocks.first * kBlockRows; first < blocks.last * kBlockRows; first += kBlockRows) {
      bin_block(table, first, block.data());
      for (Index row = 0; row < std::min(kBlockRows, table.rows() - first); ++row) {
        std::uint8_t* out = &rows[(first + row) * width];
        for (Index column = 0; column < width; ++column) out[column] = block[(column * kBlockRows) + row];
      }
    }
  });
  return rows;
}

}  // namespace halocline
#endif
