#pragma once

#include <functional>
#include <span>
#include <vector>

#include "retrieve/matchup/matchup.h"

namespace halocline {

/// The samples that need one image, ascending, and what it gives them once it is read.
struct Visits {
  std::vector<Index> samples;
  std::vector<Match> matches;

  [[nodiscard]] bool pending() const { return matches.size() < samples.size(); }
};

/// Takes the window around each sample from a product's images, and judges it.
class WindowReader {
 public:
  using Scan = std::function<void(Range, const io::Catalogue::Take&)>;

  WindowReader(const io::RasterHeader& header, const io::Points& degrees, const WindowRules& rules);

  /// The pixel that holds a sample, or -1.
  [[nodiscard]] Index get_pixel(Index sample) const { return pixels_[sample]; }

  /// Reads those of `images` whose visits are pending. `scan` gives this rank's share of their cells. Collective.
  void read(const mpi::Communicator& world, Range images, std::span<Visits> visits, const Scan& scan) const;

 private:
  void read_run(const mpi::Communicator& world, Range run, std::span<Visits> visits, const Scan& scan) const;
  void add_window(std::span<const io::Sample> values, Index centre, double* cells) const;

  Box grid_;
  bool periodic_;
  /// Whether images are compressed apart from each other.
  bool separate_;
  WindowRules rules_;
  std::vector<Index> pixels_;
};

}  // namespace halocline
