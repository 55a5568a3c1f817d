#include "retrieve/apply/image_feed.h"

#include <algorithm>
#include <cmath>
#include <mutex>

#include "core/error.h"
#include "core/parallel.h"
#include "io/raster/agreement.h"
#include "io/raster/geolocation.h"
#include "retrieve/matchup/pixel_finder.h"

namespace halocline {
namespace {

struct Parcel {
  Index date;
  io::Sample sample;
};

bool same_grid(const io::RasterHeader& a, const io::RasterHeader& b) {
  const Grid one = a.layout.grid();
  const Grid other = b.layout.grid();
  if (one.x != other.x || one.y != other.y || one.geographic != other.geographic) return false;
  return one.geographic || a.file == b.file || io::grid_difference(a.layout, b.layout).empty();
}

std::span<const io::Sample> part_in(std::span<const io::Sample> samples, Range pixels) {
  return {std::ranges::lower_bound(samples, pixels.first, {}, &io::Sample::pixel),
          std::ranges::lower_bound(samples, pixels.last, {}, &io::Sample::pixel)};
}

}  // namespace

ImageFeed::ImageFeed(const mpi::Communicator& world, std::shared_ptr<const io::Catalogue> catalogue,
                     const io::RasterHeader& target, const Box& tile)
    : world_(world), catalogue_(std::move(catalogue)), times_(*catalogue_), batches_(catalogue_->batches()) {
  const io::RasterHeader& source = catalogue_->header();
  Range mine{tile.y0 * tile.width(), tile.y1 * tile.width()};
  world.run_and_propagate_errors([&] {
    if (same_grid(source, target) || tile.empty()) return;
    const io::Points centres = io::compute_centres(target.layout, tile, io::kLonLat);
    if (centres.x.empty())
      fail("{} and {} have different grids, and the first has no coordinates", target.file, source.file);
    places_ = pixels_at(source, centres);
    mine = {source.box().area(), 0};
    for (const Index pixel : places_) {
      if (pixel >= 0) mine = {std::min(mine.first, pixel), std::max(mine.last, pixel + 1)};
    }
    if (mine.size() == 0) mine = {};
    for (Index& place : places_) place = place < 0 ? mine.size() : place - mine.first;
  });
  shares_ = world.all_gather(std::vector{mine});
  if (std::ranges::max(shares_, {}, &Range::size).size() == 0)
    fail("{} does not overlap the grid of {}", source.file, target.file);
}

Index ImageFeed::bytes(Index dates) const {
  const Index batch = std::ranges::max(batches_, {}, &Range::size).size();
  const Index in_transit = world_.size() > 1 || catalogue_->averages() ? 2 * bytes_of<Parcel> : 0;
  const Index held = std::min(dates + batch, catalogue_->time().size());
  return (shares_[world_.rank()].size() * ((4 * held) + (in_transit * batch))) + (8 * std::ssize(places_));
}

void ImageFeed::hold(Range dates) {
  images_.erase(images_.begin(), images_.lower_bound(dates.first));
  next_date_ = std::max(next_date_, dates.first);
  for (const Range batch : batches_) {
    if (next_date_ >= dates.last || !batch.contains(next_date_)) continue;
    read({next_date_, batch.last});
    next_date_ = batch.last;
  }
}

void ImageFeed::read(Range dates) {
  const Range mine = shares_[world_.rank()];
  std::vector<std::vector<float>> images(dates.size());
  parallel_for(dates.size(), [&](Index date) { images[date].assign(mine.size() + 1, kMissing); });
  const bool averages = catalogue_->averages();
  std::vector<std::vector<Parcel>> outgoing(world_.size());
  std::mutex sending;
  io::Removals removals;
  catalogue_->scan(dates, removals, [&](Index date, io::Reading reading) {
    if (averages) std::ranges::stable_sort(reading.samples, {}, &io::Sample::pixel);
    for (int rank = 0; rank < world_.size(); ++rank) {
      const std::span<const io::Sample> part = part_in(reading.samples, shares_[rank]);
      if (rank == world_.rank() && !averages) {
        float* image = images[date - dates.first].data();
        for (const auto [pixel, value] : part) image[pixel - mine.first] = static_cast<float>(value);
        continue;
      }
      const std::scoped_lock lock(sending);
      for (const io::Sample& sample : part) outgoing[rank].push_back({date, sample});
    }
  });
  std::vector<Parcel> arrived;
  for (const auto& part : world_.all_to_all(std::move(outgoing)))
    arrived.insert(arrived.end(), part.begin(), part.end());
  // The order of a cell's values must not depend on who read them.
  if (averages)
    std::ranges::sort(arrived, {},
                      [](const Parcel& one) { return std::tuple(one.date, one.sample.pixel, one.sample.value); });
  for (std::size_t first = 0, last = 0; first < arrived.size(); first = last) {
    const auto [date, sample] = arrived[first];
    double sum = 0;
    for (; last < arrived.size() && arrived[last].date == date && arrived[last].sample.pixel == sample.pixel; ++last)
      sum += arrived[last].sample.value;
    images[date - dates.first][sample.pixel - mine.first] = static_cast<float>(sum / static_cast<double>(last - first));
  }
  for (Index date = dates.first; date < dates.last; ++date) images_[date] = std::move(images[date - dates.first]);
}

void ImageFeed::take(std::span<const Index> dates, bool averaged, Index first_pixel, std::span<float> values) const {
  const auto each_value = [&](const auto& use) {
    for (const Index date : dates) {
      const float* image = images_.at(date).data();
      if (places_.empty()) {
        for (Index i = 0; i < std::ssize(values); ++i) use(i, image[first_pixel + i]);
      } else {
        for (Index i = 0; i < std::ssize(values); ++i) use(i, image[places_[first_pixel + i]]);
      }
    }
  };
  if (!averaged) {
    std::ranges::fill(values, kMissing);
    return each_value([&](Index i, float value) { values[i] = std::isnan(values[i]) ? value : values[i]; });
  }
  std::vector<double> sums(values.size());
  std::vector<double> counts(values.size());
  each_value([&](Index i, float value) {
    sums[i] += std::isnan(value) ? 0 : value;
    counts[i] += std::isnan(value) ? 0 : 1;
  });
  std::ranges::transform(sums, counts, values.begin(),
                         [](double sum, double count) { return static_cast<float>(sum / count); });
}

}  // namespace halocline
