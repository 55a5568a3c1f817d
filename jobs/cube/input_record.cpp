#include "jobs/cube/input_record.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <vector>

#include "core/error.h"
#include "core/text.h"
#include "prepare/regrid.h"

namespace halocline::jobs {
namespace {

void require_axis(const Archive& record, const std::string& name, std::span<const double> axis,
                  const io::RasterHeader& header) {
  const std::vector<double> saved = record.get<double>(name);
  Archive::require(!saved.empty(), name);
  const double tolerance =
      (1e-6 * std::abs(saved.front())) + (0.01 * (saved.back() - saved.front()) / static_cast<double>(saved.size()));
  const bool longitudes = name == "x" && header.layout.grid().geographic;
  if (std::ranges::equal(saved, axis, [&](double a, double b) {
        return std::abs(longitudes ? std::remainder(a - b, 360) : a - b) <= tolerance;
      }))
    return;
  fail(
      "the model's grid has {} values of {} from {:g} to {:g}, but the grid of {} has {} from {:g} to {:g}; give the "
      "same --bbox, or train a new model",
      saved.size(), name, saved.front(), saved.back(), header.file, axis.size(), axis.front(), axis.back());
}

}  // namespace

void record_inputs(const PreprocessedInput& preprocessed, Archive& record) {
  const Domain& domain = *preprocessed.cube.domain;
  record.put_text("variable", preprocessed.cube.header.name);
  record.put_text("units", preprocessed.cube.header.attributes.text("units"));
  preprocessed.space.save(record, preprocessed.cube.value_sample);
  record.put("y", domain.grid.y);
  record.put("x", domain.grid.x);
  record.put_number("sensors", static_cast<double>(preprocessed.observations.sensors().size()));
  record.put_number("covariates", static_cast<double>(preprocessed.covariate_names.size()));
  record.put_text("covariate_names", joined(preprocessed.covariate_names));
}

Archive record_with_water(const PreprocessedInput& preprocessed) {
  const Domain& domain = *preprocessed.cube.domain;
  WaterMap water(domain.tiling.grid);
  Regridding(preprocessed.cube.header, preprocessed.cube.header).mark_water(domain, water);
  Archive record = preprocessed.record;
  record.put("water", water.gathered(domain.world, domain.world.is_root() ? water.box() : Box()).packed(water.box()));
  return record;
}

void require_recorded_inputs(const Archive& record, const io::RasterHeader& header, const PreparationOptions& options) {
  if (record.text("variable") != header.name) {
    fail("the model is for the variable '{}', but {} gives '{}'; choose it with --var, or rename it with --name",
         record.text("variable"), header.file, header.name);
  }
  if (const std::string units = header.attributes.text("units"); record.text("units") != units) {
    fail("the model's variable has the units '{}', but that of {} has '{}'; if they are the same, say so with --units",
         record.text("units"), header.file, units);
  }
  if (options.transform != "auto" && options.transform != record.text("transform")) {
    fail("the model has the transform {}, not {}; leave --transform out", record.text("transform"), options.transform);
  }
  const Grid grid = header.layout.grid();
  require_axis(record, "y", grid.y, header);
  require_axis(record, "x", grid.x, header);
  const auto require_count = [&](const char* entry, const char* option, std::size_t given) {
    if (record.number(entry) != static_cast<double>(given))
      fail("the model was fitted with {} {:g} times, but it is given {} times", option, record.number(entry), given);
  };
  require_count("sensors", "--add-sensor", options.sensors.size());
  require_count("covariates", "--covariate", options.covariates.size());
}

io::Cube make_empty_cube(const Archive& record, const io::Cube& sensor, const io::MaskRequest& mask) {
  io::RasterHeader header{.file = sensor.header.file, .name = record.text("variable"), .layout = sensor.header.layout};
  if (!record.text("units").empty()) header.attributes.set("units", record.text("units"));
  io::CubeLayout& layout = header.layout;
  for (const auto& [role, name] : {std::pair(io::Role::y, "y"), {io::Role::x, "x"}}) {
    const std::vector<double> values = record.get<double>(name);
    Archive::require(!values.empty() && std::ranges::is_sorted(values), name);
    if (values == layout.axis(role).values) continue;
    layout.axis(role).values = values;
    layout.axis(role).type = io::NumberType::float64;
    std::erase_if(layout.companions, [](const io::Companion& other) { return !other.variable.dimensions.empty(); });
  }
  const Domain& own = *sensor.domain;
  WaterMap water = mask.source.empty() ? WaterMap(header.box()) : io::read_mask(own.world, mask, header);
  if (mask.source.empty()) mark_recorded_water(record, own.world, water);
  return {.header = header,
          .domain = std::make_shared<const Domain>(own.world, own.resources, layout.grid(), own.time, water),
          .samples = std::vector<SpillableArray<io::Sample>>(own.time.size()),
          .provenance = sensor.provenance};
}

void mark_recorded_water(const Archive& record, const mpi::Communicator& world, WaterMap& water) {
  WaterMap recorded(water.box());
  Archive::require(recorded.unpack(record.get<Index>("water")), "water");
  water.unpack(recorded.packed(water.own_rows(world)));
}

}  // namespace halocline::jobs
