#include "jobs/analysis/report.h"

#include <algorithm>
#include <cstdint>
#include <format>
#include <functional>
#include <mutex>
#include <ranges>
#include <span>
#include <vector>

#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "decomposition/grid/slabs.h"
#include "io/fs/paths.h"
#include "io/fs/text_file.h"
#include "jobs/provenance.h"
#include "prepare/value_space.h"
#include "report/pages/cube_page.h"

namespace halocline::jobs {
namespace {

constexpr Index kMaxFrames = 400;

/// Digests a cube's variables as they are read, so that no rank holds any of them.
struct Reader {
  /// With `find_water` it also counts the map's water: the mask's, or else every pixel that has a value. Collective.
  [[nodiscard]] report::Digest read(const io::Catalogue& catalogue, bool find_water) const {
    const io::CubeStream stream(world, resources, catalogue, mask);
    const Box tile = stream.domain().tile;
    Field<std::uint8_t> water = mask.source.empty() ? Field<std::uint8_t>(tile) : stream.domain().water;
    report::Digest digest(*map, catalogue.time().size(), frame_dates);
    *sample = stream.read_slabs("reading", [&](Slab dates, std::span<io::Reading> readings) {
      for (const auto& [date, reading] : std::views::zip(dates, readings)) {
        digest.add(date, tile, reading.samples);
        if (!find_water) continue;
        for (const io::Sample& sample : reading.samples) water.values()[sample.pixel] = 1;
      }
    });
    digest.finish(world);
    if (!find_water) return digest;
    if (digest.count() == 0) fail("'{}' in {} has no value on the water", catalogue.header().name, catalogue.label());
    map->count_water(world, water);
    return digest;
  }

  mpi::Communicator world;
  Resources resources;
  io::MaskRequest mask;
  report::MapGrid* map;
  std::vector<Index> frame_dates;
  /// Of the variable that was read last.
  io::ValueSample* sample;
};

/// Every value of another variable of the same files.
io::CubeRequest request_for(io::CubeRequest request, const std::string& variable) {
  for (std::string& input : request.inputs) input = io::VariablePath::parse(input).file;
  request.variable = variable;
  request.with_estimates = true;
  return request;
}

void report_once(const mpi::Communicator& world, const ReportOptions& options, const io::CubeRequest& request) {
  io::StagedFile output(world, options.output, options.input.files());
  const Resources resources = resources_for(world, options.input.limits, options.output);
  const io::Catalogue catalogue(world, request);
  announce(world, catalogue);
  const io::RasterHeader& header = catalogue.header();
  const io::Attributes& record = catalogue.get_global_attributes();
  report::Subject subject(header, catalogue.time(), Transform::none);

  const std::vector<std::string> companions = split(header.attributes.text("ancillary_variables"), " ");
  const auto has = [&](const char* suffix) {
    return record.has("halocline_method") && std::ranges::contains(companions, header.path + suffix);
  };
  const auto variable = [&](const char* suffix, bool as_means = false) {
    io::CubeRequest other = request_for(request, header.path + suffix);
    other.as_means = as_means;
    return io::Catalogue(world, other);
  };
  io::ValueSample sample;
  const Reader reader{
      world,
      resources,
      options.input.mask,
      &subject.map,
      report::choose_frames(subject.map, dates_in({0, subject.time.size()}), kMaxFrames, resources.working_bytes()),
      &sample};
  report::CubeContents cube{.frame_dates = reader.frame_dates,
                            .observed = reader.read(catalogue, !has("_flag")),
                            .file_attributes = record,
                            .attributes = header.attributes};
  const std::string filled_in = record.text("halocline_transform");
  subject.transform = options.transform == "auto" && !filled_in.empty()
                          ? parse_transform(filled_in)
                          : ValueSpace::choose(options.transform, header, sample).transform;
  if (has("_flag")) cube.filled = reader.read(variable(""), true);
  if (has("_flag") && filled_in != "none") {
    Reader without_frames = reader;
    without_frames.frame_dates.clear();
    cube.means = without_frames.read(variable("", true), false);
  }
  if (has("_lower") && has("_upper")) {
    cube.lower = reader.read(variable("_lower"), false);
    cube.upper = reader.read(variable("_upper"), false);
  }
  publish_page(world, output, options.command, [&] { return report::cube_page(subject, cube); });
  log_info("wrote {}", output.name());
}

}  // namespace

void publish_page(const mpi::Communicator& world, io::StagedFile& file, const std::string& command,
                  const std::function<report::Page()>& make) {
  std::string html;
  world.run_and_propagate_errors([&] {
    if (!world.is_root()) return;
    report::Page page = make();
    page.footer = std::format("Made by Halocline {}: {}", version(), command);
    html = report::to_html(page);
  });
  io::publish_text(world, file, html);
}

void write_report(const mpi::Communicator& world, const ReportOptions& options) {
  read_with_screening(options.input.get_streaming_request(),
                      [&](const io::CubeRequest& screened) { report_once(world, options, screened); });
}

}  // namespace halocline::jobs
