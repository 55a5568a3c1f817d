#include "decomposition/grid/slabs.h"

#include <algorithm>
#include <numeric>

namespace halocline {
namespace {

/// Longer slabs fall out of the cache, and shorter ones spend their time on messages and tasks.
constexpr Index kFastestCells = 65536;
/// About the halo of a field, on each side.
constexpr Index kMargin = 4;

Index get_pixels(const Domain& domain) { return std::max<Index>(1, domain.tile.grown(kMargin).area()); }

}  // namespace

Index min_bytes(const Domain& domain, const MemoryNeeds& needs) {
  return needs.bytes + (get_pixels(domain) * (needs.pixel_bytes + needs.cell_bytes));
}

Index slab_length(const Domain& domain, const MemoryNeeds& needs, std::string_view task) {
  const Index pixels = get_pixels(domain);
  const Index least = min_bytes(domain, needs);
  domain.resources.require(domain.world, least, task);
  const Index fitting =
      1 + ((domain.resources.working_bytes() - least) / std::max<Index>(1, pixels * needs.cell_bytes));
  return domain.world.reduced(std::clamp<Index>(kFastestCells / pixels, 1, fitting), mpi::Reduction::min);
}

std::vector<Slab> cut_into_slabs(std::span<const Index> dates, Index length) {
  std::vector<Slab> slabs;
  for (Index first = 0; first < std::ssize(dates); first += length) {
    slabs.push_back(dates.subspan(first, std::min(length, std::ssize(dates) - first)));
  }
  return slabs;
}

std::vector<Index> dates_in(Range range) {
  std::vector<Index> dates(range.size());
  std::ranges::iota(dates, range.first);
  return dates;
}

}  // namespace halocline
