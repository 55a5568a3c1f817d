#include "io/quality/ice.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <utility>

#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "io/ingest/flag.h"
#include "io/quality/quality.h"
#include "io/raster/resample.h"

namespace halocline::io {
namespace {

/// The nearest of the source's dates that has any value, within one of its steps.
std::vector<Index> match_dates(const TimeAxis& source, std::span<const Index> has_values, const TimeAxis& cube) {
  std::vector<Index> usable;
  for (Index date = 0; date < source.size(); ++date) {
    if (has_values[date] != 0) usable.push_back(date);
  }
  // A month or a week that is stamped on its first day stands for the days after it.
  const double step = source.typical_step();
  const auto at_start = [&](double time) { return civil_date(source.calendar, get_day(time)).day == 1; };
  const double shift =
      step > 27 && cube.typical_step() < 27 && std::ranges::all_of(source.days, at_start) ? step / 2 : 0;
  std::vector<Index> matches;
  for (const double time : cube.days) {
    const double noon =
        static_cast<double>(day_number(source.calendar, civil_date(cube.calendar, get_day(time)))) + 0.5;
    const auto centre = [&](Index date) { return static_cast<double>(get_day(source.days[date])) + 0.5 + shift; };
    auto near = std::ranges::lower_bound(usable, noon, {}, centre);
    if (near != usable.begin() && (near == usable.end() || noon - centre(near[-1]) <= centre(*near) - noon)) --near;
    matches.push_back(near != usable.end() && std::abs(centre(*near) - noon) <= step ? *near : -1);
  }
  return matches;
}

/// Says whether a value means ice: by the variable's flags, or else as a concentration.
std::function<bool(double)> ice_test(const RasterHeader& header, double largest) {
  const std::vector<std::string> meanings = split(header.attributes.text("flag_meanings"), " ,");
  const std::size_t at = std::ranges::find_if(meanings, names_ice) - meanings.begin();
  const std::span<const double> masks = header.attributes.numbers("flag_masks");
  const std::span<const double> values = header.attributes.numbers("flag_values");
  if (at < std::min(meanings.size(), masks.size()))
    return [mask = std::llround(masks[at])](double value) { return (std::llround(value) & mask) != 0; };
  if (at < std::min(meanings.size(), values.size())) return [code = values[at]](double value) { return value == code; };
  // Fractions have codes for land up to 2.55.
  const ValidRange cover = ice_cover(header, largest > 2.6);
  return [cover](double value) { return value >= cover.lowest && value <= cover.highest; };
}

/// Of the pixels that are not negative.
Box box_around(const Box& grid, std::span<const Index> pixels) {
  Box box{grid.y1, 0, grid.x1, 0};
  for (const Index pixel : pixels) {
    if (pixel < 0) continue;
    const Index y = grid.get_y(pixel);
    const Index x = grid.get_x(pixel);
    box = {std::min(box.y0, y), std::max(box.y1, y + 1), std::min(box.x0, x), std::max(box.x1, x + 1)};
  }
  return box.intersect(grid);
}

}  // namespace

IceCover::IceCover(const mpi::Communicator& world, const Resources& resources, const Catalogue& cube) : cube_(&cube) {
  const std::string& source = cube.request().quality.ice;
  if (source.empty() || source == "none") return;
  const Catalogue ice(
      world, {.inputs = {source}, .skip_bad_files = cube.request().skip_bad_files, .quality = {.advised = false}});
  const TimeAxis& time = ice.time();
  const bool dated = ice.header().layout.dated();
  const auto needed = [&](Range batch) {
    const double margin = 40 + time.typical_step();
    return !dated || time.calendar != cube.time().calendar ||
           (time.days[batch.last - 1] >= cube.time().days.front() - margin &&
            time.days[batch.first] <= cube.time().days.back() + margin);
  };

  std::vector<std::vector<SpillableArray<Sample>>> candidates(time.size());
  std::vector<Index> has_values(time.size());
  double largest = 0;
  std::mutex adding;
  Removals none;
  for (const Range batch : ice.batches()) {
    if (!needed(batch)) continue;
    ice.scan(batch, none, [&](Index date, Reading reading) {
      const std::scoped_lock lock(adding);
      if (!reading.samples.empty()) has_values[date] = 1;
      std::erase_if(reading.samples, [](const Sample& sample) { return sample.value <= 0; });
      for (const Sample& sample : reading.samples) largest = std::max(largest, sample.value);
      candidates[date].emplace_back(resources.storage(), std::move(reading.samples));
    });
  }
  world.reduce(has_values, mpi::Reduction::max);
  const auto is_ice = ice_test(ice.header(), world.reduced(largest, mpi::Reduction::max));
  for (auto& pieces : candidates) {
    auto& covered = covered_.emplace_back();
    for (const SpillableArray<Sample>& piece : std::exchange(pieces, {})) {
      std::vector<Index> pixels;
      for (const auto [pixel, value] : piece.load()) {
        if (is_ice(value)) pixels.push_back(pixel);
      }
      covered.emplace_back(resources.storage(), std::move(pixels));
    }
  }

  source_ = ice.header();
  source_dates_ = dated ? match_dates(time, has_values, cube.time()) : std::vector<Index>(cube.time().size());
  const Index unmatched = std::ranges::count(source_dates_, -1);
  if (unmatched == cube.time().size()) fail("the ice of {} has no date near those of {}", ice.label(), cube.label());
  if (unmatched > 0) log_info("{} dates have no ice map near them, and are taken as free of ice", unmatched);
}

void IceCover::cover(const Domain& domain, Slab dates, std::span<Reading> readings, Removals& removals) {
  if (!source_) return;
  if (dates.front() == 0) {
    domain.world.run_and_propagate_errors(
        [&] { source_pixels_ = nearest_pixels(*source_, cube_->header(), domain.tile); });
    source_part_ = box_around(source_->box(), source_pixels_);
    if (domain.world.sum(std::ranges::count_if(source_pixels_, [](Index pixel) { return pixel >= 0; })) == 0)
      fail("the ice of {} misses the grid of {}; check that it covers the same area", source_->file, cube_->label());
  }
  const Box grid = source_->box();
  for (std::size_t i = 0; i < dates.size(); ++i) {
    if (source_dates_[dates[i]] < 0) continue;
    WaterMap icy(grid);
    for (const SpillableArray<Index>& piece : covered_[source_dates_[dates[i]]]) {
      for (const Index pixel : piece.load()) icy.mark(pixel);
    }
    const Field<std::uint8_t> near = icy.gathered(domain.world, source_part_).field(source_part_);
    const auto is_covered = [&](Index pixel) {
      const Index source = source_pixels_[pixel];
      return source >= 0 && domain.water.values()[pixel] != 0 && near(0, grid.get_y(source), grid.get_x(source)) != 0;
    };
    const auto under_ice = [&](const Sample& sample) { return is_covered(sample.pixel); };
    Reading& reading = readings[i];
    removals["sea ice"] += static_cast<Index>(std::erase_if(reading.samples, under_ice));
    std::erase_if(reading.flags, under_ice);
    const Index others = std::ssize(reading.flags);
    for (Index pixel = 0; pixel < domain.tile.area(); ++pixel) {
      if (is_covered(pixel)) reading.flags.push_back({pixel, std::to_underlying(Flag::ice)});
    }
    std::ranges::inplace_merge(reading.flags, reading.flags.begin() + others, {}, &Sample::pixel);
  }
}

}  // namespace halocline::io
