#include "evaluate/masking/masking.h"

#include <gtest/gtest.h>

#include "core/noise.h"
#include "support/world.h"

namespace halocline::test {
namespace {

Observations make_masked_value(const mpi::Communicator& ranks, Index dates, float cloud_edge) {
  return observations_of(domain_of(ranks, grid_of(40, 50), daily(dates), [](Index, Index x) { return x > 3; }),
                         [=](Index date, Index y, Index x) {
                           float cloud = 0;
                           Noise{.random = Random(4), .length = 16}.add_to(std::span(&cloud, 1), date, y, x);
                           return cloud > cloud_edge ? kMissing : static_cast<float>(date + y + x);
                         });
}

TEST(MaskingOptions, PartsTheObservationsInAboutTheShareAskedFor) {
  // Cloudy, nearly blank, and clear.
  for (const float cloud_edge : {0.0F, -0.6F, 9.0F}) {
    const Observations all = make_masked_value(world(), 60, cloud_edge);
    const Split split = hide_under_clouds(all, {.share = 0.2}, Random(1));
    const Split alone = hide_under_clouds(make_masked_value({}, 60, cloud_edge), {.share = 0.2}, Random(1));
    EXPECT_NEAR(static_cast<double>(split.hidden.count()) / static_cast<double>(all.count()), 0.2, 0.08) << cloud_edge;
    for (Index date = 0; date < all.dates(); ++date) {
      EXPECT_EQ(split.hidden.count(date), alone.hidden.count(date));
      Scene joined;
      std::ranges::merge(split.visible.scene(date), split.hidden.scene(date), std::back_inserter(joined), {},
                         &Observation::pixel, &Observation::pixel);
      EXPECT_TRUE(std::ranges::equal(joined, all.scene(date), [](Observation a, Observation b) {
        return a.pixel == b.pixel && a.value == b.value;
      }));
    }
  }
}

}  // namespace
}  // namespace halocline::test
