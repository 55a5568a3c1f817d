#include "jobs/input.h"

#include <algorithm>
#include <string>

#include "core/error.h"
#include "core/log.h"
#include "core/parallel.h"
#include "core/text.h"
#include "io/fs/file_list.h"
#include "io/quality/missing_codes.h"
#include "jobs/provenance.h"

namespace halocline::jobs {

std::string date_text(const TimeAxis& time, Index date) {
  const std::string text = format_time(time.calendar, time.days[date]);
  return text.substr(0, text.find('T'));
}

Range dates_within(const TimeAxis& time, const std::string& period, const std::string& option) try {
  const io::DateSpan span = io::DateSpan::parse(period);
  const auto inside = [&](double day) { return span.contains(time.calendar, day); };
  const auto first = std::ranges::find_if(time.days, inside);
  const Range dates{first - time.days.begin(), std::find_if_not(first, time.days.end(), inside) - time.days.begin()};
  if (dates.size() == 0)
    fail("it holds none of the dates from {} to {}", date_text(time, 0), date_text(time, time.size() - 1));
  return dates;
} catch (const Error& error) {
  fail("cannot use {} {}: {}", option, period, error.what());
}

std::vector<std::filesystem::path> InputOptions::files() const {
  std::vector<std::filesystem::path> all = {io::VariablePath::parse(mask.source).file};
  std::vector<std::string> sources = cube.inputs;
  sources.push_back(cube.quality.ice);
  for (const std::string& source : sources) std::ranges::copy(io::list_input_files(source), std::back_inserter(all));
  return all;
}

Resources resources_for(const mpi::Communicator& world, Limits limits, const std::filesystem::path& output) {
  if (limits.scratch.empty() && !output.empty()) limits.scratch = std::filesystem::absolute(output).parent_path();
  return {world, limits};
}

io::Attributes record_of_reading(const std::string& command, const InputOptions& options,
                                 const io::Attributes& of_sources) {
  io::Attributes attributes = provenance(command);
  attributes.set("halocline_inputs", joined(options.cube.inputs));
  if (!options.mask.source.empty()) attributes.set("halocline_mask", options.mask.source);
  for (const io::Attribute& attribute : of_sources.all()) attributes.set(attribute);
  return attributes;
}

void announce(const mpi::Communicator& world, const io::Catalogue& catalogue) {
  const io::RasterHeader& header = catalogue.header();
  log_info("'{}' in {}: {} dates of {} x {} pixels; ranks: {}, threads each: {}", header.name, catalogue.label(),
           header.records(), header.box().height(), header.box().width(), world.size(), thread_count());
}

void read_with_screening(io::CubeRequest request, const std::function<void(const io::CubeRequest&)>& read) {
  while (true) {
    try {
      return read(request);
    } catch (const io::UndeclaredCodesError& error) {
      for (const double code : error.get_codes()) {
        log_info(
            "{:g} is an undeclared missing-value code, so the input is read again without it; --screen none keeps it",
            code);
        request.missing_codes.push_back(code);
      }
    }
  }
}

io::Cube load_cube(const mpi::Communicator& world, const Resources& resources, const io::CubeRequest& request,
                   const io::MaskRequest& mask) {
  io::Cube cube;
  read_with_screening(request, [&](const io::CubeRequest& screened) {
    const io::Catalogue catalogue(world, screened);
    if (screened.missing_codes.empty()) announce(world, catalogue);
    cube = io::read_cube(world, resources, catalogue, mask);
  });
  return cube;
}

}  // namespace halocline::jobs
