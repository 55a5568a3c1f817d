#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "core/text.h"
#include "io/dineof/dineof_array.h"

namespace halocline::io {
namespace {

/// Without what speaks of the stored numbers, or of variables that are not copied.
Attributes lasting(const Attributes& attributes) {
  Attributes kept = without_packing(attributes);
  for (const char* name :
       {"bounds", "climatology", "coordinates", "grid_mapping", "cell_measures", "ancillary_variables"})
    kept.erase(name);
  return kept;
}

}  // namespace

Array DineofArray::make_subset(const Variable& coordinate) const {
  Array array{{coordinate.name(), coordinate.dimensions, NumberType::int32, lasting(coordinate.attributes), {}}, {0}};
  // A grid mapping is only its attributes.
  if (coordinate.dimensions.empty() || !coordinate.type || !netcdf_) return array;
  std::vector<Index> start;
  Index size = 1;
  for (Dimension& dimension : array.variable.dimensions) {
    const Range range =
        ranges_[std::ranges::find(variable_.dimensions.rbegin(), variable_.dimensions.rend(), dimension) -
                variable_.dimensions.rbegin()];
    start.push_back(range.first);
    size *= dimension.length = range.size();
  }
  Packing packing = Packing::of(*coordinate.type, coordinate.attributes);
  packing.stored_range = {};
  if (coordinate.dimensions.size() == 1) packing.missing.clear();
  std::vector<std::byte> stored(size * get_size(packing.stored_type));
  netcdf_->read(coordinate, start, array.variable.shape(), stored);
  array.values.resize(size);
  decode(stored, packing, array.values);
  array.variable.type = coordinate.type == NumberType::float32 ? NumberType::float32 : NumberType::float64;
  return array;
}

ArrayDescription DineofArray::describe() const {
  ArrayDescription description{
      {{"time", layers()}, {"y", box().height()}, {"x", box().width()}}, lasting(variable_.attributes), {}};
  std::vector<Dimension> named;
  for (const auto& [place, axis] : {std::pair<std::size_t, std::size_t>{0, layer_axis_}, {1, 1}, {2, 0}}) {
    // Layers that fold several dimensions have no coordinate.
    if (axis >= variable_.dimensions.size() || ranges_[axis].size() != description.dimensions[place].length) continue;
    const Dimension& dimension = variable_.dimensions[variable_.dimensions.size() - 1 - axis];
    // The Fortran program gives x and y one dimension when they have one length.
    if (std::ranges::count(variable_.dimensions, dimension) > 1) continue;
    description.dimensions[place].name = named.emplace_back(dimension).name;
  }
  if (!netcdf_) return description;

  const std::vector<std::string> auxiliary = split(variable_.attributes.text("coordinates"), " ");
  std::vector<std::string> copied;
  for (const Variable& other : netcdf_->variables()) {
    if (!std::ranges::all_of(other.dimensions,
                             [&](const Dimension& dimension) { return std::ranges::contains(named, dimension); }))
      continue;
    const std::string name = other.name();
    const bool is_axis = other.dimensions.size() == 1 && other.dimensions.front().name == name;
    const bool is_mapping = other.dimensions.empty() && name == variable_.attributes.text("grid_mapping");
    const bool has_usual_name = std::ranges::contains(split("time lat lon latitude longitude", " "), lowercase(name));
    const bool is_auxiliary =
        !is_axis && !other.dimensions.empty() && (has_usual_name || std::ranges::contains(auxiliary, name));
    if (!is_mapping && !(other.type && (is_axis || is_auxiliary))) continue;
    description.coordinates.push_back(make_subset(other));
    if (is_mapping) description.attributes.set("grid_mapping", name);
    if (is_auxiliary) copied.push_back(name);
  }
  if (!copied.empty()) description.attributes.set("coordinates", joined(copied, " "));
  return description;
}

}  // namespace halocline::io
