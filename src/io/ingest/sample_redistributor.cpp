#include "io/ingest/sample_redistributor.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <utility>

#include "core/parallel.h"
#include "io/ingest/flag.h"

namespace halocline::io {
namespace {

using Lists = std::vector<std::vector<Sample>>;

/// Adds each sample to the list of the rank that owns its pixel, numbered within that rank's tile.
void route(const Loaded<Sample>& samples, const Tiling& tiling, Lists& outgoing) {
  if (tiling.tiles.front() == tiling.grid) {
    outgoing.front().insert(outgoing.front().end(), samples.begin(), samples.end());
    return;
  }
  for (const Sample* sample = samples.begin(); sample != samples.end();) {
    const Index y = tiling.grid.get_y(sample->pixel);
    const auto from_column = [&](Index x) {
      return std::ranges::lower_bound(sample, samples.end(), tiling.grid.pixel_at(y, x), {}, &Sample::pixel);
    };
    for (std::size_t rank = 0; rank < tiling.tiles.size(); ++rank) {
      const Box& tile = tiling.tiles[rank];
      if (y < tile.y0 || y >= tile.y1) continue;
      const Index shift = tile.pixel_at(y, tile.x0) - tiling.grid.pixel_at(y, tile.x0);
      for (const Sample& inside : std::span(from_column(tile.x0), from_column(tile.x1))) {
        outgoing[rank].push_back({inside.pixel + shift, inside.value});
      }
    }
    sample = from_column(tiling.grid.x1);
  }
}

/// For each date, what the ranks send here of their pieces. A rank may have read a whole image, so it sends about a
/// tile's worth at a time. Collective.
std::vector<Lists> sent_to_owners(const Domain& domain, std::vector<std::vector<SpillableArray<Sample>>> waiting) {
  const mpi::Communicator& world = domain.world;
  const Index most = std::max<Index>(Index{1} << 18, std::ranges::max(domain.tiling.tiles, {}, &Box::area).area());
  std::vector<Lists> arrived(waiting.size());
  do {
    std::vector<Lists> outgoing(waiting.size(), Lists(world.size()));
    parallel_for(std::ssize(waiting), [&](Index date) {
      std::vector<SpillableArray<Sample>>& pieces = waiting[date];
      auto piece = pieces.begin();
      for (Index routed = 0; piece != pieces.end() && routed < most; routed += piece++->size())
        route(piece->load(), domain.tiling, outgoing[date]);
      pieces.erase(pieces.begin(), piece);
    });
    for (std::size_t date = 0; date < waiting.size(); ++date)
      std::ranges::move(world.all_to_all(std::move(outgoing[date])), std::back_inserter(arrived[date]));
  } while (world.max(std::ranges::all_of(waiting, std::ranges::empty) ? 0 : 1) > 0);
  return arrived;
}

/// Joins lists that are made of runs in pixel order, and keeps what lies on water.
std::vector<Sample> merged(Lists lists, std::span<const std::uint8_t> water) {
  std::vector<Sample> samples = std::move(lists.front());
  for (const std::vector<Sample>& list : std::span(lists).subspan(1))
    samples.insert(samples.end(), list.begin(), list.end());
  std::erase_if(samples, [&](const Sample& sample) { return water[sample.pixel] == 0; });
  const auto by_pixel = [](const Sample& a, const Sample& b) { return a.pixel < b.pixel; };
  while (!std::ranges::is_sorted(samples, by_pixel)) {
    for (auto first = samples.begin(); first != samples.end();) {
      const auto middle = std::is_sorted_until(first, samples.end(), by_pixel);
      const auto last = std::is_sorted_until(middle, samples.end(), by_pixel);
      std::inplace_merge(first, middle, last, by_pixel);
      first = last;
    }
  }
  return samples;
}

/// Leaves one sample for each pixel. `combine` gets the pixel's samples by value, whatever order they came in.
template <class Combine>
void collapse(std::vector<Sample>& samples, const Combine& combine) {
  auto kept = samples.begin();
  for (auto first = samples.begin(); first != samples.end();) {
    const auto last =
        std::find_if(first, samples.end(), [&](const Sample& next) { return next.pixel != first->pixel; });
    std::ranges::sort(first, last, {}, &Sample::value);
    *kept++ = {first->pixel, combine(std::span(first, last))};
    first = last;
  }
  samples.erase(kept, samples.end());
}

double compute_mean(std::span<const Sample> samples) {
  double sum = 0;
  for (const Sample& sample : samples) sum += sample.value;
  return sum / static_cast<double>(samples.size());
}

/// Gives each sample of a pixel that has estimates a filled share, so that their mean is the pixel's.
void complete_filled_shares(Reading& reading) {
  std::vector<Sample>& shares = reading.ancillaries[std::to_underlying(Ancillary::filled_share)];
  if (shares.empty() && reading.flags.empty()) return;
  std::vector<Sample> completed;
  auto share = shares.begin();
  auto flag = reading.flags.begin();
  for (auto first = reading.samples.begin(), last = first; first != reading.samples.end(); first = last) {
    const Index pixel = first->pixel;
    while (last != reading.samples.end() && last->pixel == pixel) ++last;
    const std::size_t start = completed.size();
    for (; share != shares.end() && share->pixel <= pixel; ++share) {
      if (share->pixel == pixel) completed.push_back(*share);
    }
    const bool explicit_shares = completed.size() > start;
    for (; flag != reading.flags.end() && flag->pixel <= pixel; ++flag) {
      if (!explicit_shares && flag->pixel == pixel && is_filled(static_cast<Flag>(flag->value)))
        completed.push_back({pixel, 1});
    }
    if (completed.size() > start) completed.resize(start + (last - first), {pixel, 0});
  }
  shares = std::move(completed);
}

void average(Reading& reading) {
  complete_filled_shares(reading);
  collapse(reading.samples, compute_mean);
  for (std::vector<Sample>& ancillary : reading.ancillaries) collapse(ancillary, compute_mean);
  for (Sample& flag : reading.flags) {
    if (flag.value == std::to_underlying(Flag::outlier)) flag.value = std::to_underlying(Flag::filled);
  }
  // A cell with any value is open water, and not empty.
  std::erase_if(reading.flags, [&](const Sample& flag) {
    return (flag.value == std::to_underlying(Flag::ice) || flag.value == std::to_underlying(Flag::unfilled)) &&
           std::ranges::binary_search(reading.samples, flag.pixel, {}, &Sample::pixel);
  });
  // A mean is as doubtful as its most doubtful part.
  collapse(reading.flags, [](std::span<const Sample> same) { return same.back().value; });
}

}  // namespace

void SampleRedistributor::add(Index date, Reading reading) {
  std::array<SpillableArray<Sample>, Reading::kChannelCount> stored;
  for (std::size_t channel = 0; channel < stored.size(); ++channel)
    stored.at(channel) = {storage_, std::move(reading.get_channel(channel))};
  const std::scoped_lock lock(adding_);
  Pieces& pieces = pieces_[date - dates_.first];
  for (std::size_t channel = 0; channel < stored.size(); ++channel) {
    if (stored.at(channel).size() > 0) pieces.channels.at(channel).push_back(stored.at(channel));
    pieces.size += stored.at(channel).size();
  }
  found_ += stored.front().size();
}

void SampleRedistributor::mark_water(const mpi::Communicator& world, bool with_flags, WaterMap& water) const {
  // A rank may have read any part of the grid. It passes its marks on before they take more than this.
  constexpr Index kMaxForeignBytes = Index{1} << 20;
  std::vector<SpillableArray<Sample>> waiting;
  for (const Pieces& pieces : pieces_) {
    for (const auto& channel : std::span(pieces.channels).first(with_flags ? 2 : 1))
      waiting.insert(waiting.end(), channel.begin(), channel.end());
  }
  const Box& grid = water.box();
  const Box own = water.own_rows(world);
  while (world.max(std::ssize(waiting)) > 0) {
    WaterMap foreign(grid);
    for (; !waiting.empty() && foreign.bytes() < kMaxForeignBytes; waiting.pop_back()) {
      Box run;
      const auto mark_run = [&] { (own.contains(run.y0, run.x0) ? water : foreign).mark(run); };
      for (const Sample& sample : waiting.back().load()) {
        if (run.x1 < grid.x1 && !run.empty() && sample.pixel == grid.pixel_at(run.y0, run.x1)) {
          ++run.x1;
          continue;
        }
        mark_run();
        const Index y = grid.get_y(sample.pixel);
        const Index x = grid.get_x(sample.pixel);
        run = {y, y + 1, x, x + 1};
      }
      mark_run();
    }
    water.unpack(foreign.spread(world).packed(own));
  }
}

void SampleRedistributor::redistribute(const Domain& domain, const std::function<void(Slab, std::span<Reading>)>& use) {
  const mpi::Communicator& world = domain.world;
  std::vector<Index> sizes;
  sizes.reserve(pieces_.size());
  for (const Pieces& pieces : pieces_) sizes.push_back(pieces.size);
  world.reduce(sizes, mpi::Reduction::sum);
  const Index date_bytes =
      4 * bytes_of<Sample> * world.max(std::max(domain.tile.area(), std::ranges::max(sizes) / world.size()));
  domain.resources.require(world, date_bytes, "holding one date");
  constexpr Index kSlabBytes = Index{64} << 20;
  const Index fitting = domain.resources.working_bytes() / 2 / date_bytes;
  const Index length =
      std::max<Index>(1, std::min(fitting, std::max(world.max(thread_count()), kSlabBytes / date_bytes)));

  const std::vector<Index> dates = dates_in(dates_);
  for (const Slab slab : cut_into_slabs(dates, length)) {
    std::vector<Reading> readings(slab.size());
    std::array<Index, Reading::kChannelCount> piece_counts{};
    for (const Index date : slab) {
      std::ranges::transform(piece_counts, pieces_[date - dates_.first].channels, piece_counts.begin(),
                             [](Index count, const auto& channel) { return count + std::ssize(channel); });
    }
    world.reduce(piece_counts, mpi::Reduction::sum);
    for (std::size_t channel = 0; channel < piece_counts.size(); ++channel) {
      if (piece_counts.at(channel) == 0) continue;
      std::vector<std::vector<SpillableArray<Sample>>> waiting;
      for (const Index date : slab)
        waiting.push_back(std::exchange(pieces_[date - dates_.first].channels.at(channel), {}));
      std::vector<Lists> lists = sent_to_owners(domain, std::move(waiting));
      parallel_for(std::ssize(slab), [&](Index i) {
        readings[i].get_channel(channel) = merged(std::move(lists[i]), domain.water.values());
      });
    }
    for (const Reading& reading : readings) on_water_ += std::ssize(reading.samples);
    if (averaging_) parallel_for(std::ssize(slab), [&](Index i) { average(readings[i]); });
    use(slab, readings);
  }
}

}  // namespace halocline::io
