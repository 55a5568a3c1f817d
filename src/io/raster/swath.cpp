#include "io/raster/swath.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <span>

#include "core/error.h"
#include "core/text.h"

namespace halocline::io {
namespace {

namespace fs = std::filesystem;

bool is_goci(const RasterFile& file) {
  return std::ranges::any_of(file.variables().all(), [](const Variable& variable) { return is_goci_image(variable); });
}

}  // namespace

bool is_level_2(const RasterFile& file) {
  const Attributes& globals = file.globals();
  return lowercase(globals.text("cdm_data_type")) == "swath" || globals.text("processing_level").starts_with("L2") ||
         globals.has("isodate") || file.variables().find("navigation_data/latitude") != nullptr;
}

std::vector<std::unique_ptr<RasterFile>> open_siblings(const RasterFile& file) {
  const fs::path directory = fs::absolute(file.path()).parent_path();
  std::vector<fs::path> paths;
  if (fs::exists(directory / "geo_coordinates.nc")) {
    paths = {directory / "geo_coordinates.nc"};
    if (fs::exists(directory / "wqsf.nc")) paths.push_back(directory / "wqsf.nc");
  } else if (is_goci(file)) {
    // GOCI stands still, so one pair of coordinate files serves every scene.
    for (const char* ending : {".LAT.he5", ".LON.he5"}) {
      const auto found = std::ranges::find_if(fs::directory_iterator(directory), [&](const fs::directory_entry& entry) {
        return entry.path().string().ends_with(ending);
      });
      if (found == fs::directory_iterator())
        fail("{} needs GOCI's coordinates; put the {} file in the same directory", file.path().string(), ending);
      paths.push_back(found->path());
    }
  }
  std::vector<std::unique_ptr<RasterFile>> siblings;
  siblings.reserve(paths.size());
  for (const fs::path& path : paths) siblings.push_back(std::make_unique<RasterFile>(path));
  return siblings;
}

void Footprint::include(double latitude, double longitude) {
  if (std::isnan(latitude + longitude)) return;
  about_greenwich.include(latitude, longitude - (360 * std::floor((longitude + 180) / 360)));
  about_dateline.include(latitude, longitude - (360 * std::floor(longitude / 360)));
}

void Footprint::include(const Footprint& other) {
  if (other.about_greenwich.south > other.about_greenwich.north) return;
  for (const Bounds& bounds : {other.about_greenwich, other.about_dateline}) {
    include(bounds.south, bounds.west);
    include(bounds.north, bounds.east);
  }
}

Bounds Footprint::bounds() const {
  return about_dateline.degrees_wide() < about_greenwich.degrees_wide() - 1 ? about_dateline : about_greenwich;
}

std::optional<Swath> Swath::find(std::span<const RasterFile* const> files, const Box& image) {
  Swath swath;
  for (const RasterFile* file : files) {
    for (const Variable& variable : file->variables().all()) {
      const std::optional<Role> role = degrees_role(variable);
      if (!role || !file->variables().lies_on(variable, image)) continue;
      std::unique_ptr<Raster>& slot = role == Role::y ? swath.latitudes_ : swath.longitudes_;
      if (!slot) slot = file->data(variable.path, {}, false);
    }
  }
  if (!swath.latitudes_ || !swath.longitudes_) return std::nullopt;
  return swath;
}

Points Swath::centres(const Box& box) const {
  Points points{longitudes_->decoded(0, box), latitudes_->decoded(0, box)};
  for (std::size_t i = 0; i < points.x.size(); ++i) {
    const bool on_earth = std::abs(points.y[i]) <= 90 && std::abs(points.x[i]) <= 720;
    if (!on_earth) points.x[i] = points.y[i] = NAN;
  }
  return points;
}

Footprint Swath::footprint() const {
  Footprint footprint;
  for (const Block& block : latitudes_->header().blocks()) {
    const Points points = centres(block.box);
    for (std::size_t i = 0; i < points.x.size(); ++i) footprint.include(points.y[i], points.x[i]);
  }
  return footprint;
}

double Swath::natural_resolution() const {
  const Box image = latitudes_->header().box();
  const Box box = Box{image.y1 / 2, (image.y1 / 2) + 1, 0, image.x1}.grown(100).intersect(image);
  const Points points = centres(box);
  double widest = 0;
  for (const Index neighbour : {Index{1}, box.width()}) {
    std::vector<double> steps;
    for (Index i = neighbour; i < box.area(); ++i) {
      const double step =
          std::hypot(points.y[i] - points.y[i - neighbour], std::remainder(points.x[i] - points.x[i - neighbour], 360));
      if (step > 0) steps.push_back(step);
    }
    const auto middle = steps.begin() + (std::ssize(steps) / 2);
    std::ranges::nth_element(steps, middle);
    if (!steps.empty()) widest = std::max(widest, *middle);
  }
  if (widest == 0)
    fail("{} has too few located pixels to tell their size; give --resolution", latitudes_->header().file);
  const double decade = std::pow(10, std::floor(std::log10(widest)));
  constexpr std::array kRound = {1.0, 2.0, 2.5, 5.0, 10.0};
  return decade * *std::ranges::lower_bound(kRound, widest / decade / 1.01);
}

}  // namespace halocline::io
