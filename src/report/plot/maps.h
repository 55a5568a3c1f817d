#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/field.h"
#include "core/grid.h"
#include "mpi/communicator.h"
#include "report/plot/colours.h"
#include "report/plot/markup.h"
#include "report/plot/scale.h"

namespace halocline::report {

/// A grid as a page shows it: in square blocks of pixels, so that no map is larger than a screen needs.
struct MapGrid {
  /// No block is water yet.
  MapGrid(Grid pixels, std::string x_name, std::string y_name);

  /// Takes each rank's tile, with 1 for water. Collective.
  void count_water(const mpi::Communicator& world, const Field<std::uint8_t>& tile);

  Grid grid;
  /// With their units.
  std::string x_label;
  std::string y_label;
  /// Pixels along a block's side.
  Index step;
  /// The number of water pixels in each block.
  Field<Index> water;

  [[nodiscard]] const Box& blocks() const { return water.box(); }
  [[nodiscard]] Index get_block(Index y, Index x) const { return blocks().pixel_at(y / step, x / step); }
};

struct MapLayer {
  std::string title;
  /// The colour bar. Ends that are not given come from the values.
  Axis axis;
  ColourMap colours = ColourMap::viridis;
  /// On the blocks, with a layer for each frame. NaN is a gap.
  const Field<float>* values = nullptr;
};

/// Maps side by side, which a slider steps through together.
struct MapSequence {
  struct Panel {
    std::string title;
    Svg drawing;
  };
  struct Frame {
    std::string label;
    /// For each panel.
    std::vector<std::string> images;
  };

  std::vector<Panel> panels;
  std::vector<Frame> frames;
  /// The frame that the panels show.
  Index shown = 0;
};

/// The axis with both ends, set by the bulk of the values. Maps that are compared share one.
Axis fitted_to(const Axis& axis, const Field<float>& values);

/// Draws the first frame.
Svg draw_map(const MapGrid& map, const MapLayer& layer);

/// There is a label for each frame. Where the images would pass 9 MB, it keeps an even choice of the frames, and
/// always the one that is `shown`.
MapSequence draw_maps(const MapGrid& map, const std::vector<MapLayer>& layers, const std::vector<std::string>& labels,
                      Index shown);

}  // namespace halocline::report
