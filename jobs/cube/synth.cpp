#include "jobs/cube/synth.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/error.h"
#include "core/log.h"
#include "core/parallel.h"
#include "io/output/cube_writer.h"
#include "io/output/output_variables.h"
#include "jobs/provenance.h"

namespace halocline::jobs {
namespace {

constexpr const char* kName = "chlor_a";

/// One of the two files, with its mask already written.
class SeaFile {
 public:
  SeaFile(const Domain& domain, const SynthOptions& options, const std::filesystem::path& path)
      : file_(domain.world, path, {}), writer_(domain.world, domain.tiling, file_, describe(domain, options)) {
    Field<std::int8_t> mask(domain.tile);
    std::ranges::copy(domain.water.values(), mask.values().begin());
    writer_.write("mask", std::array{Index{0}}, mask);
  }

  void write(Slab dates, const Field<float>& values) { writer_.write(kName, dates, values); }
  void commit() {
    writer_.commit();
    log_info("wrote {}", file_.name());
  }

 private:
  static io::OutputCube describe(const Domain& domain, const SynthOptions& options) {
    io::OutputVariable values{kName,
                              io::NumberType::float32,
                              {{"long_name", "generated chlorophyll-a concentration"},
                               {"standard_name", "mass_concentration_of_chlorophyll_a_in_sea_water"},
                               {"units", "mg m-3"}}};
    values.attributes.set("_FillValue", {kMissing}, io::NumberType::float32);
    const io::CubeLayout layout = io::CubeLayout::geographic(domain.time, domain.grid);
    return {layout, provenance(options.command), {values, io::mask_variable(layout)}, options.format};
  }

  io::StagedFile file_;
  io::CubeWriter writer_;
};

WaterMap get_water(const mpi::Communicator& world, const GeneratedSea& sea, const Box& grid) {
  WaterMap water(grid);
  std::vector<float> row(grid.width());
  const Box rows = water.own_rows(world);
  for (Index y = rows.y0; y < rows.y1; ++y) {
    sea.offshore(y, 0, row);
    for (Index x = 0; x < grid.x1; ++x) {
      if (row[x] >= 0) water.mark(y, x);
    }
  }
  return water;
}

}  // namespace

void synth(const mpi::Communicator& world, const SynthOptions& options) {
  const SeaShape& shape = options.shape;
  if (std::filesystem::weakly_canonical(std::filesystem::absolute(options.output)) ==
      std::filesystem::weakly_canonical(std::filesystem::current_path() / options.truth)) {
    fail("{} is named for both the cloudy sea and the truth; choose another name", options.output.string());
  }
  const Resources resources(world, options.limits);
  resources.require(world, shape.rows * shape.columns / 4 / world.size(), "this grid");
  const GeneratedSea sea(shape, Random(options.seed));
  if (options.first_date >= shape.dates) fail("--skip-dates leaves none of the {} dates", shape.dates);
  TimeAxis time = sea.time();
  time.days.erase(time.days.begin(), time.days.begin() + options.first_date);
  const Domain domain(world, resources, sea.grid(), time, get_water(world, sea, {0, shape.rows, 0, shape.columns}));
  const Index length = slab_length(domain, {.bytes = Index{8} << 20, .pixel_bytes = 8, .cell_bytes = 32}, "this grid");
  const Box& tile = domain.tile;

  SeaFile cloudy(domain, options, options.output);
  std::optional<SeaFile> clear;
  if (!options.truth.empty()) clear.emplace(domain, options, options.truth);
  Field<float> offshore(tile);
  parallel_rows(1, {tile.y0, tile.y1}, tile.width(),
                [&](Index, Index y) { sea.offshore(y, tile.x0, offshore.row(0, y)); });

  Field<float> truth;
  Field<float> seen;
  Progress progress("generating", time.size());
  const std::vector<Index> dates = dates_in({0, time.size()});
  for (const Slab slab : cut_into_slabs(dates, length)) {
    truth.resize(tile, std::ssize(slab));
    seen.resize(tile, std::ssize(slab));
    parallel_rows(std::ssize(slab), {tile.y0, tile.y1}, 8 * tile.width(), [&](Index layer, Index y) {
      sea.chlorophyll(options.first_date + slab[layer], y, tile.x0, offshore.row(0, y), truth.row(layer, y));
      const std::span<float> row = seen.row(layer, y);
      sea.cloudiness(options.first_date + slab[layer], y, tile.x0, row);
      std::ranges::transform(row, truth.row(layer, y), row.begin(),
                             [](float cloud, float value) { return cloud >= 0 ? kMissing : value; });
    });
    cloudy.write(slab, seen);
    if (clear) clear->write(slab, truth);
    progress.advance(std::ssize(slab));
  }
  cloudy.commit();
  if (clear) clear->commit();
}

}  // namespace halocline::jobs
