#pragma once

#include <array>
#include <functional>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "decomposition/grid/slabs.h"
#include "io/ingest/reading.h"

namespace halocline::io {

/// What this rank has read of some dates, until it goes to the ranks that own its pixels.
class SampleRedistributor {
 public:
  /// `averaging` says that a cell may get several samples, of which it keeps the mean.
  SampleRedistributor(std::shared_ptr<Storage> storage, Range dates, bool averaging)
      : storage_(std::move(storage)), dates_(dates), averaging_(averaging), pieces_(dates.size()) {}

  /// Any thread may call it.
  void add(Index date, Reading reading);

  /// Marks each pixel that has a sample, or perhaps a flag, on the rank whose own rows hold it. Collective.
  void mark_water(const mpi::Communicator& world, bool with_flags, WaterMap& water) const;

  /// Hands over slab after slab, with a reading of the tile's water for each date. Collective.
  void redistribute(const Domain& domain, const std::function<void(Slab, std::span<Reading>)>& use);

  /// The samples that this rank has read, and those that it has received on water, before averaging.
  [[nodiscard]] Index found() const { return found_; }
  [[nodiscard]] Index on_water() const { return on_water_; }

 private:
  /// Each is in pixel order.
  struct Pieces {
    std::array<std::vector<SpillableArray<Sample>>, Reading::kChannelCount> channels;
    Index size = 0;
  };

  std::shared_ptr<Storage> storage_;
  Range dates_;
  bool averaging_;
  std::vector<Pieces> pieces_;
  std::mutex adding_;
  Index found_ = 0;
  Index on_water_ = 0;
};

}  // namespace halocline::io
