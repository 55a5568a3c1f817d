#include "io/ingest/grid_mapper.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/error.h"

namespace halocline::io {

GridMapper::GridMapper(const HeaderScan& header_scan, const CubeRequest& request)
    : header_(header_scan.reference->header()), bounds_(header_scan.bounds), resolution_(request.resolution) {
  CubeLayout& layout = header_.layout;
  const std::optional<Swath>& swath = header_scan.reference->swath();
  if (swath && (!request.unbinned || header_scan.files.size() > 1)) {
    Footprint footprint;
    for (const FileMetadata& metadata : header_scan.metadata) footprint.include(metadata.footprint);
    if (!resolution_) resolution_ = swath->natural_resolution();
    const Bins& bins = bins_.emplace(request.box.value_or(footprint.bounds()), !request.box, *resolution_, true);
    layout = CubeLayout::geographic({}, bins.grid());
    return;
  }
  layout = Window::of(layout, bounds_).layout;
  if (!resolution_) return;
  const Grid grid = layout.grid();
  // Coarser pixels reach past their centres by more than one cell.
  const auto reach = [size = *resolution_](const std::vector<double>& axis) {
    return axis.size() < 2 ? 0 : std::max(0.0, axis[1] - axis[0] - size) / 2;
  };
  const Bounds area{grid.x.front() - reach(grid.x), grid.y.front() - reach(grid.y), grid.x.back() + reach(grid.x),
                    grid.y.back() + reach(grid.y)};
  const Bins& bins = bins_.emplace(area, true, *resolution_, grid.geographic);
  for (const Role role : {Role::y, Role::x}) {
    layout.axis(role).values = role == Role::y ? bins.grid().y : bins.grid().x;
    layout.axis(role).type = NumberType::float64;
  }
  std::erase_if(layout.companions, [](const Companion& companion) { return !companion.variable.dimensions.empty(); });
}

void GridMapper::read(const Granule& granule, Range records, const Load& load, Removals& removals,
                      const std::function<void(Index, Reading)>& take) const {
  const RasterHeader& header = granule.header();
  const Window window = Window::of(header.layout, bounds_);
  const Grid grid = window.layout.grid();
  const std::optional<Swath>& swath = granule.swath();
  const bool gathering = bins_ && swath;
  if (records.last > header.records() || (!bins_ && grid.box() != header_.box()))
    fail("{} has changed while it was being read", header.file);

  Index placed = 0;
  for (const Range& columns : window.columns) {
    const Box frame = grid.box().shifted(window.rows.first, columns.first - placed);
    placed += columns.size();
    for (const Block& block :
         header.blocks({records, {window.rows.first, window.rows.last, columns.first, columns.last}})) {
      const std::optional<RawBlock> raw = load(block);
      if (!raw) continue;
      const Points centres = gathering ? swath->centres(block.box) : Points();
      granule.decode(*raw, gathering ? block.box : frame, removals, [&](Index record, Reading reading) {
        for (std::size_t channel = 0; channel < Reading::kChannelCount && bins_; ++channel) {
          std::vector<Sample>& cells = reading.get_channel(channel);
          gathering ? bins_->gather(centres, cells) : bins_->regrid(grid, cells);
        }
        take(record, std::move(reading));
      });
    }
  }
}

}  // namespace halocline::io
