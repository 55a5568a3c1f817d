#pragma once

#include <map>
#include <memory>
#include <span>
#include <vector>

#include "io/ingest/catalogue.h"
#include "retrieve/matchup/image_times.h"

namespace halocline {

/// One product's images, as the pixels of a tile of another grid see them: each takes the pixel that holds its centre.
/// It keeps only the dates that are still needed.
class ImageFeed {
 public:
  /// `tile` is whole rows of `target`. Collective.
  ImageFeed(const mpi::Communicator& world, std::shared_ptr<const io::Catalogue> catalogue,
            const io::RasterHeader& target, const Box& tile);

  [[nodiscard]] const ImageTimes& times() const { return times_; }
  /// The memory that holding this many dates takes at most.
  [[nodiscard]] Index bytes(Index dates) const;

  /// Makes these dates ready, and lets go of earlier ones. Neither end may ever go back. Collective.
  void hold(Range dates);
  /// For some of the tile's pixels, the mean over the dates, or else the first value that they give.
  void take(std::span<const Index> dates, bool averaged, Index first_pixel, std::span<float> values) const;

 private:
  void read(Range dates);

  mpi::Communicator world_;
  std::shared_ptr<const io::Catalogue> catalogue_;
  ImageTimes times_;
  std::vector<Range> batches_;
  /// The product's pixels that each rank holds.
  std::vector<Range> shares_;
  /// For each pixel of the tile, its place in an image, whose last value is always missing. Empty on the same grid.
  std::vector<Index> places_;
  std::map<Index, std::vector<float>> images_;
  Index next_date_ = 0;
};

}  // namespace halocline
