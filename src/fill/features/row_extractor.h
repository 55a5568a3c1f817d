#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

#include "evaluate/targets.h"
#include "fill/features/features.h"

namespace halocline {

/// Feature rows that stay in one core's cache.
struct RowBlock {
  static constexpr Index kFull = 512;
  static constexpr Index kCapacity = kFull + Segment::kLongest;

  explicit RowBlock(Index columns) : rows(columns, kCapacity), first_guess(kCapacity), predictions(kCapacity) {}

  Table rows;
  std::vector<float> first_guess;
  std::vector<float> predictions;
  /// Each row's place in a field of the slab.
  std::vector<Index> cells;
};

/// Turns the targets of each slab into blocks of finished rows.
class RowExtractor {
 public:
  using Use = std::function<void(RowBlock&)>;

  /// `observations` must outlive this. Collective.
  RowExtractor(const FeatureSet& features, const Observations& observations);

  static MemoryNeeds needs(const FeatureSet& features);
  /// The dates of a slab that fits. `task` is for the message if none does. Collective.
  static Index slab_dates(const Observations& observations, const MemoryNeeds& needs, std::string_view task);

  /// Slabs ascend. Collective.
  void move_to(Slab slab);
  /// Calls `use` on several threads at once, for the slab's targets.
  void gather(const Targets& targets, const Use& use);

 private:
  void append(const Segment& segment, RowBlock& block) const;
  void flush(RowBlock& block, const Use& use) const;

  const Observations* observations_;
  std::unique_ptr<FeatureExtractor> features_;
  std::vector<RowBlock> blocks_;
  Slab slab_;
  Field<std::uint8_t> requested_;
};

}  // namespace halocline
