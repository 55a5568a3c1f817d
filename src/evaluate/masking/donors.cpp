#include "evaluate/masking/donors.h"

#include <algorithm>
#include <cmath>
#include <span>

#include "core/parallel.h"

namespace halocline {
namespace {

/// Larger than most clouds, in pixels.
constexpr Index kRegionSide = 400;

}  // namespace

Donors::Donors(std::span<const Index> counts, Index water_pixels) {
  double total = 0;
  for (const Index count : counts) {
    const double cover = static_cast<double>(count) / static_cast<double>(std::max<Index>(1, water_pixels));
    covers_.push_back(cover);
    cumulative_.push_back(total += std::pow(std::min({cover, 1 - cover, 0.15}), 2));
  }
}

std::optional<Index> Donors::draw(Index date, Random random) const {
  for (Index attempt = 0; attempt < 16 && cumulative_.back() > 0; ++attempt) {
    const Index donor =
        std::ranges::upper_bound(cumulative_, random.uniform(attempt) * cumulative_.back()) - cumulative_.begin();
    if (donor != date) return donor;
  }
  return std::nullopt;
}

RegionalDonors::RegionalDonors(const Observations& observations) : regions(observations.domain(), kRegionSide) {
  if (regions.count() == 1) return;
  const Index dates = observations.dates();
  std::vector<Index> counts(regions.slots() * dates);
  parallel_for(dates, [&](Index date) {
    std::vector<Index> own(regions.slots());
    for (const Observation& observation : observations.scene(date)) ++own[regions.get_slot(observation.pixel)];
    for (Index slot = 0; slot < regions.slots(); ++slot) counts[(slot * dates) + date] = own[slot];
  });
  regions.sum_over_tiles(counts);
  for (const Index water : regions.water())
    donors.emplace_back(std::span(counts).subspan(donors.size() * dates, dates), water);
}

std::vector<Index> RegionalDonors::draw(Index date, Index usual, Random random) const {
  std::vector<Index> drawn(regions.slots(), usual);
  for (Index slot = 0; slot < std::ssize(donors); ++slot)
    drawn[slot] = donors[slot].draw(date, random.branch(regions.region_in(slot))).value_or(usual);
  return drawn;
}

}  // namespace halocline
