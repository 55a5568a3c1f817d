#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/table.h"
#include "decomposition/grid/slabs.h"
#include "decomposition/grid/tiling.h"
#include "io/raster/gdal.h"
#include "retrieve/apply/image_feed.h"
#include "retrieve/matchup/product_source.h"

namespace halocline {

/// What `apply` is given for rasters.
struct RasterRequest {
  std::vector<std::string> sources;
  /// The same for second sensors.
  std::vector<std::string> sensors;
  /// Its box and dates are those of the output.
  io::CubeRequest reading;
  /// For columns that the model has no rules for.
  Index lag_window = 1;
};

/// A model's inputs for every cell of a cube, taken from the products as `matchup` takes them for a sample at the
/// cell's centre with a window of one pixel. The grid and dates are those of the first product that has dates.
class RasterInputs {
 public:
  /// Collective.
  RasterInputs(const mpi::Communicator& world, const RasterRequest& request, std::span<const std::string> input_names,
               std::span<const Sampling> rules);

  /// Its time axis has only the dates that were asked for.
  [[nodiscard]] const io::RasterHeader& header() const { return header_; }
  /// Whole rows for each rank.
  [[nodiscard]] const Tiling& tiling() const { return tiling_; }
  [[nodiscard]] Index bytes(Index slab_length) const;

  /// Slabs must come in order. Collective.
  void prepare(Slab dates);
  /// Sets `inputs.rows()` rows, from this pixel of the tile on, and marks those for which some product has a value.
  void fill(Index date, Index first_pixel, Table& inputs, std::span<std::uint8_t> seen) const;

 private:
  struct Product {
    /// Either may be absent.
    std::optional<ImageFeed> first;
    std::optional<ImageFeed> second;
    std::vector<Sampling> samplings;
  };

  void open(const mpi::Communicator& world, const RasterRequest& request, const SourceSearch& sources,
            const SourceSearch& sensors);
  void choose_dates(const io::Catalogue& reference, const io::DateSpan& requested);
  [[nodiscard]] Range dates_needed(const ImageFeed& feed, const Product& product, Slab dates) const;
  void take(const Sampling& sampling, Index date, Index first_pixel, std::span<float> values) const;

  std::vector<std::string> names_;
  /// For each input: nothing for a place or a time, one sampling, or the two of a difference.
  std::vector<std::vector<Sampling>> terms_;
  std::map<std::string, Product> products_;
  io::RasterHeader header_;
  Tiling tiling_;
  std::vector<Moment> moments_;
  io::Points centres_;
};

}  // namespace halocline
