#include "io/ingest/cube_reader.h"

#include <algorithm>
#include <format>
#include <mutex>
#include <span>
#include <string>
#include <utility>

#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "io/fs/paths.h"
#include "io/ingest/flag.h"
#include "io/ingest/header_scan.h"
#include "io/ingest/sample_redistributor.h"
#include "io/quality/ice.h"
#include "io/quality/value_monitor.h"
#include "io/raster/shapes.h"

namespace halocline::io {
namespace {

bool is_ice(const Sample& flag) { return flag.value == std::to_underlying(Flag::ice); }

/// Checks what can be checked before any long read. Without a mask, the result is all land. Collective.
WaterMap masked_water(const mpi::Communicator& world, const Resources& resources, const Catalogue& catalogue,
                      const MaskRequest& mask) {
  resources.require(world, catalogue.scan_bytes(), "reading the chunks of " + catalogue.header().file);
  return mask.source.empty() ? WaterMap(catalogue.header().box()) : read_mask(world, mask, catalogue.header());
}

/// Without a mask, all is water. Collective.
WaterMap streamed_water(const mpi::Communicator& world, const Resources& resources, const Catalogue& catalogue,
                        const MaskRequest& mask) {
  WaterMap water = masked_water(world, resources, catalogue, mask);
  if (mask.source.empty()) water.mark(water.own_rows(world));
  return water;
}

/// Some masks have 1 for land, and only the values that they drop show it.
void log_dropped(const Domain& domain, const MaskRequest& mask, Index on_water, Index on_land) {
  if (on_land == 0) return;
  const auto water_share = static_cast<double>(domain.water_pixels) / static_cast<double>(domain.tiling.grid.area());
  const bool guessed =
      mask.water_values.empty() && !mask.source.empty() && !is_shape_file(VariablePath::parse(mask.source).file);
  if (guessed && 50 * static_cast<double>(on_water) * (1 - water_share) < static_cast<double>(on_land) * water_share) {
    fail(
        "the mask {} leaves {} values on its water and {} on its land; if its 0 is water, give --mask-values 0, and "
        "otherwise --mask-values 1",
        mask.source, on_water, on_land);
  }
  log_info("dropped {} values on land", on_land);
}

/// Collective.
void scan_batch(const Catalogue& catalogue, Range dates, ValueMonitor& monitor, Removals& removals,
                SampleRedistributor& redistributor) {
  catalogue.scan(dates, removals, [&](Index date, Reading reading) {
    monitor.process(date, reading);
    redistributor.add(date, std::move(reading));
  });
}

/// Adds up what the ranks' rules removed, and logs it. Collective.
std::string report(const mpi::Communicator& world, const Removals& mine) {
  std::vector<std::string> lines;
  for (const auto& [name, count] : mine) lines.push_back(std::format("{} {}", count, name));
  Removals all;
  for (const std::string& line : gather_texts(world, lines)) all[line.substr(line.find(' ') + 1)] += std::stoll(line);
  lines.clear();
  for (const auto& [name, count] : all) {
    if (count == 0) continue;
    log_info("{} removed {} values", name, count);
    lines.push_back(std::format("{}: {}", name, count));
  }
  return joined(lines, "; ");
}

}  // namespace

Cube read_cube(const mpi::Communicator& world, const Resources& resources, const Catalogue& catalogue,
               const MaskRequest& mask) {
  const RasterHeader& header = catalogue.header();
  const Range dates{0, catalogue.time().size()};
  WaterMap water = masked_water(world, resources, catalogue, mask);
  IceCover ice(world, resources, catalogue);

  SampleRedistributor redistributor(resources.storage(), dates, catalogue.averages());
  Removals removals;
  ValueMonitor monitor(catalogue);
  Progress progress("reading", dates.size());
  for (const Range batch : catalogue.batches()) {
    scan_batch(catalogue, batch, monitor, removals, redistributor);
    progress.advance(batch.size());
  }
  ValueSample value_sample = monitor.finish(world, removals);
  const Index found = world.sum(redistributor.found());
  if (found == 0) {
    const std::string removed = report(world, removals);
    throw NoImagesError(std::format(
        "'{}' in {} has no observation: every cell is missing{}", header.name, catalogue.label(),
        removed.empty() ? " or outside its valid range" : " or was removed (" + removed + "); see --reject-flags"));
  }
  // A swath flags the snow on land as well.
  if (mask.source.empty()) redistributor.mark_water(world, !catalogue.is_swath(), water);

  Cube cube{.header = header,
            .domain = std::make_shared<const Domain>(world, resources, header.layout.grid(), catalogue.time(), water),
            .provenance = catalogue.provenance(),
            .value_sample = std::move(value_sample)};
  Index icy_cells = 0;
  redistributor.redistribute(*cube.domain, [&](Slab slab, std::span<Reading> readings) {
    ice.cover(*cube.domain, slab, readings, removals);
    for (Reading& reading : readings) {
      cube.samples.emplace_back(resources.storage(), std::move(reading.samples));
      std::vector<std::int32_t> icy;
      for (const Sample& flag : reading.flags) {
        if (is_ice(flag)) icy.push_back(static_cast<std::int32_t>(flag.pixel));
      }
      icy_cells += std::ssize(icy);
      cube.ice.emplace_back(resources.storage(), std::move(icy));
    }
  });
  const Index kept = world.sum(redistributor.on_water());
  log_dropped(*cube.domain, mask, kept, found - kept);
  if (kept == 0)
    throw NoImagesError(std::format("'{}' in {} has no observation on the water of the mask {}", header.name,
                                    catalogue.label(), mask.source));

  if (const std::string removed = report(world, removals); !removed.empty())
    cube.provenance.set("halocline_removed", removed);
  icy_cells = world.sum(icy_cells);
  if (icy_cells == 0) cube.ice.clear();
  if (icy_cells > 0) log_info("{} cells are under sea ice, and stay empty", icy_cells);
  return cube;
}

CubeStream::CubeStream(const mpi::Communicator& world, const Resources& resources, const Catalogue& catalogue,
                       const MaskRequest& mask)
    : catalogue_(&catalogue),
      domain_(world, resources, catalogue.header().layout.grid(), catalogue.time(),
              streamed_water(world, resources, catalogue, mask)),
      mask_(mask) {}

ValueSample CubeStream::read_slabs(const std::string& task,
                                   const std::function<void(Slab, std::span<Reading>)>& use) const {
  IceCover ice(domain_.world, domain_.resources, *catalogue_);
  Removals removals;
  Index on_water = 0;
  Index on_land = 0;
  ValueMonitor monitor(*catalogue_);
  Progress progress(task, domain_.time.size());
  for (const Range batch : catalogue_->batches()) {
    SampleRedistributor redistributor(domain_.resources.storage(), batch, catalogue_->averages());
    scan_batch(*catalogue_, batch, monitor, removals, redistributor);
    redistributor.redistribute(domain_, [&](Slab slab, std::span<Reading> readings) {
      ice.cover(domain_, slab, readings, removals);
      use(slab, readings);
      progress.advance(std::ssize(slab));
    });
    on_water += redistributor.on_water();
    on_land += redistributor.found() - redistributor.on_water();
  }
  ValueSample sample = monitor.finish(domain_.world, removals);
  on_water = domain_.world.sum(on_water);
  log_dropped(domain_, mask_, on_water, domain_.world.sum(on_land));
  std::ignore = report(domain_.world, removals);
  return sample;
}

}  // namespace halocline::io
