#include "learn/trees/ordered_splits.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/parallel.h"
#include "core/vectors.h"

namespace halocline {
namespace {

constexpr Index kColumns = BinGroups::kColumns;
/// A number for each column of a group.
using Lanes = float __attribute__((vector_size(kColumns * sizeof(float)), aligned(4)));

struct SplitSums {
  Lanes residual;
  Lanes count;
};

struct BinSums {
  SplitSums body;
  SplitSums tail;
};

struct Agreement {
  Lanes product;
  Lanes square;
};

struct Entry {
  Index row;
  float residual;
};

/// The rows that one prefix has in one leaf.
struct Leaf {
  std::span<const Entry> body;
  std::span<const Entry> tail;
};

/// The leaves of a prefix that have rows in both parts. They refer to `entries`.
void add_leaves(const Prefix& prefix, std::span<const std::uint8_t> leaves, Index leaf_count,
                std::vector<Entry>& entries, std::vector<Leaf>& found) {
  const Index size = std::ssize(prefix.rows);
  const auto get_part = [&](Index at) { return (2 * leaves[prefix.rows[at]]) + (at < prefix.body ? 0 : 1); };
  std::vector<Index> starts((2 * leaf_count) + 2);
  for (Index at = 0; at < size; ++at) ++starts[get_part(at) + 2];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  entries.resize(size);
  for (Index at = 0; at < size; ++at) entries[starts[get_part(at) + 1]++] = {prefix.rows[at], prefix.residuals[at]};
  const auto part = [&](Index at) { return std::span(entries).subspan(starts[at], starts[at + 1] - starts[at]); };
  for (Index leaf = 0; leaf < leaf_count; ++leaf) {
    if (!part(2 * leaf).empty() && !part((2 * leaf) + 1).empty())
      found.push_back({part(2 * leaf), part((2 * leaf) + 1)});
  }
}

/// `histogram` is zero before and after.
[[gnu::always_inline]] inline void score_leaf(const Leaf& leaf, const std::uint8_t* bins, float l2,
                                              std::span<BinSums> histogram, Agreement* agreements) {
  BinSums all{};
  for (const auto& [entries, part] : {std::pair{leaf.body, &BinSums::body}, {leaf.tail, &BinSums::tail}}) {
    for (const auto [row, residual] : entries) {
      for (Index column = 0; column < kColumns; ++column) {
        SplitSums& sums = histogram[bins[(row * kColumns) + column]].*part;
        sums.residual[column] += residual;
        sums.count[column] += 1;
      }
      (all.*part).residual += residual;
      (all.*part).count += 1;
    }
  }
  BinSums left{};
  for (BinSums& bin : histogram) {
    left.body.residual += bin.body.residual;
    left.body.count += bin.body.count;
    left.tail.residual += bin.tail.residual;
    left.tail.count += bin.tail.count;
    bin = BinSums();
    const Lanes left_value = left.body.residual / (left.body.count + l2);
    const Lanes right_value = (all.body.residual - left.body.residual) / (all.body.count - left.body.count + l2);
    agreements->product += (left_value * left.tail.residual) + (right_value * (all.tail.residual - left.tail.residual));
    agreements->square +=
        (left_value * left_value * left.tail.count) + (right_value * right_value * (all.tail.count - left.tail.count));
    ++agreements;
  }
}

}  // namespace

BinGroups::BinGroups(std::span<const std::uint8_t> bins, Index columns, Index bin_count)
    : rows_(std::ssize(bins) / columns),
      groups_(ceil_div(columns, kColumns)),
      bin_count_(bin_count),
      bins_(groups_ * rows_ * kColumns) {
  for (Index row = 0; row < rows_; ++row) {
    for (Index first = 0; first < columns; first += kColumns)
      std::copy_n(&bins[(row * columns) + first], std::min(kColumns, columns - first),
                  &bins_[(first * rows_) + (row * kColumns)]);
  }
}

std::vector<float> BinGroups::split_scores(std::span<const Prefix> prefixes, std::span<const std::uint8_t> leaves,
                                           Index leaf_count, float l2) const {
  std::vector<std::vector<Entry>> entries(prefixes.size());
  std::vector<Leaf> found;
  for (std::size_t i = 0; i < prefixes.size(); ++i) add_leaves(prefixes[i], leaves, leaf_count, entries[i], found);

  std::vector<float> scores(groups_ * kColumns * bin_count_);
  const auto score_group = [&](Index group) {
    std::vector<BinSums> histogram(bin_count_);
    std::vector<Agreement> agreements(bin_count_);
    for_lanes(1, [&](Index) {
      for (const Leaf& leaf : found)
        score_leaf(leaf, &bins_[group * rows_ * kColumns], l2, histogram, agreements.data());
      for (Index bin = 0; bin < bin_count_; ++bin) {
        const auto& [product, square] = agreements[bin];
        for (Index column = 0; column < kColumns; ++column)
          scores[(((group * kColumns) + column) * bin_count_) + bin] =
              product[column] / std::sqrt(square[column] + 1e-20F);
      }
    });
  };
  parallel_for(groups_, score_group, 1 + (20000 / rows_));
  return scores;
}

}  // namespace halocline
