#include "fill/dineof/dineof.h"

#include <gtest/gtest.h>

#include <Eigen/SVD>
#include <array>
#include <cmath>
#include <functional>
#include <memory>
#include <utility>
#include <vector>

#include "fill/dineof/dineof_model.h"
#include "fill/dineof/withheld_points.h"
#include "support/world.h"

namespace halocline::test {
namespace {

using Dense = Eigen::MatrixXd;

constexpr Index kWidth = 24;

float make_cell_noise(Index date, Index y, Index x, Index stream) {
  return static_cast<float>(Random(stream).branch(date).branch(y).uniform(x));
}

/// Three waves and some noise.
float sea(Index date, Index y, Index x) {
  const auto [t, north, east] = std::array{static_cast<float>(date), static_cast<float>(y), static_cast<float>(x)};
  return 15 + (3 * std::sin(0.3F * t) * std::cos(0.2F * east)) + (2 * std::cos(0.5F * t) * std::sin(0.3F * north)) +
         (std::sin((0.9F * t) + 1) * std::sin(0.25F * (east + north))) + (0.2F * make_cell_noise(date, y, x, 1));
}

float cloudy(Index date, Index y, Index x) {
  return make_cell_noise(date, y, x, 2) < 0.35 ? kMissing : sea(date, y, x);
}
bool is_withheld(Index date, Index y, Index x) { return make_cell_noise(date, y, x, 3) < 0.05; }

Observations observed(const mpi::Communicator& ranks, Index rows, Index dates, const ValueRule& rule,
                      const Limits& limits = {}) {
  TimeAxis time = daily(dates);
  for (Index date = 0; date < dates; ++date) time.days[date] += 0.7 * static_cast<double>(floor_div(date, 3));
  return observations_of(
      domain_of(ranks, grid_of(rows, kWidth), time, [](Index, Index) { return true; }, limits), rule);
}

Dense dense_of(Index rows, Index dates, const std::function<double(Index, Index, Index)>& rule) {
  return Dense::NullaryExpr(rows * kWidth, dates,
                            [&](Index pixel, Index date) { return rule(date, pixel / kWidth, pixel % kWidth); });
}

/// Three steps of diffusion, straight from their definition by fluxes.
Dense filter_matrix(const std::vector<double>& t, double alpha) {
  const Index n = std::ssize(t);
  Dense filter = Dense::Identity(n, n);
  for (int step = 0; step < 3; ++step) {
    Dense flux = Dense::Zero(n + 1, n);
    for (Index i = 1; i < n; ++i) flux.row(i) = alpha * (filter.row(i) - filter.row(i - 1)) / (t[i] - t[i - 1]);
    for (Index i = 0; i < n; ++i) {
      const double inner = i == 0 || i == n - 1 ? 0 : (t[i + 1] - t[i - 1]) / 2;
      const double end = i == 0 ? t[1] - t[0] : t[n - 1] - t[n - 2];
      filter.row(i) += (flux.row(i + 1) - flux.row(i)) / (inner > 0 ? inner : end);
    }
  }
  return filter;
}

/// The sum of the leading modes, by a serial SVD.
Dense leading_modes(const Dense& matrix, const Dense& filter, Index modes, Eigen::VectorXd* values = nullptr) {
  const Eigen::JacobiSVD<Dense, Eigen::ComputeThinV> svd(matrix * filter.transpose());
  Dense sum = Dense::Zero(matrix.rows(), matrix.cols());
  for (Index mode = 0; mode < modes; ++mode) {
    const Dense right = svd.matrixV().col(mode);
    const Dense left = matrix * right;
    sum += svd.singularValues()[mode] / left.norm() * left * right.transpose();
  }
  if (values != nullptr) *values = svd.singularValues();
  return sum;
}

double largest_difference(const MatrixLayout& layout, const LowRank& estimate, const Dense& expected) {
  const Box& tile = layout.domain().tile;
  double largest = 0;
  for (Index pixel = 0; pixel < tile.area(); ++pixel) {
    for (Index date = 0; date < expected.cols(); ++date) {
      double difference = expected((tile.get_y(pixel) * kWidth) + tile.get_x(pixel), date);
      for (Index mode = 0; mode < estimate.right.columns(); ++mode)
        difference -= estimate.left(layout.parts[0].rows[pixel], mode) * estimate.right(date, mode);
      largest = std::abs(difference) <= largest ? largest : std::abs(difference);
    }
  }
  return largest;
}

TEST(TruncatedSvd, BothSolversMatchASerialSvdOfEntriesAndEstimate) {
  // The first leaves some ranks without rows, and the last spans several blocks of ScaLAPACK.
  for (const auto& [rows, dates, alpha] : {std::tuple<Index, Index, double>{2, 4, 0}, {48, 11, 0.3}, {5, 35, 0.1}}) {
    const std::array variables = {observed(world(), rows, dates, cloudy)};
    const MatrixLayout layout(variables, false, 0);
    const std::vector<double>& days = layout.domain().time.days;
    const Dense given = dense_of(rows, dates, cloudy).array() - layout.mean;
    const Dense first = leading_modes(given.array().isNaN().select(0, given), filter_matrix(days, alpha), 1);
    Eigen::VectorXd values;
    const Dense second =
        leading_modes(given.array().isNaN().select(first, given), filter_matrix(days, alpha), 3, &values);

    for (const Solver solver : {Solver::subspace, Solver::exact}) {
      RowMatrix matrix = layout.matrix(variables, {});
      TruncatedSvd svd(matrix, solver, TimeFilter(days, alpha, 3));
      LowRank result;
      svd.decompose(1, result);
      matrix.exchange_estimate(result);
      svd.decompose(3, result);
      EXPECT_LT(largest_difference(layout, result, second), solver == Solver::exact ? 1e-5 : 1e-3) << dates;
      for (Index mode = 0; mode < 3; ++mode) EXPECT_NEAR(result.singular_values[mode], values[mode], 1e-6 * values[0]);
      ASSERT_EQ(std::ssize(svd.spectrum()), solver == Solver::exact ? dates : 0);
      for (Index i = 0; i < std::ssize(svd.spectrum()); ++i)
        EXPECT_NEAR(svd.spectrum()[i], values[i], 1e-6 * values[0]);
    }
  }
}

TEST(ModeSearch, TakesTheStepsOfTheDenseIteration) {
  constexpr Index kRows = 5;
  constexpr Index kDates = 12;
  const auto visible = [](Index date, Index y, Index x) {
    return is_withheld(date, y, x) ? kMissing : cloudy(date, y, x);
  };
  const auto hidden = [](Index date, Index y, Index x) {
    return is_withheld(date, y, x) ? cloudy(date, y, x) : kMissing;
  };
  const std::array known = {observed(world(), kRows, kDates, visible)};
  const std::array withheld = {observations_of(known[0].shared_domain(), hidden)};
  const MatrixLayout layout(known, false, 0);
  const std::vector<double>& days = layout.domain().time.days;
  const Dense given = dense_of(kRows, kDates, visible).array() - layout.mean;
  const Dense answers = dense_of(kRows, kDates, hidden).array() - layout.mean;
  const Dense gaps = given.array().isNaN().cast<double>();
  const auto next = [&](const Dense& estimate, Index modes) {
    return leading_modes(given.array().isNaN().select(estimate, given), filter_matrix(days, 0.05), modes);
  };

  std::vector<Stage> expected;
  Dense estimate = next(0 * gaps, 1);
  Dense previous = 0 * gaps;
  for (Index modes = 1; modes <= 3; ++modes) {
    Stage& stage = expected.emplace_back();
    while (stage.changes.empty() || stage.changes.back() >= 0.01) {
      estimate = next(estimate, modes);
      stage.changes.push_back((estimate - previous).cwiseProduct(gaps).norm() / std::sqrt(gaps.sum()) /
                              layout.deviation);
      previous = estimate;
    }
    stage.error = Dense(answers.array().isNaN().select(0, answers - estimate)).norm() / std::sqrt(withheld[0].count());
  }

  for (const auto& [solver, tolerance] : {std::pair{Solver::exact, 1e-5}, {Solver::subspace, 2e-3}}) {
    RowMatrix matrix = layout.matrix(known, withheld);
    const std::vector<Stage> stages =
        ModeSearch(layout, matrix, {.nev = 3, .toliter = 0.01, .solver = solver}, TimeFilter(days, 0.05, 3)).climb();
    ASSERT_EQ(stages.size(), expected.size());
    for (std::size_t i = 0; i < stages.size(); ++i) {
      EXPECT_EQ(stages[i].changes.size(), expected[i].changes.size());
      EXPECT_NEAR(stages[i].changes.front(), expected[i].changes.front(), tolerance);
      EXPECT_NEAR(stages[i].error, expected[i].error, tolerance);
    }
    EXPECT_LT(largest_difference(layout, matrix.estimate(), estimate), 5 * tolerance);
  }
}

TEST(RowMatrix, GivesTheSameProductsWithoutRoomForItsResiduals) {
  const std::array variables = {observed(world(), 48, 9, cloudy)};
  const MatrixLayout layout(variables, false, 0);
  std::vector<std::vector<double>> values;
  for (const Index bytes : {Index{1} << 30, Index{0}}) {
    RowMatrix matrix = layout.matrix(variables, {});
    matrix.limit_memory(bytes);
    TruncatedSvd svd(matrix, Solver::subspace, {});
    LowRank result;
    for (int step = 0; step < 3; ++step) {
      svd.decompose(2, result);
      values.emplace_back(result.singular_values).push_back(matrix.exchange_estimate(result).known);
    }
  }
  for (int step = 0; step < 3; ++step) EXPECT_EQ(values[step], values[step + 3]);
}

TEST(WithheldPoints, AreTheSameCellsOnAnyTiling) {
  const auto digest = [](const mpi::Communicator& ranks) {
    const std::array variables = {observed(ranks, 30, 8, cloudy)};
    const std::vector<WithheldPoint> points = draw_points(variables, 211, Random(4));
    const Withheld parts = withhold(variables, points);
    EXPECT_EQ(parts.hidden[0].count(), 211);
    EXPECT_EQ(parts.visible[0].count(), variables[0].count() - 211);
    Index sum = 0;
    for (const WithheldPoint& point : points) sum += variables[0].domain().cell_key(point.date, point.cell.pixel);
    return ranks.sum(sum);
  };
  EXPECT_EQ(digest(world()), digest(mpi::Communicator()));
}

std::unique_ptr<const GapFiller> filler_with(std::initializer_list<const char*> assignments) {
  Settings settings(dineof_settings());
  for (const char* assignment : assignments) settings.assign(assignment);
  return dineof(settings);
}

/// Over the whole grid.
std::vector<double> swept(const FillModel& model, const Observations& observations) {
  const Domain& domain = observations.domain();
  std::vector<double> values(observations.dates() * domain.tiling.grid.area());
  model.predict_slabs(observations, Targets::gaps({0, observations.dates()}),
                      [&](Slab dates, const Field<float>& estimates) {
                        for (Index layer = 0; layer < std::ssize(dates); ++layer) {
                          for (Index pixel = 0; pixel < domain.tile.area(); ++pixel)
                            values[domain.cell_key(dates[layer], pixel)] = estimates.layer(layer)[pixel];
                        }
                      });
  domain.world.reduce(values, mpi::Reduction::sum);
  return values;
}

double error_where(const std::vector<double>& values, Index rows,
                   const std::function<bool(Index, Index, Index)>& counted) {
  double squares = 0;
  double count = 0;
  for (Index cell = 0; cell < std::ssize(values); ++cell) {
    const auto [date, y, x] = std::array{cell / (rows * kWidth), cell / kWidth % rows, cell % kWidth};
    if (!counted(date, y, x)) continue;
    squares += std::pow(values[cell] - sea(date, y, x), 2);
    ++count;
  }
  return std::sqrt(squares / count);
}

TEST(Dineof, FindsTheWavesAndFillsUnseenDatesAndPixelsAlikeOnAnyRanks) {
  const auto rule = [](Index date, Index y, Index x) {
    return date == 7 || (y == 9 && x == 9) ? kMissing : cloudy(date, y, x);
  };
  const auto fill = [&](const mpi::Communicator& ranks) {
    const Observations observations = observed(ranks, 20, 30, rule);
    return swept(*filler_with({"nev=5"})->fit(observations, Random(1)), observations);
  };
  const std::vector<double> values = fill(world());
  const std::vector<double> serial = fill(mpi::Communicator());
  for (std::size_t cell = 0; cell < values.size(); ++cell) ASSERT_NEAR(values[cell], serial[cell], 1e-5);
  // The sea's deviation is 1.9, and its noise 0.06. A line between dates 6 and 8 misses the waves by 0.3.
  EXPECT_LT(
      error_where(values, 20, [](Index date, Index y, Index x) { return date != 7 && std::isnan(cloudy(date, y, x)); }),
      0.1);
  EXPECT_LT(error_where(values, 20, [](Index date, Index, Index) { return date == 7; }), 0.35);
  EXPECT_LT(error_where(values, 20, [](Index, Index y, Index x) { return y == 9 && x == 9; }), 0.2);
}

TEST(Dineof, ASweepRestsOnlyOnTheObservationsThatItIsGiven) {
  const auto filler = filler_with({"neini=3", "nev=3", "alpha=0.01"});
  const Observations fitted = observed(world(), 12, 14, cloudy);
  const auto model = filler->fit(fitted, Random(1));
  Archive archive;
  model->save(archive);
  const auto loaded = filler->load(archive);
  const Observations changed = observations_of(fitted.shared_domain(), [](Index date, Index y, Index x) {
    return date == 3 && y == 2 ? kMissing : cloudy(date, y, x);
  });
  for (const Observations& given : {fitted, changed, observed(world(), 12, 3, cloudy)})
    EXPECT_EQ(swept(*model, given), swept(*loaded, given));
  EXPECT_NE(swept(*model, fitted), swept(*model, changed));
}

TEST(Dineof, ACovariateInOtherUnitsFillsADateThatTheTargetMissed) {
  const Observations target = observed(
      world(), 12, 20, [](Index date, Index y, Index x) { return date % 4 == 2 ? kMissing : cloudy(date, y, x); });
  const Observations joint = target.with(
      {},
      {observations_of(target.shared_domain(), [](Index date, Index y, Index x) { return 1e-3F * sea(date, y, x); })});
  const auto error = [](const Observations& observations) {
    const auto model = filler_with({"neini=3", "nev=3", "alpha=0"})->fit(observations, Random(1));
    return error_where(swept(*model, observations), 12, [](Index date, Index, Index) { return date % 4 == 2; });
  };
  EXPECT_LT(error(joint), error(target) / 2);
}

TEST(Dineof, AConstantSeaStaysConstant) {
  const Observations observations =
      observed(world(), 9, 6, [](Index date, Index y, Index x) { return 4 + (0 * cloudy(date, y, x)); });
  for (const char* solver : {"solver=subspace", "solver=exact"}) {
    for (const double value : swept(*filler_with({solver})->fit(observations, Random(1)), observations))
      ASSERT_EQ(value, 4);
  }
}

}  // namespace
}  // namespace halocline::test
