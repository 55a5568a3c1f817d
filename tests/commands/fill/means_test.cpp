#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <format>
#include <numbers>
#include <numeric>
#include <string>
#include <vector>

#include "core/random.h"
#include "support/command.h"
#include "support/netcdf.h"
#include "support/sea.h"
#include "support/text_files.h"

namespace halocline::test {
namespace {

using testing::HasSubstr;

const TestCube noisy_cube{.dates = 40, .rows = 24, .columns = 30, .step = 0.01, .name = "chlor_a"};

/// With log-normal noise that no method can predict, so that the median is 0.84 of the mean.
double make_truth(double day, double y, double x) {
  const Random random = Random(5).branch(std::lround((day * 1e6) + (y * 1e4) + (x * 100)));
  const double normal =
      std::sqrt(-2 * std::log(1 - random.uniform(0))) * std::cos(2 * std::numbers::pi * random.uniform(1));
  return std::exp(((sea_temperature(day, 10 * y, 10 * x) - 16) / 3) + (0.6 * normal));
}

double make_cloudy(double day, double y, double x) {
  return is_cloudy(day, 10 * y, 10 * x) ? NAN : make_truth(day, y, x);
}

double compute_mean(const std::vector<double>& values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

class Means : public CommandTest {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    noisy_cube.write("in.nc", make_cloudy);
    halocline("fill in.nc --set trees=8 --set rounds=4 -o filled.nc");
  }

  static double summarize_year(const std::string& arguments, const std::string& column = "chlor_a") {
    halocline("summarize --by year -o year.csv " + arguments);
    return std::stod(read_csv("year.csv").front().at(column));
  }
};

TEST_F(Means, AverageToTheTruthAndEqualTheObservations) {
  const double expected = compute_mean(noisy_cube.values(make_truth));
  EXPECT_LT(compute_mean(read_values("filled.nc", "chlor_a")), 0.94 * expected);
  halocline("fill in.nc --method idw --level 50 -o idw.nc");
  const std::vector<double> given = noisy_cube.values(make_cloudy);
  for (const char* file : {"filled.nc", "idw.nc"}) {
    const std::vector<double> means = read_values(file, "chlor_a_mean");
    EXPECT_NEAR(compute_mean(means) / expected, 1, 0.05) << file;
    for (std::size_t cell = 0; cell < given.size(); ++cell)
      ASSERT_TRUE(std::isnan(given[cell]) || means[cell] == given[cell]);
  }
}

TEST_F(Means, AreWhatEveryAverageUses) {
  const double expected = compute_mean(read_values("filled.nc", "chlor_a_mean"));
  halocline("stack filled.nc -o stacked.nc", 2);
  for (const char* name : {"chlor_a", "chlor_a_lower", "chlor_a_upper", "chlor_a_mean", "chlor_a_flag"})
    EXPECT_TRUE(identical(read_values("stacked.nc", name), read_values("filled.nc", name))) << name;
  // 40 dates are five whole periods, and 24 x 30 pixels whole blocks of 2 x 2.
  halocline("stack filled.nc --composite 8day -o weeks.nc", 3);
  halocline("summarize filled.nc --by 8day -o maps.nc");
  const std::vector<double> given = noisy_cube.values(make_cloudy);
  const double filled_share =
      static_cast<double>(std::ranges::count_if(given, [](double v) { return std::isnan(v); })) /
      static_cast<double>(given.size());
  for (const char* arguments :
       {"filled.nc", "filled.nc --below 1", "stacked.nc", "weeks.nc", "maps.nc", "filled.nc --composite 8day"}) {
    EXPECT_NEAR(summarize_year(arguments) / expected, 1, 1e-3) << arguments;
    EXPECT_NEAR(summarize_year(arguments, "chlor_a_filled_share"), filled_share, 1e-3) << arguments;
  }
}

TEST_F(Means, AThresholdIsComparedWithTheMedians) {
  const std::vector<double> medians = read_values("filled.nc", "chlor_a");
  const auto below_count = static_cast<double>(std::ranges::count_if(medians, [](double value) { return value < 1; }));
  EXPECT_NEAR(summarize_year("filled.nc --below 1", "chlor_a_below_share"),
              below_count / static_cast<double>(medians.size()), 1e-3);
}

TEST_F(Means, TheReportIsAWebPage) { expect_refusal("report filled.nc -o map.png", {".html"}); }

using RealMeans = CommandTest;

TEST_F(RealMeans, BloomsAreCoveredAndTheMeanIsKept) {
  SKIP_WITHOUT_SHARED_DATA();
  const std::filesystem::path directory = shared_data("cases/bc_chl_2021");
  halocline(std::format("fill {0} --mask {0}#mask -o out.nc", quote(directory / "gappy.nc")));
  const std::vector<double> hidden = read_values(directory / "hidden.nc", "chlor_a");
  const std::vector<double> estimates = read_values("out.nc", "chlor_a");
  const std::vector<double> means = read_values("out.nc", "chlor_a_mean");
  std::vector<std::size_t> cells;
  double mean_total = 0;
  double hidden_total = 0;
  for (std::size_t cell = 0; cell < hidden.size(); ++cell) {
    if (std::isnan(hidden[cell])) continue;
    cells.push_back(cell);
    mean_total += means[cell];
    hidden_total += hidden[cell];
  }
  EXPECT_NEAR(mean_total / hidden_total, 1, 0.08);
  std::ranges::sort(cells, {}, [&](std::size_t cell) { return -estimates[cell]; });
  std::vector<double> blooms(hidden.size(), NAN);
  for (std::size_t i = 0; i < cells.size() / 20; ++i) blooms[cells[i]] = hidden[cells[i]];
  EXPECT_GT(coverage("out.nc", blooms, "chlor_a"), 0.85);
}

TEST_F(RealMeans, ChlorophyllThatIsDescribedAsNotLogTransformedStaysPositive) {
  SKIP_WITHOUT_SHARED_DATA();
  EXPECT_THAT(halocline("fill --method idw -o out.nc " + quote(shared_data("grids/occci/occci_v6_monthly_oahu.nc"))),
              HasSubstr("transform log10"));
  for (const double lower : read_values("out.nc", "chlor_a_lower")) ASSERT_FALSE(lower <= 0);
}

}  // namespace
}  // namespace halocline::test
