#include "io/raster/tiff_raster.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <format>
#include <optional>
#include <span>
#include <vector>

#include "core/error.h"
#include "core/text.h"
#include "io/ingest/file_dates.h"

namespace halocline::io {
namespace {

/// Empty unless every band has a date.
std::vector<double> dates_of_bands(const TiffHeader& tiff) {
  std::vector<double> days;
  for (const TiffBand& band : tiff.bands) {
    const std::optional<Coverage> coverage = coverage_in_name(Calendar::standard, band.description);
    if (!coverage) return {};
    days.push_back(coverage->start);
  }
  return days;
}

Index find_band(const TiffHeader& tiff, const std::string& file, const std::string& requested, bool series) {
  if (requested.empty() && (series || tiff.bands.size() == 1)) return 0;
  std::vector<std::string> names;
  for (const TiffBand& band : tiff.bands) {
    const std::string number = std::to_string(names.size() + 1);
    if (!requested.empty() &&
        std::ranges::contains(std::array{number, "band " + number, "band_" + number, band.description}, requested)) {
      return std::ssize(names);
    }
    names.push_back(band.description.empty() ? number : band.description);
  }
  if (requested.empty()) fail("{} has several bands: {}; choose one with --var", file, joined(names));
  fail("{} has no band '{}'; {}, or give a band a name with --name", file, requested, suggestion(requested, names));
}

std::string as_variable_name(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  return text;
}

Axis get_axis(const std::string& file, Role role, Index length, double edge, double step) {
  Axis axis = index_axis(file, role == Role::y ? "y" : "x", role, length);
  axis.descending = step < 0;
  for (double& value : axis.values) value = edge + ((value + 0.5) * step);
  if (axis.descending) std::ranges::reverse(axis.values);
  axis.type = NumberType::float64;
  return axis;
}

CubeLayout get_layout(const TiffHeader& tiff, const std::string& file, const Axis& time) {
  if (!tiff.transform)
    return {{time, index_axis(file, "y", Role::y, tiff.height), index_axis(file, "x", Role::x, tiff.width)}};
  const auto [west, x_step, x_skew, north, y_skew, y_step] = *tiff.transform;
  if (x_skew != 0 || y_skew != 0 || !std::isnormal(x_step * y_step) || !std::isfinite(west + north))
    fail("the pixels of {} do not lie along its axes; turn it north up with gdalwarp", file);
  Axis y = get_axis(file, Role::y, tiff.height, north, y_step);
  Axis x = get_axis(file, Role::x, tiff.width, west, x_step);
  std::string units;
  const Attributes mapping = tiff.crs.empty() ? Attributes() : gdal().get_mapping(tiff.crs, units);
  const bool could_be_degrees =
      y.values.front() >= -90.5 && y.values.back() <= 90.5 && x.values.front() >= -361 && x.values.back() <= 361;
  if (tiff.crs.empty() ? could_be_degrees : units == "degrees") {
    CubeLayout layout = CubeLayout::geographic({}, {.y = y.values, .x = x.values});
    layout.axis(Role::time) = time;
    layout.axis(Role::y).descending = y.descending;
    layout.axis(Role::x).descending = x.descending;
    return layout;
  }
  if (tiff.crs.empty()) return {{time, y, x}};
  y.attributes = {{"standard_name", "projection_y_coordinate"}, {"units", units}};
  x.attributes = {{"standard_name", "projection_x_coordinate"}, {"units", units}};
  return {{time, y, x}, {Companion::of({{"crs", {}, NumberType::int32, mapping}, {0}})}};
}

}  // namespace

TiffRaster::TiffRaster(Tiff& tiff, const std::string& file, const std::string& band) : tiff_(&tiff) {
  const TiffHeader& stored = tiff.header();
  const std::vector<double> days = dates_of_bands(stored);
  first_band_ = find_band(stored, file, band, !days.empty());
  const TiffBand& first = stored.bands[first_band_];
  const bool series = days.size() > 1 && band.empty();
  require_sane_size(file, std::ssize(stored.bands), stored.height, stored.width);
  header_.file = file;
  header_.path = series ? "" : std::format("band {}", first_band_ + 1);
  const bool named = days.empty() && !first.description.empty() && std::isalpha(first.description.front() & 127) != 0;
  header_.name = named ? as_variable_name(first.description) : std::format("band_{}", first_band_ + 1);
  header_.attributes = first.attributes;
  header_.packing = Packing::of(stored.type, first.attributes);
  header_.chunk = {1, std::min(stored.block[0], stored.height), std::min(stored.block[1], stored.width)};
  const Axis time = days.empty() ? index_axis(file, "time", Role::time, 1)
                                 : make_time_axis({series ? days : std::vector{days[first_band_]}});
  header_.layout = get_layout(stored, file, time);
}

RawBlock TiffRaster::read(const Block& block) const {
  const Axis& y = header_.layout.axis(Role::y);
  const Axis& x = header_.layout.axis(Role::x);
  const Box& box = block.box;
  const Range rows = y.mirrored({box.y0, box.y1});
  const Range columns = x.mirrored({box.x0, box.x1});
  const Index band_bytes = box.area() * get_size(tiff_->header().type);
  RawBlock raw{.block = block,
               .type = tiff_->header().type,
               .bytes = std::vector<std::byte>(block.records.size() * band_bytes),
               .origin = (y.descending ? box.area() - box.width() : 0) + (x.descending ? box.width() - 1 : 0),
               .record_step = box.area(),
               .y_step = y.descending ? -box.width() : box.width(),
               .x_step = x.descending ? -1 : 1};
  for (Index i = 0; i < block.records.size(); ++i) {
    tiff_->read(first_band_ + block.records.first + i, {rows.first, rows.last, columns.first, columns.last},
                std::span(raw.bytes).subspan(i * band_bytes, band_bytes));
  }
  return raw;
}

}  // namespace halocline::io
