#include "io/raster/regions.h"

#include <algorithm>
#include <map>

#include "core/error.h"
#include "core/text.h"
#include "io/raster/shapes.h"

namespace halocline::io {
namespace {

std::string naming_field(const Attributes& fields, const std::string& requested, const std::string& source) {
  std::vector<std::string> names;
  for (const Attribute& field : fields.all()) {
    if (requested.empty() ? lowercase(field.name) == "name" : field.name == requested) return field.name;
    names.push_back(field.name);
  }
  if (!requested.empty()) fail("{} has no field '{}'; {}", source, requested, suggestion(requested, names));
  const auto text = std::ranges::find_if(
      fields.all(), [](const Attribute& field) { return !field.text.empty() && !parse_number(field.text); });
  return text == fields.all().end() ? "" : text->name;
}

}  // namespace

std::vector<Region> read_regions(const std::string& source, const std::string& name_field, const RasterHeader& cube) {
  const Shapes shapes(source, cube.layout, {0, cube.box().y1});
  const std::string field = naming_field(shapes.all().front().fields, name_field, source);
  std::vector<Region> regions;
  std::map<std::string, std::size_t> by_name;
  for (std::size_t i = 0; i < shapes.all().size(); ++i) {
    std::string name = shapes.all()[i].fields.text(field);
    if (name.empty()) name = std::to_string(i + 1);
    if (by_name.emplace(name, regions.size()).second) regions.push_back({name, {}});
    std::vector<Index>& pixels = regions[by_name.at(name)].pixels;
    shapes.cover(shapes.all()[i], [&](Index pixel) { pixels.push_back(pixel); });
  }
  for (auto& [name, pixels] : regions) {
    std::ranges::sort(pixels);
    pixels.erase(std::ranges::unique(pixels).begin(), pixels.end());
  }
  if (std::ranges::all_of(regions, [](const Region& region) { return region.pixels.empty(); }))
    fail("no region of {} holds a pixel of {}; check that they cover the same area", source, cube.file);
  return regions;
}

}  // namespace halocline::io
