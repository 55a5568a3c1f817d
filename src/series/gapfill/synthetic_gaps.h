#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/random.h"
#include "series/gapfill/track.h"

/// Gaps like the real ones, cut where the answer is known.
namespace halocline::series {

struct GapShape {
  /// From the observation before to the one after, or to the furthest wanted step of an open gap.
  Index span = 2;
  bool open_before = false;
  bool open_after = false;
  /// The station's other variables that were out as well, as when a whole sonde fails.
  std::vector<std::string> also_missing;

  /// The gap of this shape that begins at one of the observations, or ends there if it is open before.
  [[nodiscard]] Gap cut_at(std::span<const Index> observed, Index at) const;
};

class GapShapes {
 public:
  /// Those of the gaps that hold wanted steps.
  GapShapes(const Panel& panel, std::span<const Track> tracks);

  /// One of the real ones, or a short one if there are none.
  [[nodiscard]] GapShape real(Random random) const;
  /// Some are of other lengths, or open, so that a saved model has met those too.
  [[nodiscard]] GapShape varied(Index longest, Random random) const;

 private:
  std::vector<GapShape> shapes_;
};

/// A panel that lacks some more of the chosen stations' values. Only those are wanted.
Panel with_hidden_gaps(const Panel& panel, double share, Random random);
/// The same with single values, wherever they fall.
Panel with_hidden_values(const Panel& panel, double share, Random random);

}  // namespace halocline::series
