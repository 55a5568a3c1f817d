#include "fill/features/row_extractor.h"

#include <algorithm>
#include <span>

#include "core/parallel.h"
#include "core/phases.h"

namespace halocline {

RowExtractor::RowExtractor(const FeatureSet& features, const Observations& observations)
    : observations_(&observations), blocks_(thread_count(), RowBlock(features.columns())) {
  const PhaseTimer timer(Phase::features);
  features_ = features.start(observations);
}

MemoryNeeds RowExtractor::needs(const FeatureSet& features) {
  const Index block_bytes = RowBlock::kCapacity * (features.columns() + 8) * bytes_of<float>;
  return features.needs + MemoryNeeds{.bytes = thread_count() * block_bytes, .pixel_bytes = 0, .cell_bytes = 5};
}

Index RowExtractor::slab_dates(const Observations& observations, const MemoryNeeds& needs, std::string_view task) {
  const Index length = slab_length(observations.domain(), needs, task);
  // What is known of the past changes from date to date.
  return observations.causal() ? 1 : length;
}

void RowExtractor::move_to(Slab slab) {
  const PhaseTimer timer(Phase::features);
  slab_ = slab;
  features_->prepare(slab);
}

void RowExtractor::gather(const Targets& targets, const Use& use) {
  const PhaseTimer timer(Phase::features);
  targets.mark(slab_, *observations_, requested_);
  const Box& tile = requested_.box();
  parallel_rows(std::ssize(slab_), {tile.y0, tile.y1}, 8 * tile.width(), [&](Index layer, Index y) {
    RowBlock& block = blocks_[thread_slot()];
    const std::span<const std::uint8_t> row = requested_.row(layer, y);
    for (auto first = std::ranges::find(row, 1); first != row.end(); first = std::find(first, row.end(), 1)) {
      auto last = first + std::min(Segment::kLongest, row.end() - first);
      while (last[-1] == 0) --last;
      append({layer, slab_[layer], y, tile.x0 + (first - row.begin()), last - first}, block);
      if (block.rows.rows() >= RowBlock::kFull) flush(block, use);
      first = last;
    }
  });
  parallel_for(std::ssize(blocks_), [&](Index slot) { flush(blocks_[slot], use); });
}

void RowExtractor::append(const Segment& segment, RowBlock& block) const {
  const Index first_cell = requested_.offset(segment.layer, segment.y, segment.x0);
  const std::span<const std::uint8_t> marks = requested_.values().subspan(first_cell, segment.length);
  Index rows = block.rows.rows();
  block.cells.resize(RowBlock::kCapacity);
  for (Index i = 0; i < segment.length; ++i) {
    block.cells[rows] = first_cell + i;
    rows += marks[i];
  }
  ColumnWriter columns(block.rows, marks, rows - block.rows.rows());
  features_->gather(segment, columns);
  block.rows.set_rows(rows);
}

void RowExtractor::flush(RowBlock& block, const Use& use) const {
  if (block.rows.rows() == 0) return;
  features_->finish(block.rows, std::span(block.first_guess).first(block.rows.rows()));
  use(block);
  block.rows.set_rows(0);
}

}  // namespace halocline
