#include "decomposition/grid/regions.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "core/vectors.h"

namespace halocline {

Regions::Axis::Axis(Index pixels, bool periodic, Index side, Range own)
    : regions(std::max<Index>(1, (pixels + (side / 2)) / side)) {
  const auto inside = [&](Index region) {
    return periodic ? (region + regions) % regions : std::clamp<Index>(region, 0, regions - 1);
  };
  for (Index pixel = own.first; pixel < own.last; ++pixel) {
    const double position = (static_cast<double>(((2 * pixel) + 1) * regions) / static_cast<double>(2 * pixels)) - 0.5;
    const auto low = static_cast<Index>(std::floor(position));
    const Between pair{inside(low), inside(low + 1), static_cast<float>(position - std::floor(position))};
    between.push_back(pair);
    near.insert(near.end(), {pair.low, pair.high});
  }
  std::ranges::sort(near);
  near.erase(std::ranges::unique(near).begin(), near.end());
  for (auto& [low, high, share] : between) {
    low = std::ranges::lower_bound(near, low) - near.begin();
    high = std::ranges::lower_bound(near, high) - near.begin();
    holder.push_back(share < 0.5F ? low : high);
  }
}

Regions::Regions(const Domain& domain, Index side)
    : domain_(&domain),
      rows_(domain.tiling.grid.height(), false, side, {domain.tile.y0, domain.tile.y1}),
      columns_(domain.tiling.grid.width(), domain.tiling.periodic, side, {domain.tile.x0, domain.tile.x1}) {
  for (const Between& pair : columns_.between) column_shares_.push_back(pair.share);
}

void Regions::add_to(const float* values, Index first_pixel, std::span<float> out) const {
  const auto [row, first] = get_place(first_pixel);
  for (Index start = 0, end = 0; start < std::ssize(out); start = end) {
    const Between& pair = columns_.between[first + start];
    // The share rises until the next pair of regions takes over.
    for (++end; end < std::ssize(out) && column_shares_[first + end] > column_shares_[first + end - 1];) ++end;
    const float left = along_row(values, row, pair.low);
    for_lanes(end - start,
              [left, rise = along_row(values, row, pair.high) - left, share = &column_shares_[first + start],
               sum = &out[start]](Index i) { sum[i] += left + (share[i] * rise); });
  }
}

std::vector<Index> Regions::water() const {
  std::vector<Index> pixels(slots());
  for (Index pixel = 0; pixel < domain_->tile.area(); ++pixel)
    pixels[get_slot(pixel)] += domain_->water.values()[pixel];
  sum_over_tiles(pixels);
  return pixels;
}

void Regions::sum_over_tiles(std::vector<Index>& sums) const {
  const mpi::Communicator& world = domain_->world;
  const Index width = slots() == 0 ? 0 : std::ssize(sums) / slots();
  // A region's first rank adds up what the tiles send, and answers each of them.
  std::vector<std::vector<Index>> asked(world.size());
  for (Index slot = 0; slot < slots(); ++slot) {
    std::vector<Index>& message = asked[region_in(slot) % world.size()];
    message.insert(message.end(), {slot, region_in(slot), width});
    message.insert(message.end(), sums.begin() + (slot * width), sums.begin() + ((slot + 1) * width));
  }
  const auto for_each_entry = [](std::vector<std::vector<Index>>& messages, const auto& use) {
    for (std::vector<Index>& message : messages) {
      for (std::size_t at = 0; at < message.size(); at += 3 + message[at + 2])
        use(message[at], message[at + 1], std::span(message).subspan(at + 3, message[at + 2]));
    }
  };
  asked = world.all_to_all(std::move(asked));
  std::map<Index, std::vector<Index>> totals;
  for_each_entry(asked, [&](Index /*slot*/, Index region, std::span<Index> part) {
    std::vector<Index>& total = totals[region];
    total.resize(part.size());
    std::ranges::transform(total, part, total.begin(), std::plus());
  });
  for_each_entry(asked, [&](Index /*slot*/, Index region, std::span<Index> part) {
    std::ranges::copy(totals[region], part.begin());
  });
  asked = world.all_to_all(std::move(asked));
  for_each_entry(asked, [&](Index slot, Index /*region*/, std::span<Index> total) {
    std::ranges::copy(total, sums.begin() + (slot * width));
  });
}

}  // namespace halocline
