#include "fill/cloudboost/space_time_smoother.h"

#include <gtest/gtest.h>

#include <Eigen/Cholesky>
#include <cmath>
#include <functional>
#include <vector>

#include "core/random.h"
#include "fill/cloudboost/chebyshev.h"
#include "support/world.h"

namespace halocline::test {
namespace {

using Eigen::MatrixXd;

bool round_an_island(Index y, Index x) { return y < 8 || y >= 16 || x < 8 || x >= 16; }

float make_speckled_value(Index date, Index y, Index x) {
  const Random random = Random(date).branch(y).branch(x);
  return date != 2 && random.uniform(0) < 0.1 ? static_cast<float>(random.uniform(1)) : kMissing;
}

/// Every rank's part of some layers, one after another.
Eigen::VectorXd gather_whole_field(const CoarseGrid& coarse_grid, const Field<float>& field, const Box& grid) {
  std::vector<double> values(field.layers() * grid.area());
  const Box& tile = coarse_grid.tile();
  for (Index layer = 0; layer < field.layers(); ++layer) {
    for (Index i = 0; i < tile.area(); ++i)
      values[(layer * grid.area()) + grid.pixel_at(tile.get_y(i), tile.get_x(i))] =
          field(layer, tile.get_y(i), tile.get_x(i));
  }
  world().reduce(values, mpi::Reduction::sum);
  return Eigen::Map<Eigen::VectorXd>(values.data(), std::ssize(values));
}

void tie(MatrixXd& cost, Index one, Index other, Index size, const MatrixXd& strength) {
  cost.block(one, one, size, size) += strength;
  cost.block(other, other, size, size) += strength;
  cost.block(one, other, size, size) -= strength;
  cost.block(other, one, size, size) -= strength;
}

TEST(Relaxation, ReachesTheLeastCostThatADenseSolveFinds) {
  const TimeAxis time{.days = {0, 1, 2, 2.5, 3.5, 7}};
  const Observations seen =
      observations_of(domain_of(world(), grid_of(24, 39), time, round_an_island), make_speckled_value);
  const GmrfPrior prior{{0.001F, 0.1F, 20}, {0.01F, 1, 30}, PenaltyWeights{0.02F, 2, 10}};
  const CoarseGrid coarse_grid(seen.domain(), 8);
  BlockDataTerm data_term;
  data_term.collect(coarse_grid, seen, {0, time.size()}, compute_support(seen, {0, time.size()}));
  Field<float> solution(coarse_grid.box(), 2 * time.size());
  Field<float> spare;
  solve_chebyshev(coarse_grid, prior, data_term, {.iteration_count = 300, .condition_number = 2000}, solution, spare);

  const Box grid{0, 3, 0, 5};
  const Index blocks = grid.area();
  const Index cells = blocks * time.size();
  const Eigen::VectorXd ties = gather_whole_field(coarse_grid, data_term.ties, grid);
  EXPECT_EQ(ties[grid.pixel_at(1, 0)], 0) << "water is not tied to the island";
  MatrixXd negative_laplacian = MatrixXd::Zero(blocks, blocks);
  for (Index i = 0; i < 2 * blocks; ++i) {
    if (ties[i] > 0)
      tie(negative_laplacian, i % blocks, (i % blocks) + (i < blocks ? 1 : grid.width()), 1,
          MatrixXd::Constant(1, 1, ties[i]));
  }
  const auto cost_of = [&](const PenaltyWeights& transient_penalty) -> MatrixXd {
    return (64 * transient_penalty.value * MatrixXd::Identity(blocks, blocks)) +
           (transient_penalty.gradient * negative_laplacian) +
           (transient_penalty.laplacian / 64 * negative_laplacian * negative_laplacian);
  };
  MatrixXd cost = MatrixXd(gather_whole_field(coarse_grid, data_term.weights, grid).asDiagonal()).replicate(2, 2);
  for (Index date = 0; date < time.size(); ++date) {
    cost.block(date * blocks, date * blocks, blocks, blocks) += cost_of(prior.persistent);
    cost.block(cells + (date * blocks), cells + (date * blocks), blocks, blocks) +=
        cost_of(prior.transient.value_or(PenaltyWeights{}));
    if (date > 0)
      tie(cost, (date - 1) * blocks, date * blocks, blocks,
          cost_of(prior.change) / (time.days[date] - time.days[date - 1]));
  }
  const Eigen::VectorXd best =
      cost.ldlt().solve(gather_whole_field(coarse_grid, data_term.totals, grid).replicate(2, 1));
  EXPECT_GT(best.maxCoeff(), 0.3);
  EXPECT_LT((gather_whole_field(coarse_grid, solution, grid) - best).cwiseAbs().maxCoeff(), 1e-3);
}

/// Calls `check` with each water pixel and its smooth sea on one date.
void for_each_estimate(Observations seen, Index date, const std::function<void(Index y, Index x, float value)>& check) {
  const Domain& domain = seen.domain();
  BlockImages images(domain.tile, SpaceTimeSmoother::kStep);
  images.resize(SpaceTimeSmoother::kLayers);
  SpaceTimeSmoother::extract_from(seen).lay_out(date, images, 0);
  for (Index pixel = 0; pixel < domain.tile.area(); ++pixel) {
    float scratch = 0;
    const Index y = domain.tile.get_y(pixel);
    const Index x = domain.tile.get_x(pixel);
    if (domain.water.values()[pixel] != 0) check(y, x, *images.row(0, y, x, 1, &scratch));
  }
}

TEST(SpaceTimeSmoother, DoNotLeakAcrossAPeninsula) {
  const auto domain =
      domain_of(world(), grid_of(64, 64), daily(3), [](Index y, Index x) { return y > 55 || x < 24 || x > 39; });
  // The east is warm on one date, when the west's shore is hidden.
  const Observations seen = observations_of(domain, [](Index date, Index /*y*/, Index x) {
    if (date == 1 && x > 11 && x < 24) return kMissing;
    return date == 1 && x > 39 ? 1.0F : 0.0F;
  });
  for_each_estimate(seen, 1, [](Index y, Index x, float value) {
    if (y >= 24) return;
    EXPECT_NEAR(value, x > 39 ? 1 : 0, 0.06) << y << ", " << x;
  });
}

TEST(SpaceTimeSmoother, CarryAPatternThroughBlankDatesWhereWindowsMeet) {
  const auto pattern = [](Index x) { return std::sin(static_cast<float>(x) / 8); };
  const Observations seen = observations_of(
      domain_of(world(), grid_of(16, 48), daily(200), [](Index, Index) { return true; }),
      [&](Index date, Index /*y*/, Index x) { return std::abs(date - 100) < 3 ? kMissing : pattern(x); });
  for (const Index date : {99, 100})
    for_each_estimate(seen, date, [&](Index /*y*/, Index x, float value) { EXPECT_NEAR(value, pattern(x), 0.25); });
}

}  // namespace
}  // namespace halocline::test
