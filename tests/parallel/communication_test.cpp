#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <memory>
#include <utility>
#include <vector>

#include "core/error.h"
#include "core/random.h"
#include "decomposition/grid/halo.h"
#include "decomposition/grid/slabs.h"
#include "mpi/exact_sum.h"
#include "support/world.h"

namespace halocline::test {
namespace {

TEST(Communicator, AllToAllDeliversListsOfAnyLength) {
  std::vector<std::vector<int>> outgoing(world().size());
  for (int peer = 0; peer < world().size(); ++peer)
    outgoing[peer].assign(peer + world().rank(), (100 * world().rank()) + peer);
  const auto incoming = world().all_to_all(outgoing);
  for (int peer = 0; peer < world().size(); ++peer)
    EXPECT_EQ(incoming[peer], std::vector(peer + world().rank(), (100 * peer) + world().rank()));
}

TEST(Communicator, OneRanksFailureReachesAll) {
  const auto last_rank_fails = [] {
    world().run_and_propagate_errors([] {
      if (world().rank() == world().size() - 1) fail("the cause");
    });
  };
  EXPECT_THAT(last_rank_fails, testing::ThrowsMessage<Error>(testing::StrEq("the cause")));
}

TEST(ExactSum, LosesNothingToCancellation) {
  mpi::ExactSum sum;
  for (Index i = world().rank(); i < 3000; i += world().size()) {
    const Random random(i % 1000);
    const auto large = static_cast<float>(std::ldexp(random.uniform(0), static_cast<int>(random.below(270, 1)) - 145));
    sum.add(std::array{large, -large, -0.125F}.at(i / 1000));
  }
  EXPECT_EQ(sum.total(world()), -125);
}

TEST(Halo, HoldsTheOwnersValuesAtAnyWidth) {
  for (Index trial = 0; trial < 40; ++trial) {
    const Random random(trial);
    const Index columns = 3 + random.below(50, 0);
    const bool periodic = trial % 2 == 0;
    const auto domain = domain_of(world(), grid_of(1 + random.below(50, 1), columns, periodic), daily(1),
                                  [&](Index y, Index x) { return y + x >= random.below(20, 2); });
    const auto label = [](Index layer, Index y, Index x) {
      return static_cast<float>((layer * 10000) + (y * 100) + x);
    };
    const HaloPlan plan(domain->tiling, world().rank(), random.below(70, 3));
    const Box box = plan.box();
    Field<float> field(box, 2, -1);
    Field<float> expected = field;
    for (Index cell = 0; cell < 2 * box.area(); ++cell) {
      const Index y = box.get_y(cell % box.area());
      const Index x = box.get_x(cell % box.area());
      const Index home = periodic ? x - (columns * floor_div(x, columns)) : x;
      if (domain->tile.contains(y, x)) field.values()[cell] = label(cell / box.area(), y, x);
      if (std::ranges::any_of(domain->tiling.tiles, [&](const Box& tile) { return tile.contains(y, home); })) {
        expected.values()[cell] = label(cell / box.area(), y, home);
      }
    }
    plan.exchange(world(), field);
    EXPECT_TRUE(std::ranges::equal(field.values(), expected.values())) << "trial " << trial;
  }
}

TEST(Slabs, ShrinkToFitTheMemoryAndAgreeOnAllRanks) {
  const auto domain =
      domain_of(world(), grid_of(30, 20), daily(1), [](Index, Index) { return true; }, {.memory = Index{120} << 20});
  const MemoryNeeds needs{.bytes = 1000, .pixel_bytes = 100, .cell_bytes = 5000};
  const Index length = slab_length(*domain, needs, "the test");
  EXPECT_EQ(world().max(length), length);
  EXPECT_LT(length, slab_length(*domain, {}, "the test"));
  EXPECT_LE(length * domain->tile.area() * needs.cell_bytes, domain->resources.working_bytes());
  EXPECT_THAT([&] { slab_length(*domain, {.bytes = Index{300} << 20}, "the test"); },
              testing::ThrowsMessage<Error>(testing::HasSubstr("the test needs 481M")));
}

TEST(Storage, GivesBackWhatItSpilled) {
  const auto storage = std::make_shared<Storage>(1000, std::filesystem::temp_directory_path());
  std::vector<SpillableArray<Index>> kept;
  kept.reserve(30);
  for (Index i = 0; i < 30; ++i) kept.emplace_back(storage, std::vector<Index>(i, i));
  EXPECT_GE(storage->spilled_bytes(), (435 * 8) - 1000);
  for (Index i = 0; i < 30; ++i)
    EXPECT_TRUE(std::ranges::equal(std::exchange(kept[i], {}).load(), std::vector<Index>(i, i)));
}

}  // namespace
}  // namespace halocline::test
