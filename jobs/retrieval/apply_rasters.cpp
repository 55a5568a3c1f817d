#include "jobs/retrieval/apply_rasters.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include "core/error.h"
#include "core/log.h"
#include "core/parallel.h"
#include "core/text.h"
#include "jobs/provenance.h"

namespace halocline::jobs {
namespace {

constexpr Index kPiecePixels = 1024;
constexpr Index kSlabCells = Index{1} << 20;

/// One thread's working space.
struct Scratch {
  Table inputs;
  Table features;
  Predictions predictions;
  SupportCounts counts{};
};

struct Maps {
  std::array<Field<float>, 3> values;
  Field<std::int8_t> flags;
};

io::OutputCube describe(const ApplyOptions& options, const Retrieval& model, std::vector<std::string> names,
                        const io::CubeLayout& layout) {
  for (std::string& name : names)
    std::ranges::replace_if(name, [](unsigned char letter) { return std::isalnum(letter) == 0; }, '_');
  io::OutputCube cube{layout, provenance(options.command), {}, options.format};
  cube.attributes.set("halocline_model", model.kind());
  cube.attributes.set("halocline_model_inputs", joined(model.input_names()));
  const std::array<std::string, 4> meanings = {"predicted ", "lower end of the 90% interval of ",
                                               "upper end of the 90% interval of ", "support for the prediction of "};
  for (std::size_t at = 0; at < names.size(); ++at) {
    io::OutputVariable& variable = cube.variables.emplace_back(names[at], io::NumberType::float32, layout.placement());
    variable.attributes.set("long_name", meanings.at(at) + model.target().name);
    if (at == 0) variable.attributes.set("ancillary_variables", joined(std::span(names).subspan(1), " "));
    if (at + 1 < names.size()) {
      variable.attributes.set("_FillValue", {kMissing}, io::NumberType::float32);
      if (!model.target().units.empty()) variable.attributes.set("units", model.target().units);
      continue;
    }
    variable.type = io::NumberType::int8;
    variable.attributes.set("flag_values", {0, 1, 2, 3}, io::NumberType::int8);
    variable.attributes.set("flag_meanings",
                            joined(std::vector<std::string>(kSupportNames.begin(), kSupportNames.end()), " "));
  }
  return cube;
}

/// Predicts only the cells that have an input, packed together.
void predict_piece(const Retrieval& model, std::span<const std::uint8_t> seen, Index first_cell, Scratch& scratch,
                   Maps& maps) {
  std::array<std::uint16_t, kPiecePixels> cells{};
  Index count = 0;
  for (Index i = 0; i < std::ssize(seen); ++i) {
    cells[count] = static_cast<std::uint16_t>(i);
    count += seen[i];
  }
  for (Index input = 0; input < scratch.inputs.columns() && count < std::ssize(seen); ++input) {
    float* values = scratch.inputs.data(input);
    for (Index i = 0; i < count; ++i) values[i] = values[cells[i]];
  }
  scratch.inputs.set_rows(count);
  const Predictions& made = scratch.predictions;
  model.predict(scratch.inputs, scratch.features, scratch.predictions);

  for (std::size_t at = 0; const std::vector<float>* part : {&made.values, &made.lower, &made.upper}) {
    const std::span<float> out = maps.values.at(at++).values().subspan(first_cell, seen.size());
    std::ranges::fill(out, kMissing);
    for (Index i = 0; i < count; ++i) out[cells[i]] = (*part)[i];
  }
  const std::span<std::int8_t> flags = maps.flags.values().subspan(first_cell, seen.size());
  std::ranges::fill(flags, std::to_underlying(Support::no_input));
  for (Index i = 0; i < count; ++i) flags[cells[i]] = std::to_underlying(made.support[i]);
  for (Index flag = 0; flag < std::ssize(scratch.counts); ++flag)
    scratch.counts.at(flag) += std::ranges::count(flags, flag);
}

/// 1 for each pixel of the tile that the mask allows.
Field<std::uint8_t> water_on(const mpi::Communicator& world, const io::MaskRequest& mask,
                             const io::RasterHeader& header, const Box& tile) {
  if (mask.source.empty()) return Field<std::uint8_t>(tile, 1, 1);
  return io::read_mask(world, mask, header).gathered(world, tile).field(tile);
}

}  // namespace

void log_support(const SupportCounts& counts, std::string_view things) {
  const auto [no_input, ok, incomplete, extrapolated] = counts;
  log_info("of {} {}, {} are outside the training range, {} lack some inputs and {} lack all",
           no_input + ok + incomplete + extrapolated, things, extrapolated, incomplete, no_input);
}

void map_predictions(const mpi::Communicator& world, const Resources& resources, const ApplyOptions& options,
                     const Retrieval& model, const std::vector<std::string>& names, RasterInputs& inputs,
                     io::StagedFile& output) {
  const io::RasterHeader& header = inputs.header();
  const Box tile = inputs.tiling().tiles[world.rank()];
  const Index length = std::clamp<Index>(kSlabCells * world.size() / header.box().area(), 1, header.records());
  resources.require(world, inputs.bytes(length) + (32 * length * tile.area()), "holding the lagged images");
  const Field<std::uint8_t> water = water_on(world, options.mask, header, tile);
  const io::OutputCube cube = describe(options, model, names, header.layout);
  io::CubeWriter writer(world, inputs.tiling(), output, cube);

  std::vector<Scratch> scratches(thread_count(), {.inputs = Table(std::ssize(model.input_names()), kPiecePixels)});
  Maps maps;
  Progress progress("predicting", header.records());
  const std::vector<Index> dates = dates_in({0, header.records()});
  const Index pieces = ceil_div(tile.area(), kPiecePixels);
  for (const Slab slab : cut_into_slabs(dates, length)) {
    inputs.prepare(slab);
    for (Field<float>& field : maps.values) field.resize(tile, std::ssize(slab));
    maps.flags.resize(tile, std::ssize(slab));
    parallel_for(std::ssize(slab) * pieces, [&](Index task) {
      const Index first = task % pieces * kPiecePixels;
      Scratch& scratch = scratches[thread_slot()];
      std::vector<std::uint8_t> seen(std::min(kPiecePixels, tile.area() - first));
      scratch.inputs.set_rows(std::ssize(seen));
      inputs.fill(slab[task / pieces], first, scratch.inputs, seen);
      std::ranges::transform(seen, water.values().subspan(first), seen.begin(), std::logical_and<>());
      predict_piece(model, seen, (task / pieces * tile.area()) + first, scratch, maps);
    });
    for (std::size_t at = 0; at < maps.values.size(); ++at)
      writer.write(cube.variables[at].name, slab, maps.values.at(at));
    writer.write(cube.variables.back().name, slab, maps.flags);
    progress.advance(std::ssize(slab));
  }
  SupportCounts counts{};
  for (const Scratch& scratch : scratches) std::ranges::transform(counts, scratch.counts, counts.begin(), std::plus());
  world.reduce(counts, mpi::Reduction::sum);
  if (counts.front() == header.records() * header.box().area())
    fail("no cell has any of the model's inputs; check that the dates of {} reach back by the lags", header.file);
  writer.commit();
  log_support(counts, "cells");
}

}  // namespace halocline::jobs
