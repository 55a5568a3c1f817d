#include "retrieve/apply/raster_inputs.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <format>
#include <limits>
#include <ranges>
#include <utility>

#include "core/error.h"
#include "core/log.h"
#include "io/raster/agreement.h"
#include "io/raster/geolocation.h"
#include "io/table/table_places.h"
#include "retrieve/matchup/pixel_finder.h"
#include "retrieve/train/samples.h"

namespace halocline {
namespace {

Tiling stripes(const Box& grid, int ranks) {
  Tiling tiling{.grid = grid};
  for (Index rank = 0; rank < ranks; ++rank)
    tiling.tiles.push_back(grid.intersect({grid.y1 * rank / ranks, grid.y1 * (rank + 1) / ranks, 0, grid.x1}));
  return tiling;
}

}  // namespace

RasterInputs::RasterInputs(const mpi::Communicator& world, const RasterRequest& request,
                           std::span<const std::string> input_names, std::span<const Sampling> rules)
    : names_(input_names.begin(), input_names.end()) {
  const SourceSearch sources(ProductSource::parse(request.sources));
  const auto make_sampling = [&](const std::string& column) {
    const auto known = std::ranges::find(rules, column, &Sampling::column);
    Sampling guessed = Sampling::named(column);
    if (guessed.product != column) guessed.lag_window = request.lag_window;
    return known == rules.end() ? guessed : *known;
  };
  for (const std::string& name : names_) {
    std::vector<Sampling>& terms = terms_.emplace_back();
    if (is_place_or_time(name)) continue;
    terms = {make_sampling(name)};
    const std::string product = terms.front().product;
    if (product.ends_with(kDifferenceEnding) && sources.find(terms.front()).inputs.empty()) {
      const std::string stem = product.substr(0, product.size() - kDifferenceEnding.size());
      const std::string lag = name.substr(product.size());
      terms = {make_sampling(stem + lag), make_sampling(std::format("{}{}{}", stem, kBottomEnding, lag))};
    }
    for (const Sampling& sampling : terms) products_[sampling.product].samplings.push_back(sampling);
  }
  if (products_.empty()) fail("the model uses only position and time, so it takes a table and no rasters");
  open(world, request, sources, SourceSearch(ProductSource::parse(request.sensors)));

  const Box& tile = tiling_.tiles[world.rank()];
  world.run_and_propagate_errors([&] {
    for (const std::string& name : names_) {
      if ((name == kDayOfYear || name == kDayNumber) && !header_.layout.dated())
        fail("the model needs the date, and {} has none; fit it with --exclude {}", header_.file, name);
      if ((name != kLatitude && name != kLongitude) || tile.empty() || !centres_.x.empty()) continue;
      centres_ = io::compute_centres(header_.layout, tile, io::kLonLat);
      if (centres_.x.empty())
        fail("the model needs the position, and {} has none; fit it with --exclude lat,lon", header_.file);
    }
  });
}

void RasterInputs::open(const mpi::Communicator& world, const RasterRequest& request, const SourceSearch& sources,
                        const SourceSearch& sensors) {
  struct Opening {
    std::optional<ImageFeed>* feed;
    io::CubeRequest request;
    Index place;
    /// Those that the model was fitted in, if they are known.
    std::string units;
    std::shared_ptr<const io::Catalogue> catalogue;
  };
  std::vector<Opening> openings;
  for (auto& [name, product] : products_) {
    const Sampling& sampling = product.samplings.front();
    const ProductSource first = sources.find(sampling);
    const ProductSource second = sensors.find(sampling);
    if (!second.inputs.empty() && !sampling.sensor)
      fail("the model has no calibration of a second sensor for '{}'; give matchup that sensor with --add-sensor",
           name);
    if (first.inputs.empty() && second.inputs.empty())
      fail("the model needs '{0}', and no input has it; name it as in {0}=FILES#VAR", name);
    if (!first.inputs.empty())
      openings.push_back(
          {&product.first, first.request(request.reading, sampling), sources.get_place(first), sampling.units});
    if (!second.inputs.empty())
      openings.push_back(
          {&product.second, second.request(request.reading, sampling), std::ssize(request.sources) << 20});
    const io::CubeRequest& found = openings.back().request;
    log_info("'{}' is {}{}{}", name, found.inputs.front(), found.variable.empty() ? "" : "#", found.variable);
  }
  // The map must not change its grid because feature selection has dropped the first product.
  for (const ProductSource& leading : ProductSource::parse(request.sources) | std::views::take(1)) {
    if (!std::ranges::contains(openings, 0, &Opening::place) && !(leading.name + leading.variable).empty())
      openings.push_back({nullptr, leading.request(request.reading, {}), 0});
  }
  std::ranges::stable_sort(openings, {}, &Opening::place);
  std::shared_ptr<const io::Catalogue> reference;
  for (Opening& opening : openings) {
    // Lags reach back before the first date of the output.
    opening.request.dates = {};
    if (reference && reference->header().layout.dated()) continue;
    opening.catalogue = std::make_shared<const io::Catalogue>(world, opening.request);
    if (!reference || opening.catalogue->header().layout.dated()) reference = opening.catalogue;
  }
  choose_dates(*reference, request.reading.dates);
  tiling_ = stripes(header_.box(), world.size());
  const Grid grid = header_.layout.grid();
  for (Opening& opening : openings) {
    if (opening.feed == nullptr) continue;
    if (!opening.catalogue) {
      // A coarse pixel may hold cells of the box without having its centre there.
      const bool other_files = opening.request.inputs != reference->request().inputs;
      if (other_files && !opening.request.resolution) opening.request.box.reset();
      if (other_files && grid.geographic) crop_to(grid.y, grid.x, 0, opening.request);
      opening.catalogue = std::make_shared<const io::Catalogue>(world, opening.request);
    }
    const io::RasterHeader& found = opening.catalogue->header();
    if (const std::string units = found.attributes.text("units"); !io::same_units(opening.units, units)) {
      fail(
          "the model was fitted to values in '{}', but '{}' in {} is in '{}'; convert it or, if they are the same, "
          "correct the units in matchup's rules file and fit again",
          opening.units, found.name, found.file, units);
    }
    opening.feed->emplace(world, opening.catalogue, header_, tiling_.tiles[world.rank()]);
  }
}

void RasterInputs::choose_dates(const io::Catalogue& reference, const io::DateSpan& requested) {
  header_ = reference.header();
  const ImageTimes times(reference);
  std::vector<double>& stamps = header_.layout.axis(io::Role::time).values;
  const std::vector<double> all = std::exchange(stamps, {});
  for (Index date = 0; date < std::ssize(all); ++date) {
    if (!requested.contains(reference.time().calendar, reference.time().days[date])) continue;
    stamps.push_back(all[date]);
    moments_.push_back(times.compute_moment(date));
  }
  if (stamps.empty()) fail("{} has no date in the period of --time", reference.label());
}

Range RasterInputs::dates_needed(const ImageFeed& feed, const Product& product, Slab dates) const {
  Range needed{std::numeric_limits<Index>::max(), 0};
  for (const Sampling& sampling : product.samplings) {
    for (const Index date : dates) {
      // A lag that has no image now may need any later one.
      needed.first = std::min(needed.first, feed.times().earliest_for(moments_[date], sampling));
      for (const Index source : feed.times().dates_for(moments_[date], sampling))
        needed.last = std::max(needed.last, source + 1);
    }
  }
  return needed;
}

Index RasterInputs::bytes(Index slab_length) const {
  const std::vector<Index> dates = dates_in({0, std::ssize(moments_)});
  Index total = 16 * std::ssize(centres_.x);
  for (const Product& product : products_ | std::views::values) {
    const auto bytes_for = [&](const ImageFeed& feed) {
      Index most = 0;
      for (const Slab slab : cut_into_slabs(dates, slab_length))
        most = std::max(most, dates_needed(feed, product, slab).size());
      return feed.bytes(most);
    };
    if (product.first) total += bytes_for(*product.first);
    if (product.second) total += bytes_for(*product.second);
  }
  return total;
}

void RasterInputs::prepare(Slab dates) {
  for (auto& [name, product] : products_) {
    if (product.first) product.first->hold(dates_needed(*product.first, product, dates));
    if (product.second) product.second->hold(dates_needed(*product.second, product, dates));
  }
}

void RasterInputs::take(const Sampling& sampling, Index date, Index first_pixel, std::span<float> values) const {
  const auto from = [&](const std::optional<ImageFeed>& feed, std::span<float> taken) {
    if (feed)
      feed->take(feed->times().dates_for(moments_[date], sampling), sampling.lag_window > 1, first_pixel, taken);
    if (!feed) std::ranges::fill(taken, kMissing);
  };
  const Product& product = products_.at(sampling.product);
  from(product.first, values);
  if (!product.second || !sampling.sensor) return;
  std::vector<float> others(values.size());
  from(product.second, others);
  for (std::size_t i = 0; i < values.size(); ++i) {
    if (std::isnan(values[i]) && !std::isnan(others[i])) values[i] = (*sampling.sensor)(others[i]);
  }
}

void RasterInputs::fill(Index date, Index first_pixel, Table& inputs, std::span<std::uint8_t> seen) const {
  std::ranges::fill(seen, 0);
  for (Index input = 0; input < inputs.columns(); ++input) {
    const std::span<float> values = inputs.column(input);
    const std::string& name = names_[input];
    if (name == kLatitude || name == kLongitude) {
      const std::span<const double> degrees(name == kLatitude ? centres_.y : centres_.x);
      std::ranges::transform(degrees.subspan(first_pixel, values.size()), values.begin(),
                             [](double value) { return static_cast<float>(io::wrapped_longitude(value)); });
    } else if (terms_[input].empty()) {
      std::ranges::fill(values, time_input(name, Calendar::standard, moments_[date].days));
    } else {
      take(terms_[input].front(), date, first_pixel, values);
      if (terms_[input].size() > 1) {
        std::vector<float> bottom(values.size());
        take(terms_[input].back(), date, first_pixel, bottom);
        std::ranges::transform(values, bottom, values.begin(), std::minus());
      }
      std::ranges::transform(values, seen, seen.begin(), [](float value, std::uint8_t before) {
        return static_cast<std::uint8_t>(before | (std::isnan(value) ? 0 : 1));
      });
    }
  }
}

}  // namespace halocline
