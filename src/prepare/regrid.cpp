#include "prepare/regrid.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>

#include "core/error.h"

namespace halocline {
namespace {

std::vector<std::vector<Index>> takers(std::span<const double> from, std::span<const double> to, bool longitudes) {
  std::vector<std::vector<Index>> lists(from.size());
  const std::vector<Index> holders = nearest_indices(to, from, longitudes);
  std::vector<bool> served(to.size());
  for (std::size_t source = 0; source < from.size(); ++source) {
    if (holders[source] < 0) continue;
    lists[source].push_back(holders[source]);
    served[holders[source]] = true;
  }
  const std::vector<Index> nearest = nearest_indices(from, to, longitudes);
  for (Index target = 0; target < std::ssize(to); ++target) {
    if (!served[target] && nearest[target] >= 0) lists[nearest[target]].push_back(target);
  }
  return lists;
}

/// What says which projection a grid is in.
std::vector<std::pair<std::string, std::vector<double>>> get_projection(const io::RasterHeader& header) {
  std::vector<std::pair<std::string, std::vector<double>>> parameters;
  for (const io::Companion& companion : header.layout.companions) {
    const io::Attributes& attributes = companion.variable.attributes;
    if (!attributes.has("grid_mapping_name")) {
      if (attributes.has("crs_wkt")) parameters.push_back({attributes.text("crs_wkt"), {}});
      continue;
    }
    parameters.push_back({attributes.text("grid_mapping_name"), {}});
    for (const io::Attribute& attribute : attributes.all()) {
      if (!attribute.numbers.empty()) parameters.emplace_back(attribute.name, attribute.numbers);
    }
  }
  std::ranges::sort(parameters);
  return parameters;
}

/// The mean of what arrives for each water pixel, in an order that does not depend on who sent it.
std::vector<io::Sample> means_on_water(const Domain& domain, std::vector<std::vector<io::Sample>> outgoing) {
  std::vector<io::Sample> arrived;
  for (const auto& part : domain.world.all_to_all(std::move(outgoing))) {
    std::ranges::copy_if(part, std::back_inserter(arrived),
                         [&](const io::Sample& sample) { return domain.water.values()[sample.pixel] != 0; });
  }
  const auto order = [](const io::Sample& sample) { return std::pair(sample.pixel, sample.value); };
  if (!std::ranges::is_sorted(arrived, {}, order)) std::ranges::sort(arrived, {}, order);
  std::vector<io::Sample> means;
  for (auto first = arrived.begin(), last = first; first != arrived.end(); first = last) {
    double total = first->value;
    for (++last; last != arrived.end() && last->pixel == first->pixel; ++last) total += last->value;
    means.push_back({first->pixel, total / static_cast<double>(last - first)});
  }
  return means;
}

}  // namespace

Regridding::Regridding(const io::RasterHeader& from, const io::RasterHeader& to) {
  const Grid source = from.layout.grid();
  const Grid target = to.layout.grid();
  if (source.geographic != target.geographic || (!target.geographic && get_projection(from) != get_projection(to))) {
    fail("{} and {} are in different coordinate systems; reproject one, as with gdalwarp", from.file, to.file);
  }
  if (!(from.layout.axis(io::Role::x).type && to.layout.axis(io::Role::x).type) && from.box() != to.box()) {
    fail("{} and {} differ in size, and one has no coordinates to place it by", from.file, to.file);
  }
  rows_ = takers(source.y, target.y, false);
  columns_ = takers(source.x, target.x, target.geographic);
  if (std::ranges::all_of(rows_, std::ranges::empty) || std::ranges::all_of(columns_, std::ranges::empty)) {
    fail("{} does not overlap the grid of {}", from.file, to.file);
  }
}

template <class Use>
void Regridding::for_each_target(const Box& tile, Index pixel, const Use& use) const {
  for (const Index y : rows_[tile.get_y(pixel)]) {
    for (const Index x : columns_[tile.get_x(pixel)]) use(y, x);
  }
}

void Regridding::mark_water(const Domain& from, WaterMap& water) const {
  for (Index pixel = 0; pixel < from.tile.area(); ++pixel) {
    if (from.water.values()[pixel] == 0) continue;
    for_each_target(from.tile, pixel, [&](Index y, Index x) { water.mark(water.box().pixel_at(y, x)); });
  }
}

void Regridding::route(const Box& tile, io::Sample sample, const Tiling& owners, Outgoing& outgoing) const {
  for_each_target(tile, sample.pixel, [&](Index y, Index x) {
    // Neighbouring samples nearly always have the same owner.
    thread_local std::size_t owner = 0;
    if (owner >= owners.tiles.size() || !owners.tiles[owner].contains(y, x)) {
      owner =
          std::ranges::find_if(owners.tiles, [&](const Box& box) { return box.contains(y, x); }) - owners.tiles.begin();
    }
    if (owner < owners.tiles.size()) outgoing[owner].push_back({owners.tiles[owner].pixel_at(y, x), sample.value});
  });
}

io::Cube Regridding::moved(const io::Cube& cube, const std::shared_ptr<const Domain>& to,
                           const DateSources& sources) const {
  io::Cube result{
      .header = cube.header, .domain = to, .provenance = cube.provenance, .value_sample = cube.value_sample};
  const Box& tile = cube.domain->tile;
  for (std::size_t date = 0; date < sources.size(); ++date) {
    // A map that serves many dates is held once.
    if (date > 0 && sources[date] == sources[date - 1] && cube.ice.empty()) {
      result.samples.push_back(result.samples.back());
      continue;
    }
    Outgoing values(to->world.size());
    Outgoing frozen(to->world.size());
    for (const Index source : sources[date]) {
      for (const io::Sample& sample : cube.samples[source].load()) route(tile, sample, to->tiling, values);
      if (cube.ice.empty()) continue;
      for (const std::int32_t pixel : cube.ice[source].load()) route(tile, {pixel, 1}, to->tiling, frozen);
    }
    result.samples.emplace_back(to->resources.storage(), means_on_water(*to, std::move(values)));
    if (cube.ice.empty()) continue;
    std::vector<std::int32_t> ice;
    for (const io::Sample& sample : means_on_water(*to, std::move(frozen)))
      ice.push_back(static_cast<std::int32_t>(sample.pixel));
    result.ice.emplace_back(to->resources.storage(), std::move(ice));
  }
  return result;
}

}  // namespace halocline
