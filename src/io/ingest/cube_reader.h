#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "decomposition/grid/slabs.h"
#include "io/ingest/catalogue.h"
#include "io/quality/value_sample.h"
#include "io/raster/mask.h"

namespace halocline::io {

/// A cube's valid values on water, exactly as decoded, each on the rank that owns its pixel.
struct Cube {
  RasterHeader header;
  std::shared_ptr<const Domain> domain;
  /// For each date, in pixel order.
  std::vector<SpillableArray<Sample>> samples;
  /// For each date, the tile's pixels under sea ice, ascending. Empty when there is no ice.
  std::vector<SpillableArray<std::int32_t>> ice;
  /// Global attributes for outputs, such as the files that were skipped and what each flag removed.
  Attributes provenance;
  /// Of the values as they were read, on land too.
  ValueSample value_sample;
};

/// Without a mask, water is every pixel that has a value on some date. Collective.
Cube read_cube(const mpi::Communicator& world, const Resources& resources, const Catalogue& catalogue,
               const MaskRequest& mask);

/// A cube that passes through a few dates at a time, for jobs that need not hold it.
class CubeStream {
 public:
  /// Without a mask, every pixel is water. `catalogue` must outlive this. Collective.
  CubeStream(const mpi::Communicator& world, const Resources& resources, const Catalogue& catalogue,
             const MaskRequest& mask);

  [[nodiscard]] const Domain& domain() const { return domain_; }

  /// `use` gets all dates in order, with a reading of the tile for each. The screening of the request takes effect
  /// after the last. Collective.
  // NOLINTNEXTLINE(modernize-use-nodiscard): most callers need no sample.
  ValueSample read_slabs(const std::string& task, const std::function<void(Slab, std::span<Reading>)>& use) const;

 private:
  const Catalogue* catalogue_;
  Domain domain_;
  MaskRequest mask_;
};

}  // namespace halocline::io
