#include "io/netcdf/netcdf_raster.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <format>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "io/netcdf/hdf5_chunks.h"
#include "io/netcdf/levels.h"

namespace halocline::io {
namespace {

Attributes portable(const Attributes& attributes) {
  Attributes kept = without_packing(attributes);
  for (const char* reference : {"bounds", "climatology", "edges"}) kept.erase(reference);
  return kept;
}

/// Longitudes such as 179, -180, -179 go on past the seam.
void unwrap_longitudes(std::vector<double>& stored) {
  std::vector<double> longitudes = stored;
  for (std::size_t i = 1; i < longitudes.size(); ++i) {
    const double turns = std::round((longitudes[i] - longitudes[i - 1]) / 360);
    if (std::abs(longitudes[i] - longitudes[i - 1]) > 270) longitudes[i] -= 360 * turns;
  }
  // A wide step in a sorted axis is no seam.
  if (std::ranges::is_sorted(longitudes) || std::ranges::is_sorted(longitudes, std::greater())) stored = longitudes;
}

Axis read_axis(const NetcdfFile& file, const Variable* coordinate, const Dimension& dimension, Role role) {
  Axis axis = index_axis(file.name(), dimension.name, role, dimension.length);
  if (coordinate == nullptr || !coordinate->type) return axis;

  Packing packing = Packing::of(*coordinate->type, coordinate->attributes);
  // Subsetting tools leave the ranges of coordinates out of date.
  packing.stored_range = {};
  packing.missing.erase(std::ranges::remove(packing.missing, 0.0).begin(), packing.missing.end());
  axis.values = file.read_all(*coordinate);
  packing.decode(axis.values);
  axis.type = packing.scale == 1 && packing.offset == 0 ? packing.stored_type : NumberType::float64;
  axis.attributes = portable(coordinate->attributes);
  if (!std::ranges::all_of(axis.values, [](double value) { return std::isfinite(value); })) {
    fail("the coordinate '{}' of {} has missing values", coordinate->path, file.name());
  }
  if (role != Role::y && role != Role::x) return axis;
  const std::string units = lowercase(axis.attributes.text("units"));
  if (role == Role::x && (units.starts_with("deg") || (units.empty() && lowercase(axis.name).starts_with("lon"))))
    unwrap_longitudes(axis.values);
  axis.descending = axis.values.front() > axis.values.back();
  if (axis.descending) std::ranges::reverse(axis.values);
  if (std::ranges::adjacent_find(axis.values, std::greater_equal()) != axis.values.end()) {
    fail("the coordinate '{}' of {} neither rises nor falls throughout", coordinate->path, file.name());
  }
  return axis;
}

/// The grid mapping and the auxiliary coordinates that lie on the grid alone.
std::vector<Companion> read_companions(const NetcdfFile& file, const CfVariables& variables, const Variable& variable,
                                       const CubeLayout& layout) {
  std::vector<Companion> companions;
  std::vector<std::string> names =
      split(variable.attributes.text("grid_mapping") + " " + variable.attributes.text("coordinates"), " :");
  for (const Variable& other : variables.all()) {
    if (other.dimensions.size() == 2 && degrees_role(other) && other.path != variable.path) names.push_back(other.path);
  }
  for (const std::string& name : names) {
    const Variable* found = variables.find(name);
    if (found == nullptr || std::ranges::contains(layout.axes, found->name(), &Axis::name)) continue;
    const bool on_grid =
        found->dimensions.size() <= 2 && std::ranges::all_of(found->dimensions, [&](const Dimension& dimension) {
          return dimension.name == layout.axis(Role::y).name || dimension.name == layout.axis(Role::x).name;
        });
    const bool listed =
        std::ranges::any_of(companions, [&](const Companion& other) { return other.variable.path == found->name(); });
    if (!on_grid || listed || get_role(found->name(), found->attributes) == Role::time) continue;
    Variable described{found->name(), found->dimensions, found->type, portable(found->attributes), {}};
    // A grid mapping is only its attributes.
    const bool numeric = found->type && !is_grid_mapping(found->attributes);
    if (!numeric) described.dimensions.clear();
    companions.push_back(numeric ? Companion::in_file(file.name(), *found, std::move(described))
                                 : Companion::of({std::move(described), {0}}));
  }
  return companions;
}

/// The time of a variable without a time dimension: that of a scalar coordinate, if there is one.
Axis lone_time(const NetcdfFile& file, const CfVariables& variables) {
  for (const Variable& variable : variables.all()) {
    const bool single = std::ranges::all_of(variable.shape(), [](Index length) { return length == 1; });
    const bool of_forecast = variable.attributes.text("standard_name") == "forecast_reference_time";
    if (single && !of_forecast && variable.attributes.text("units").contains(" since ")) {
      return read_axis(file, &variable, {"time", 1}, Role::time);
    }
  }
  return read_axis(file, nullptr, {"time", 1}, Role::time);
}

void describe(const NetcdfFile& file, const Variable& variable, RasterHeader& header) {
  header.file = file.name();
  header.path = variable.path;
  header.name = variable.name();
  header.attributes = variable.attributes;
  header.packing = Packing::of(variable.type.value_or(NumberType::float32), variable.attributes);
  if (const std::string units = variable.attributes.text("units"); header.packing.logarithmic)
    header.attributes.set("units", units.substr(6, units.rfind(')') - 6));
  if (!is_goci_image(variable)) return;
  header.name = header.name.substr(0, header.name.find(' '));
  header.packing.missing.push_back(-999);
}

}  // namespace

NetcdfRaster::NetcdfRaster(const NetcdfFile& file, const CfVariables& variables, const Variable& variable,
                           const Depth& depth, bool with_companions)
    : file_(&file), variable_(variable), roles_(variables.roles(variable)) {
  std::array<Index, 4> shape = {1, 1, 1, 1};
  for (std::size_t i = 0; i < roles_.size(); ++i)
    shape.at(std::to_underlying(roles_[i])) = variable.dimensions[i].length;
  require_sane_size(file.name(), shape[0], shape[1], shape[2]);
  describe(file, variable, header_);
  CubeLayout& layout = header_.layout;
  if (!std::ranges::contains(roles_, Role::time)) layout.axes.push_back(lone_time(file, variables));
  for (std::size_t i = 0; i < roles_.size(); ++i) {
    const Dimension& dimension = variable.dimensions[i];
    Axis& axis = layout.axes.emplace_back(read_axis(file, variables.coordinate(dimension), dimension, roles_[i]));
    if (roles_[i] == Role::other) {
      choose_level(axis, depth);
      continue;
    }
    // Without chunks, the fastest axis is what lies together on the disk.
    const Index contiguous = i + 1 == roles_.size() ? dimension.length : 1;
    header_.chunk.at(std::to_underlying(roles_[i])) =
        variable.chunks.empty() ? contiguous : std::min(variable.chunks[i], dimension.length);
  }
  if (with_companions) layout.companions = read_companions(file, variables, variable, layout);
}

void NetcdfRaster::choose_level(Axis& axis, const Depth& depth) {
  const std::string source = std::format("'{}' in {}", variable_.path, header_.file);
  if (axis.size() > 1 && (!is_vertical(axis) || !header_.level.empty()))
    fail("{} has {} values on the axis '{}', where one is needed", source, axis.size(), axis.name);
  if (!is_vertical(axis)) return;
  const std::vector<Index> levels = choose_levels(axis, depth, source);
  if (axis.size() == 1) return;
  levels_ = levels;
  axis.values = {axis.values[levels.front()]};
  header_.level = depth.bottom ? "the deepest value of each cell"
                               : std::format("the level at {} {:g}", axis.name, axis.values.front());
  // The bottom has no one depth.
  if (depth.bottom) axis.type.reset();
}

RawBlock NetcdfRaster::read(const Block& block) const {
  RawBlock raw = read_level(block, levels_.front());
  const Index width = get_size(raw.type);
  std::vector<double> values;
  for (const Index level : std::span(levels_).subspan(1)) {
    const RawBlock deeper = read_level(block, level);
    values.resize(deeper.bytes.size() / width);
    deeper.convert(0, 1, std::span(values));
    header_.packing.decode(values);
    for (Index i = 0; i < std::ssize(values); ++i) {
      if (!std::isnan(values[i])) std::copy_n(&deeper.bytes[i * width], width, &raw.bytes[i * width]);
    }
  }
  return raw;
}

RawBlock NetcdfRaster::read_level(const Block& block, Index level) const {
  Hyperslab slab = locate(block, level);
  file_->read(variable_, slab.start, slab.count, slab.raw.bytes);
  return std::move(slab.raw);
}

bool NetcdfRaster::is_stored_like(const NetcdfRaster& other) const {
  const auto storage = [](const NetcdfRaster& raster) {
    const Variable& variable = raster.variable_;
    const Packing& packing = raster.header_.packing;
    const Axis& y = raster.header_.layout.axis(Role::y);
    const Axis& x = raster.header_.layout.axis(Role::x);
    return std::tie(variable.path, variable.type, variable.dimensions, variable.chunks, raster.roles_, raster.levels_,
                    packing.stored_type, packing.scale, packing.offset, packing.stored_range.lowest,
                    packing.stored_range.highest, packing.double_precision, packing.logarithmic, y.values, y.descending,
                    x.values, x.descending);
  };
  // By their bytes, because a fill value may be NaN.
  const auto codes = [](const NetcdfRaster& raster) {
    return std::as_bytes(std::span(raster.header_.packing.missing));
  };
  return storage(*this) == storage(other) && std::ranges::equal(codes(*this), codes(other));
}

std::optional<RawBlock> NetcdfRaster::read_from(const std::filesystem::path& twin, const Block& block) const {
  if (levels_.size() > 1) return std::nullopt;
  Hyperslab slab = locate(block, levels_.front());
  if (!read_deflated(twin, variable_, slab.start, slab.count, slab.raw.bytes)) return std::nullopt;
  return std::move(slab.raw);
}

NetcdfRaster::Hyperslab NetcdfRaster::locate(const Block& block, Index level) const {
  RawBlock raw{.block = block, .type = header_.packing.stored_type, .bytes = {}};
  std::vector<Index> start(roles_.size(), 0);
  std::vector<Index> count(roles_.size(), 1);
  Index step = 1;
  for (std::size_t i = roles_.size(); i-- > 0;) {
    if (roles_[i] == Role::other) {
      if (variable_.dimensions[i].length > 1) start[i] = level;
      continue;
    }
    const auto role = std::to_underlying(roles_[i]);
    const Axis& axis = header_.layout.axis(roles_[i]);
    const std::array<Range, 3> requested = {block.records, {block.box.y0, block.box.y1}, {block.box.x0, block.box.x1}};
    start[i] = axis.mirrored(requested.at(role)).first;
    count[i] = requested.at(role).size();
    *std::array{&raw.record_step, &raw.y_step, &raw.x_step}.at(role) = axis.descending ? -step : step;
    if (axis.descending) raw.origin += (count[i] - 1) * step;
    step *= count[i];
  }
  raw.bytes.resize(step * get_size(raw.type));
  return {std::move(raw), start, count};
}

}  // namespace halocline::io
