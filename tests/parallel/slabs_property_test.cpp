#include <gtest/gtest.h>

#include <algorithm>
#include <ranges>
#include <vector>

#include "core/random.h"
#include "decomposition/grid/slabs.h"
#include "support/world.h"

namespace halocline::test {
namespace {

TEST(Slabs, HoldEveryDateOnceAndFitTheMemoryOfEveryRank) {
  for (Index trial = 0; trial < 40; ++trial) {
    const Random random(trial);
    const auto domain = domain_of(world(), grid_of(1 + random.below(60, 0), 1 + random.below(60, 1)), daily(1),
                                  [&](Index y, Index x) { return y + x == 0 || x < random.below(60, 2); },
                                  {.memory = (130 + random.below(100, 3)) << 20});
    const MemoryNeeds needs{random.below(1 << 20, 4), random.below(1000, 5), random.below(5000, 6)};
    const Index length = slab_length(*domain, needs, "the test");
    EXPECT_EQ(world().max(length), length);
    EXPECT_LE(needs.bytes + (domain->tile.area() * (needs.pixel_bytes + (length * needs.cell_bytes))),
              domain->resources.working_bytes());

    std::vector<Index> dates = dates_in({0, random.below(3000, 7)});
    std::erase_if(dates, [&](Index date) { return random.branch(8).below(3, date) == 0; });
    const std::vector<Slab> slabs = cut_into_slabs(dates, length);
    EXPECT_TRUE(std::ranges::equal(slabs | std::views::join, dates)) << "trial " << trial;
    for (const Slab slab : slabs) EXPECT_TRUE(!slab.empty() && std::ssize(slab) <= length) << "trial " << trial;
  }
}

}  // namespace
}  // namespace halocline::test
