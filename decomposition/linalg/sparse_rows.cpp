#include "decomposition/linalg/sparse_rows.h"

#include <algorithm>
#include <numeric>

#include "core/parallel.h"

namespace halocline {
namespace {

/// Rows without entries are left out. A short last slice repeats a row, and adds only zeros to it.
std::vector<Slice> make_slices(std::span<const std::int32_t> lengths) {
  std::vector<std::uint16_t> order;
  for (std::size_t row = 0; row < lengths.size(); ++row) {
    if (lengths[row] > 0) order.push_back(static_cast<std::uint16_t>(row));
  }
  std::ranges::stable_sort(order, std::greater(), [&](std::uint16_t row) { return lengths[row]; });
  std::vector<Slice> slices;
  for (Index first = 0; first < std::ssize(order); first += kPanel) {
    Slice& slice = slices.emplace_back(Slice{.rows = {}, .steps = lengths[order[first]]});
    for (Index i = 0; i < kPanel; ++i) slice.rows[i] = order[std::min(first + i, std::ssize(order) - 1)];
  }
  return slices;
}

/// Gives each row the place of its first entry. Returns the number of entries, with the padding.
Index place_rows(std::span<const Slice> slices, Index* first_entries) {
  Index size = 0;
  for (const Slice& slice : slices) {
    for (Index i = 0; i < kPanel; ++i) first_entries[slice.rows[i]] = size + i;
    size += slice.steps * kPanel;
  }
  return size;
}

}  // namespace

SparseRows::SparseRows(const Resources& resources, std::span<const std::int32_t> lengths, Index columns,
                       const std::function<void(Collector&)>& scan)
    : rows_(std::ssize(lengths)),
      columns_(columns),
      entries_(std::reduce(lengths.begin(), lengths.end(), Index{0})),
      blocks_(ceil_div(rows_, kBlockRows)) {
  const Index batch_entries = resources.working_bytes() / 2 / (bytes_of<std::uint32_t> + bytes_of<float>);
  for (Index first = 0, last = 0; first < std::ssize(blocks_); first = last) {
    Index entries = 0;
    do {
      entries += std::reduce(lengths.data() + get_rows(last).first, lengths.data() + get_rows(last).last, Index{0});
    } while (++last < std::ssize(blocks_) && entries < batch_entries);

    Collector collector;
    collector.rows_ = {get_rows(first).first, get_rows(last - 1).last};
    collector.next_.resize(collector.rows_.size());
    collector.offsets_.resize(last - first);
    collector.values_.resize(last - first);
    parallel_for(last - first, [&](Index i) {
      const Range rows = get_rows(first + i);
      blocks_[first + i].slices = make_slices(lengths.subspan(rows.first, rows.size()));
      const Index size = place_rows(blocks_[first + i].slices, &collector.next_[i * kBlockRows]);
      collector.offsets_[i].assign(size, static_cast<std::uint32_t>(columns * kPanel));
      collector.values_[i].assign(size, 0);
    });
    if (entries > 0) scan(collector);
    for (Index i = 0; i < last - first; ++i) {
      blocks_[first + i].offsets = {resources.storage(), std::move(collector.offsets_[i])};
      blocks_[first + i].values = {resources.storage(), std::move(collector.values_[i])};
    }
  }
}

}  // namespace halocline
