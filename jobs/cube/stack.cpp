#include "jobs/cube/stack.h"

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>

#include "core/log.h"
#include "core/parallel.h"
#include "io/ingest/flag.h"
#include "io/output/output_variables.h"

namespace halocline::jobs {
namespace {

/// The flag of a cell that has no value, and no ice.
constexpr std::int8_t kNoFlag = -1;

/// Lays one list of samples for each date on `images`, and writes them. Collective.
template <class T, class GetSamples>
void write_samples(io::CubeWriter& writer, const std::string& name, Slab dates, Field<T>& images,
                   const GetSamples& get_samples) {
  parallel_for(std::ssize(dates), [&](Index layer) {
    const std::span<T> image = images.layer(layer);
    std::ranges::fill(image, static_cast<T>(io::kFillValue));
    for (const auto [pixel, value] : get_samples(layer)) image[pixel] = static_cast<T>(value);
  });
  writer.write(name, dates, images);
}

template <class T>
void copy_cube(const io::CubeStream& stream, io::CubeWriter& writer, const std::string& name, bool with_flags,
               io::AncillarySet ancillaries) {
  const Box& tile = stream.domain().tile;
  Field<T> values;
  Field<std::int8_t> flags;
  stream.read_slabs("stacking", [&](Slab dates, std::span<io::Reading> readings) {
    values.resize(tile, std::ssize(dates));
    write_samples(writer, name, dates, values, [&](Index layer) { return std::span(readings[layer].samples); });
    for (std::size_t index = 0; index < ancillaries.size(); ++index) {
      if (!ancillaries[index]) continue;
      const auto ancillary = static_cast<io::Ancillary>(index);
      write_samples(writer, name + std::string(io::kAncillarySuffixes.at(index)), dates, values, [&](Index layer) {
        if (ancillary == io::Ancillary::filled_share) return readings[layer].compute_filled_shares();
        return ancillary == io::Ancillary::mean ? readings[layer].compute_means() : readings[layer].get(ancillary);
      });
    }
    if (!with_flags) return;
    flags.resize(tile, std::ssize(dates));
    parallel_for(std::ssize(dates), [&](Index layer) {
      const std::span<std::int8_t> origins = flags.layer(layer);
      std::ranges::fill(origins, kNoFlag);
      for (const io::Sample& sample : readings[layer].samples)
        origins[sample.pixel] = std::to_underlying(io::Flag::observed);
      for (const auto [pixel, flag] : readings[layer].flags) origins[pixel] = static_cast<std::int8_t>(flag);
    });
    writer.write(name + "_flag", dates, flags);
  });
}

/// Adds the ancillary variables of filled inputs, and the attributes that say what they mean.
io::AncillarySet describe_ancillaries(const io::Catalogue& catalogue, io::OutputCube& cube) {
  io::AncillarySet ancillaries = catalogue.get_ancillaries();
  const io::Attributes& globals = catalogue.get_global_attributes();
  if (catalogue.averages() && globals.has("halocline_method")) ancillaries |= to_set(io::Ancillary::filled_share);
  for (std::size_t index = 0; index < ancillaries.size(); ++index) {
    if (!ancillaries[index]) continue;
    const auto ancillary = static_cast<io::Ancillary>(index);
    io::Attributes& attributes =
        cube.variables.emplace_back(describe_ancillary(catalogue.header(), ancillary, catalogue.get_interval_level()))
            .attributes;
    if (catalogue.averages() && ancillary <= io::Ancillary::upper)
      attributes.set("comment", "the mean of the cells' bounds, which treats their errors as fully correlated");
  }
  for (const char* name : {"halocline_method", "halocline_transform"}) {
    if (globals.has(name)) cube.attributes.set(name, globals.text(name));
  }
  if (ancillaries[std::to_underlying(io::Ancillary::lower)])
    cube.attributes.set("halocline_interval_level", std::vector{catalogue.get_interval_level()});
  return ancillaries;
}

void stack_once(const mpi::Communicator& world, const StackOptions& options, const io::CubeRequest& request) {
  io::StagedFile output(world, options.output, options.input.files());
  const Resources resources = resources_for(world, options.input.limits, options.output);
  const io::Catalogue catalogue(world, request);
  announce(world, catalogue);
  const io::CubeStream stream(world, resources, catalogue, options.input.mask);
  const Domain& domain = stream.domain();
  const io::RasterHeader& header = catalogue.header();

  io::OutputCube cube{header.layout,
                      record_of_reading(options.command, options.input, catalogue.provenance()),
                      {io::decoded_variable(header)},
                      options.format};
  const io::AncillarySet ancillaries = describe_ancillaries(catalogue, cube);
  const bool with_flags = catalogue.has_flags() || (!request.quality.ice.empty() && request.quality.ice != "none");
  if (with_flags)
    cube.variables.emplace_back(io::flag_variable(header))
        .attributes.set("_FillValue", {kNoFlag}, io::NumberType::int8);
  io::link_ancillary_variables(cube.variables);
  const bool with_mask = !options.input.mask.source.empty() && header.name != "mask";
  if (with_mask) cube.variables.push_back(io::mask_variable(header.layout));

  io::CubeWriter writer(world, domain.tiling, output, std::move(cube));
  if (with_mask) {
    Field<std::int8_t> water(domain.tile);
    std::ranges::copy(domain.water.values(), water.values().begin());
    writer.write("mask", dates_in({0, 1}), water);
  }
  (header.packing.double_precision ? copy_cube<double> : copy_cube<float>)(stream, writer, header.name, with_flags,
                                                                           ancillaries);
  writer.commit();
  log_info("wrote {}", output.name());
}

}  // namespace

void stack(const mpi::Communicator& world, const StackOptions& options) {
  io::CubeRequest request = options.input.get_streaming_request();
  request.with_estimates = true;
  request.ancillaries.set();
  // A mean of rejected values means nothing.
  if (request.composite || request.resolution) request.ancillaries.reset(std::to_underlying(io::Ancillary::rejected));
  read_with_screening(request, [&](const io::CubeRequest& screened) { stack_once(world, options, screened); });
}

}  // namespace halocline::jobs
