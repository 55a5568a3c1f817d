#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/text.h"
#include "jobs/cube/methods.h"
#include "support/networks.h"
#include "support/world.h"

namespace halocline::test {
namespace {

constexpr Index kDateCount = 6;
constexpr Index kGridRows = 38;
constexpr Index kColumns = 45;

Observations make_cloudy_sea(const mpi::Communicator& ranks, bool periodic) {
  const auto domain = domain_of(ranks, grid_of(kGridRows, kColumns, periodic), daily(kDateCount),
                                [](Index y, Index x) { return y > 2 && (y < 30 || x > 12); });
  return observations_of(domain, [](Index date, Index y, Index x) {
    if (Random(date).uniform((y / 5 * 100) + (x / 6)) < 0.4) return kMissing;
    return static_cast<float>(std::sin(0.4 * static_cast<double>(x + date)) * std::cos(0.3 * static_cast<double>(y)));
  });
}

std::unique_ptr<const GapFiller> filler_of(const std::string& method, const std::string& settings) {
  const jobs::Method& found = jobs::find_method(method);
  return found.make(jobs::resolve_settings(found, "", split("epochs=2 rounds=2 hidden_share=0.3 " + settings, " ")));
}

/// For the whole cube, with zero outside the gaps.
std::vector<double> gap_estimates(const FillModel& model, const Observations& observations) {
  const Domain& domain = observations.domain();
  const Targets gaps = Targets::gaps({0, kDateCount});
  std::vector<double> cube(kDateCount * kGridRows * kColumns);
  Field<std::uint8_t> expected_value;
  model.predict_slabs(observations, gaps, [&](Slab slab, const Field<float>& estimates) {
    gaps.mark(slab, observations, expected_value);
    for (Index layer = 0; layer < std::ssize(slab); ++layer) {
      for (Index pixel = 0; pixel < domain.tile.area(); ++pixel) {
        if (expected_value.layer(layer)[pixel] != 0)
          cube[domain.cell_key(slab[layer], pixel)] = estimates.layer(layer)[pixel];
      }
    }
  });
  domain.world.reduce(cube, mpi::Reduction::sum);
  return cube;
}

double compute_max_difference(const std::vector<double>& a, const std::vector<double>& b) {
  double largest = 0;
  for (std::size_t i = 0; i < a.size(); ++i)
    largest = std::isnan(a[i] - b[i]) ? 1e9 : std::max(largest, std::abs(a[i] - b[i]));
  return largest;
}

TEST(NeuralFill, TrainsAndFillsAlikeOnAnyNumberOfRanks) {
  SKIP_WITHOUT_NETWORKS();
  const auto expect_alike = [](const std::string& method, const std::string& settings) {
    const auto filled = [&](const mpi::Communicator& ranks) {
      const Observations observations = make_cloudy_sea(ranks, true);
      return gap_estimates(*filler_of(method, settings)->fit(observations, Random(1)), observations);
    };
    EXPECT_EQ(compute_max_difference(filled(world()), filled({})), 0) << method << " " << settings;
  };
  expect_alike("dincae", "filters=2 patch=16 examples=40 stages=2 window=24");
  expect_alike("dincae", "preset=study filters=2 patch=16 examples=40 levels=2");
  expect_alike("lstm", "hidden=3 dense=4 steps=3");
}

TEST(NeuralFill, WindowsAndTilesLeaveNoSeam) {
  SKIP_WITHOUT_NETWORKS();
  const std::string network = "filters=4 levels=2 patch=16 examples=60 stages=2 learning_rate=0.03 ";
  for (const bool periodic : {false, true}) {
    const Observations whole = make_cloudy_sea({}, periodic);
    const std::unique_ptr<const FillModel> model = filler_of("dincae", network)->fit(whole, Random(1));
    Archive saved;
    model->save(saved);
    const std::vector<double> expected = gap_estimates(*model, whole);
    const auto difference_with = [&](const std::string& setting) {
      const std::unique_ptr<const FillModel> loaded = filler_of("dincae", network + setting)->load(saved);
      return compute_max_difference(gap_estimates(*loaded, make_cloudy_sea(world(), periodic)), expected);
    };
    EXPECT_LT(difference_with("window=16"), 1e-5);
    // The network changes the first guess by enough for a seam to show.
    EXPECT_GT(difference_with("trust=0"), 0.02);
  }
}

}  // namespace
}  // namespace halocline::test
