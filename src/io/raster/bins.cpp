#include "io/raster/bins.h"

#include <algorithm>
#include <cmath>

#include "core/error.h"
#include "io/raster/raster.h"

namespace halocline::io {
namespace {

std::vector<double> centres_between(double lowest, double highest, bool covering, double step) {
  const double first = covering ? std::floor(lowest / step) : std::ceil((lowest / step) - 0.5);
  const double count = std::floor((highest / step) - (covering ? 0 : 0.5)) - first + 1;
  if (!(count >= 1))
    fail("no cell of size {:g} lies in the area; choose a finer --resolution or a larger --bbox", step);
  if (count > kMaxAxisLength)
    fail("cells of size {:g} make {:g} on one axis; choose a coarser --resolution", step, count);
  std::vector<double> centres(static_cast<std::size_t>(count));
  for (std::size_t i = 0; i < centres.size(); ++i) centres[i] = (first + static_cast<double>(i) + 0.5) * step;
  return centres;
}

}  // namespace

Bins::Bins(const Bounds& bounds, bool covering, double resolution, bool geographic)
    : resolution_(resolution),
      grid_{centres_between(bounds.south, bounds.north, covering, resolution),
            centres_between(bounds.west, geographic ? bounds.west + bounds.degrees_wide() : bounds.east, covering,
                            resolution),
            geographic} {
  if (geographic) {
    while (grid_.x.back() - grid_.x.front() > 360 - (resolution / 2)) grid_.x.pop_back();
    if (grid_.y.size() > 1 && grid_.y.back() > 90) grid_.y.pop_back();
  }
  if (grid_.box().area() > kMaxPixels) {
    fail("cells of size {:g} make a grid of {} x {}; choose a coarser --resolution or a smaller --bbox", resolution,
         grid_.y.size(), grid_.x.size());
  }
}

Index Bins::get_index(Role role, double position) const {
  double offset = position - (role == Role::y ? grid_.y : grid_.x).front() + (resolution_ / 2);
  if (role == Role::x && grid_.geographic) offset -= 360 * std::floor(offset / 360);
  return static_cast<Index>(std::floor(offset / resolution_));
}

void Bins::gather(const Points& centres, std::vector<Sample>& samples) const {
  const Box box = grid_.box();
  for (Sample& sample : samples) {
    const bool placed = !std::isnan(centres.y[sample.pixel]);
    const Index y = placed ? get_index(Role::y, centres.y[sample.pixel]) : -1;
    const Index x = placed ? get_index(Role::x, centres.x[sample.pixel]) : -1;
    sample.pixel = box.contains(y, x) ? box.pixel_at(y, x) : -1;
  }
  std::erase_if(samples, [](const Sample& sample) { return sample.pixel < 0; });
  std::ranges::sort(samples, {}, &Sample::pixel);
}

std::vector<Range> Bins::make_cells(Role role, const std::vector<double>& centres) const {
  const std::vector<double>& axis = role == Role::y ? grid_.y : grid_.x;
  std::vector<Range> cells(centres.size());
  if (centres.size() > 1 && centres[1] - centres[0] > resolution_) {
    const std::vector<Index> covering = nearest_indices(centres, axis, role == Role::x && grid_.geographic);
    for (Index cell = 0; cell < std::ssize(axis); ++cell) {
      if (covering[cell] < 0) continue;
      Range& range = cells[covering[cell]];
      range = {range.last == cell ? range.first : cell, cell + 1};
    }
    return cells;
  }
  for (std::size_t i = 0; i < centres.size(); ++i) {
    const Index cell = get_index(role, centres[i]);
    if (cell >= 0 && cell < std::ssize(axis)) cells[i] = {cell, cell + 1};
  }
  return cells;
}

void Bins::regrid(const Grid& from, std::vector<Sample>& samples) const {
  if (samples.empty()) return;
  const std::vector<Range> rows = make_cells(Role::y, from.y);
  const std::vector<Range> columns = make_cells(Role::x, from.x);
  std::vector<Sample> moved;
  for (const auto [pixel, value] : samples) {
    const Range& down = rows[from.box().get_y(pixel)];
    const Range& across = columns[from.box().get_x(pixel)];
    for (Index y = down.first; y < down.last; ++y) {
      for (Index x = across.first; x < across.last; ++x) moved.push_back({grid_.box().pixel_at(y, x), value});
    }
  }
  std::ranges::sort(moved, {}, &Sample::pixel);
  samples = std::move(moved);
}

}  // namespace halocline::io
