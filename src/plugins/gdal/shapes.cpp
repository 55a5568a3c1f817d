#include <ogrsf_frmts.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <format>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/error.h"
#include "plugins/gdal/module.h"

namespace halocline::io::gdal_module {
namespace {

/// Takes out the jumps of 360 degrees that a projection leaves in a ring. One that circles a pole is closed through it.
void unwrap(Points& ring) {
  for (std::size_t i = 1; i < ring.x.size(); ++i) ring.x[i] -= 360 * std::round((ring.x[i] - ring.x[i - 1]) / 360);
  if (ring.x.empty() || std::abs(ring.x.back() - ring.x.front()) < 180) return;
  const double pole = std::copysign(91, ring.y.front());
  ring.x.insert(ring.x.end(), {ring.x.back(), ring.x.front()});
  ring.y.insert(ring.y.end(), {pole, pole});
}

void add_polygons(const OGRGeometry& geometry, bool unwrapping, std::vector<Polygon>& polygons) {
  const OGRwkbGeometryType type = wkbFlatten(geometry.getGeometryType());
  if (type == wkbMultiPolygon || type == wkbGeometryCollection) {
    for (const OGRGeometry* part : *geometry.toGeometryCollection()) add_polygons(*part, unwrapping, polygons);
  }
  if (type != wkbPolygon) return;
  Polygon& polygon = polygons.emplace_back();
  for (const OGRLinearRing* ring : *geometry.toPolygon()) {
    Points& points =
        polygon.emplace_back(std::vector<double>(ring->getNumPoints()), std::vector<double>(ring->getNumPoints()));
    ring->getPoints(points.x.data(), sizeof(double), points.y.data(), sizeof(double));
    if (unwrapping) unwrap(points);
  }
}

/// Without a stated system, numbers that can be degrees are; others are taken to be the grid's own.
std::optional<OGRSpatialReference> reference_of_layer(OGRLayer& layer) {
  const OGRSpatialReference* stated = layer.GetSpatialRef();
  OGREnvelope extent;
  const bool degrees = layer.GetExtent(&extent) == OGRERR_NONE && extent.MinX >= -361 && extent.MaxX <= 361 &&
                       extent.MinY >= -91 && extent.MaxY <= 91;
  if (stated != nullptr && stated->IsLocal() == 0 && (degrees || stated->IsGeographic() == 0)) return *stated;
  return degrees ? std::optional(get_reference(kLonLat)) : std::nullopt;
}

/// Datums on the ellipsoid of WGS 84, such as NAD83, agree with it to a few metres.
bool is_modern_degrees(const OGRSpatialReference& reference) {
  return reference.IsGeographic() != 0 && reference.IsDerivedGeographic() == 0 && reference.GetPrimeMeridian() == 0 &&
         std::abs(reference.GetSemiMajor() - 6378137) < 1;
}

void add_shapes(OGRLayer& layer, const std::string& crs, const std::string& name, std::vector<Shape>& shapes) {
  const std::optional<OGRSpatialReference> from = reference_of_layer(layer);
  std::unique_ptr<OGRCoordinateTransformation> to_grid;
  if (from && !crs.empty() && (crs != kLonLat || !is_modern_degrees(*from)))
    to_grid = transformation(*from, get_reference(crs));
  for (const auto& feature : layer) {
    if (feature->GetGeometryRef() == nullptr || feature->GetGeometryRef()->IsEmpty() != 0) continue;
    const std::unique_ptr<OGRGeometry> geometry(feature->GetGeometryRef()->getLinearGeometry());
    if (to_grid) {
      const GdalErrorCollector quiet;
      // A long straight edge is a curve in the other system.
      OGREnvelope extent;
      geometry->getEnvelope(&extent);
      const double size = std::max(extent.MaxX - extent.MinX, extent.MaxY - extent.MinY);
      if (size > 0) geometry->segmentize(size / 100);
      if (geometry->transform(to_grid.get()) != OGRERR_NONE)
        fail("a shape of {} has no place in the grid's coordinate system; clip it to the area first", name);
    }
    Shape shape;
    add_polygons(*geometry, to_grid && crs == kLonLat, shape.polygons);
    for (int field = 0; field < feature->GetFieldCount(); ++field)
      shape.fields.set(feature->GetFieldDefnRef(field)->GetNameRef(), feature->GetFieldAsString(field));
    if (!shape.polygons.empty()) shapes.push_back(std::move(shape));
  }
}

}  // namespace

std::vector<Shape> read_shapes(const std::filesystem::path& path, const std::string& layer, const std::string& crs) {
  const GdalErrorCollector complaints;
  const std::string name = path.string();
  const auto check = [&](bool succeeded) {
    if (succeeded && complaints.failure().empty()) return;
    fail("cannot read {}: {}", name,
         complaints.failure().empty() ? "it is not a shapefile, GeoJSON or GeoPackage" : complaints.failure());
  };
  // Other drivers can open further files and addresses.
  constexpr std::array<const char*, 4> kDrivers = {"ESRI Shapefile", "GeoJSON", "GPKG", nullptr};
  const std::string source = (path.extension() == ".zip" ? "/vsizip/" : "") + std::filesystem::absolute(path).string();
  const GDALDatasetUniquePtr dataset(GDALDataset::Open(source.c_str(), GDAL_OF_VECTOR, kDrivers.data()));
  check(dataset != nullptr);

  std::vector<Shape> shapes;
  std::string layers;
  int with_polygons = 0;
  for (OGRLayer* found : dataset->GetLayers()) {
    layers += std::format("{}{}", layers.empty() ? "" : ", ", found->GetName());
    const std::size_t before = shapes.size();
    if (layer.empty() || layer == found->GetName()) add_shapes(*found, crs, name, shapes);
    if (shapes.size() > before) ++with_polygons;
  }
  check(true);
  if (with_polygons > 1) fail("{0} has several layers; write {0}#LAYER, with one of {1}", name, layers);
  if (shapes.empty())
    fail("{} has no polygon{}", name, layer.empty() ? "" : std::format(" in a layer '{}'; it has {}", layer, layers));
  return shapes;
}

}  // namespace halocline::io::gdal_module
