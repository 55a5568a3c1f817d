#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "io/ingest/catalogue.h"
#include "io/raster/gdal.h"
#include "retrieve/matchup/image_times.h"

namespace halocline {

/// The defaults are those of the OLCI study.
struct WindowRules {
  /// Odd.
  Index size = 3;
  Index min_valid = 4;
  /// The greatest deviation over the mean. Infinite for no limit.
  double max_variation = 0.3;
  /// Otherwise a quantity that crosses zero has no limit.
  bool variation_given = false;

  [[nodiscard]] WindowRules for_variable(const io::RasterHeader& header) const;
};

/// The rules in the order in which they are met.
enum class Outcome : std::uint8_t { no_place_or_time, outside_grid, no_image, too_few_valid, too_variable, matched };
constexpr std::array<const char*, 6> kOutcomeNames = {"no_place_or_time", "outside_grid", "no_image",
                                                      "too_few_valid",    "too_variable", "matched"};

struct Match {
  float value = kMissing;
  /// How far the sample's best image got.
  Outcome outcome = Outcome::no_image;
};

/// Where and when the samples were taken. NaN where that is not known.
struct SampleSites {
  io::Points degrees;
  std::vector<Moment> moments;
};

class EarlyMatches;
class WindowReader;

/// Samples against one product. Only the images that they need are read, and as a rule each file is opened once.
class MatchedProduct {
 public:
  /// `sites` and `samplings` must outlive this. Collective.
  MatchedProduct(const mpi::Communicator& world, const io::CubeRequest& request, const SampleSites& sites,
                 std::span<const Sampling> samplings, const WindowRules& rules);
  ~MatchedProduct();

  [[nodiscard]] const io::Catalogue& catalogue() const { return *catalogue_; }
  /// For each sampling, each sample's match: the median of the window around it. Every rank gets all. Collective.
  [[nodiscard]] std::vector<std::vector<Match>> matches() const;

 private:
  mpi::Communicator world_;
  const SampleSites* sites_;
  std::span<const Sampling> samplings_;
  std::unique_ptr<WindowReader> reader_;
  std::unique_ptr<EarlyMatches> early_;
  std::unique_ptr<io::Catalogue> catalogue_;
};

}  // namespace halocline
