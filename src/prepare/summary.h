#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "io/ingest/reading.h"

namespace halocline {

enum class Statistic : std::uint8_t { mean, geomean, median, min, max };

/// One pixel over one period.
struct PixelSummary {
  Index pixel = 0;
  double value = 0;
  /// The dates that had a value, and those of them that were estimates.
  Index count = 0;
  double filled = 0;
  /// Those whose value was below the threshold.
  Index below = 0;

  [[nodiscard]] double below_share() const { return static_cast<double>(below) / static_cast<double>(count); }

  [[nodiscard]] double filled_share() const { return filled / static_cast<double>(count); }
};

/// Reduces the dates of one period after another, pixel by pixel.
class PeriodSummary {
 public:
  PeriodSummary(Index pixels, Statistic statistic, double threshold);

  /// The working space for periods of this many dates.
  static Index bytes(Index pixels, Statistic statistic, Index dates);

  void add(const io::Reading& reading);
  /// The pixels that had a value, in order. The next period starts empty.
  [[nodiscard]] std::vector<PixelSummary> finish();

  /// The values that a geometric mean has had to leave out, being zero or less.
  [[nodiscard]] Index left_out() const { return left_out_; }

 private:
  Statistic statistic_;
  double threshold_;
  std::vector<PixelSummary> pixels_;
  /// For medians.
  std::vector<std::vector<double>> values_;
  Index left_out_ = 0;
};

struct RegionSummary {
  /// NaN without pixels.
  double value;
  double filled_share;
  Index pixels;
  /// Below the threshold on an average date, in the unit of the areas and as a share of the area that has values.
  double below_area;
  double below_share;
};

/// The same statistic over a region's pixels, each weighted by its area. `region` ascends, as `map` does, and indexes
/// `areas`.
RegionSummary summarize_region(std::span<const PixelSummary> map, std::span<const Index> region,
                               std::span<const double> areas, Statistic statistic);

}  // namespace halocline
