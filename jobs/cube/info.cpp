#include "jobs/cube/info.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <limits>
#include <nlohmann/json.hpp>
#include <span>
#include <vector>

#include "core/text.h"

namespace halocline::jobs {
namespace {

struct Statistics {
  Index count = 0;
  double min = std::numeric_limits<double>::infinity();
  double max = -std::numeric_limits<double>::infinity();
  long double sum = 0;

  void add(double value) {
    ++count;
    min = std::min(min, value);
    max = std::max(max, value);
    sum += value;
  }
  [[nodiscard]] double mean() const { return static_cast<double>(sum / static_cast<long double>(count)); }
};

io::CubeRequest as_stored(const InputOptions& options) {
  io::CubeRequest request = options.cube;
  request.with_estimates = true;
  // Editing the advised flags asks for them.
  request.quality.advised = std::ranges::any_of(
      request.quality.flags, [](const std::string& edit) { return edit.starts_with('+') || edit.starts_with('-'); });
  request.unbinned = !request.box && !request.resolution && !request.composite && options.mask.source.empty();
  return request;
}

}  // namespace

std::string info(const InputOptions& options, bool as_json) {
  const mpi::Communicator alone;
  const Resources resources(alone, options.limits);
  const io::Catalogue catalogue(alone, as_stored(options));
  const io::RasterHeader& header = catalogue.header();
  const io::CubeStream stream(alone, resources, catalogue, options.mask);

  Statistics all;
  std::vector<bool> seen_pixels(stream.domain().tile.area());
  Index empty_dates = 0;
  stream.read_slabs("reading", [&](Slab, std::span<io::Reading> readings) {
    for (const io::Reading& reading : readings) {
      for (const auto [pixel, value] : reading.samples) {
        all.add(value);
        seen_pixels[pixel] = true;
      }
      if (reading.samples.empty()) ++empty_dates;
    }
  });

  const TimeAxis& time = catalogue.time();
  const Grid grid = header.layout.grid();
  const bool masked = !options.mask.source.empty();
  const Index water = masked ? stream.domain().water_pixels : std::ranges::count(seen_pixels, true);
  const std::vector<std::string> skipped = split(catalogue.provenance().text("halocline_skipped_files"), "\n");
  const double missing =
      water == 0 ? 1 : 1 - (static_cast<double>(all.count) / static_cast<double>(water * time.size()));
  const bool dated = header.layout.dated();
  const auto when = [&](double days) {
    return dated ? nlohmann::ordered_json(format_time(time.calendar, days)) : nullptr;
  };
  const std::string units = header.attributes.text("units");
  if (as_json) {
    // JSON has no infinity or NaN, so an empty cube's statistics come out as null.
    const nlohmann::ordered_json summary = {
        {"var", header.path.empty() || !options.cube.name.empty() ? header.name : header.path},
        {"units", units},
        {"shape", {time.size(), grid.y.size(), grid.x.size()}},
        {"first_time", when(time.days.front())},
        {"last_time", when(time.days.back())},
        {"calendar", calendar_name(time.calendar)},
        {"valid_cells", all.count},
        {"water_pixels", water},
        {"missing_share", missing},
        {"min", all.min},
        {"max", all.max},
        {"mean", all.mean()},
        {"files", catalogue.file_count()},
        {"skipped_files", skipped}};
    return summary.dump(2, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
  }

  std::string text = std::format("variable  {}{}\n", header.name, units.empty() ? "" : " (" + units + ")");
  if (catalogue.file_count() > 1) text += std::format("files     {}\n", catalogue.file_count());
  for (const std::string& file : skipped) text += std::format("skipped   {}\n", file);
  if (!header.level.empty()) text += std::format("level     {}\n", header.level);
  text += std::format("grid      {} x {} pixels; {} {:g} to {:g}; {} {:g} to {:g}\n", grid.y.size(), grid.x.size(),
                      header.layout.axis(io::Role::y).name, grid.y.front(), grid.y.back(),
                      header.layout.axis(io::Role::x).name, grid.x.front(), grid.x.back());
  text += std::format("dates     {}", time.size());
  if (dated)
    text += std::format(", from {} to {}", format_time(time.calendar, time.days.front()),
                        format_time(time.calendar, time.days.back()));
  text += std::format("; {} with no value\n", empty_dates);
  text += std::format("cells     {} valid; {:.1f}% missing on the {} pixels {}\n", all.count, 100 * missing, water,
                      masked ? "of the mask" : "that ever have a value");
  if (all.count > 0) text += std::format("values    {:g} to {:g}; mean {:g}\n", all.min, all.max, all.mean());
  return text;
}

}  // namespace halocline::jobs
