#include "io/raster/mask.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "core/error.h"
#include "core/text.h"
#include "io/fs/paths.h"
#include "io/raster/raster_file.h"
#include "io/raster/resample.h"
#include "io/raster/shapes.h"

namespace halocline::io {
namespace {

/// Decides from a mask's value whether its pixel is water.
class WaterRule {
 public:
  WaterRule(const MaskRequest& request, const Attributes& attributes)
      : source_(request.source), water_values_(request.water_values) {
    const std::vector<std::string> meanings = split(lowercase(attributes.text("flag_meanings")), " ,");
    if (!water_values_.empty() || meanings.empty()) return;
    const std::span<const double> masks = attributes.numbers("flag_masks");
    const std::span<const double> values = attributes.numbers("flag_values");
    for (std::size_t i = 0; i < std::min(meanings.size(), std::max(masks.size(), values.size())); ++i) {
      const auto mentions = [&](std::string_view word) { return meanings[i].contains(word); };
      const bool wet = std::ranges::any_of(std::array{"water", "sea", "ocean", "lake", "river", "ice"}, mentions);
      const bool negated = meanings[i].starts_with("no");
      if (!wet && !mentions("land")) continue;
      const Index mask = i < masks.size() ? static_cast<Index>(masks[i]) : -1;
      (wet != negated ? water_ : land_).push_back({mask, i < values.size() ? static_cast<Index>(values[i]) : mask});
    }
    if (water_.empty() && land_.empty()) {
      fail("the flag_meanings of the mask {} name neither land nor water; give the water values with --mask-values",
           source_);
    }
  }

  [[nodiscard]] bool is_water(double value) const {
    if (std::isnan(value)) return false;
    if (!water_values_.empty()) return std::ranges::contains(water_values_, value);
    if (!water_.empty() || !land_.empty()) {
      const auto is_set = [&](const Bits& bits) { return (static_cast<Index>(value) & bits.mask) == bits.value; };
      return land_.empty()
                 ? std::ranges::any_of(water_, is_set)
                 : std::ranges::none_of(land_, is_set) && (water_.empty() || std::ranges::any_of(water_, is_set));
    }
    if (value != 0 && value != 1) {
      fail("the mask {} holds the value {}, where 1 is water and 0 is land; give the water values with --mask-values",
           source_, value);
    }
    return value == 1;
  }

 private:
  struct Bits {
    Index mask;
    Index value;
  };

  std::string source_;
  std::vector<double> water_values_;
  std::vector<Bits> water_;
  std::vector<Bits> land_;
};

void mark_by_raster(const MaskRequest& request, const RasterHeader& cube, const Box& part, WaterMap& water) {
  const VariablePath path = VariablePath::parse(request.source);
  const RasterFile file(path.file);
  const std::unique_ptr<Raster> raster = file.mask(path.variable);
  const WaterRule rule(request, raster->header().attributes);
  for (const Box& rows : make_bands(part)) {
    const std::vector<double> values = values_at(*raster, nearest_pixels(raster->header(), cube, rows));
    for (Index i = 0; i < rows.area(); ++i) {
      if (rule.is_water(values[i])) water.mark(rows.get_y(i), rows.get_x(i));
    }
  }
}

void mark_by_shapes(const MaskRequest& request, const RasterHeader& cube, const Box& part, WaterMap& water) {
  if (!request.water_values.empty()) fail("--mask-values is for rasters, and {} holds shapes", request.source);
  const Shapes shapes(request.source, cube.layout, {part.y0, part.y1});
  for (const Shape& shape : shapes.all()) shapes.cover(shape, [&](Index pixel) { water.mark(pixel); });
}

}  // namespace

WaterMap read_mask(const mpi::Communicator& world, const MaskRequest& request, const RasterHeader& cube) {
  WaterMap water(cube.box());
  const auto mark = is_shape_file(VariablePath::parse(request.source).file) ? mark_by_shapes : mark_by_raster;
  world.run_and_propagate_errors([&] { mark(request, cube, water.own_rows(world), water); });
  if (world.sum(water.bytes()) == 0)
    fail("the mask {} has no water on the grid of {}; check that it covers the same area", request.source, cube.file);
  return water;
}

}  // namespace halocline::io
