#include "evaluate/scoring/metrics.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <vector>

namespace halocline {
namespace {

ErrorSums sums_of(const std::vector<float>& truths, const std::vector<float>& estimates, float centre) {
  ErrorSums total;
  for (std::size_t i = 0; i < truths.size(); ++i) {
    ErrorSums cell;
    std::ranges::copy(
        ErrorSums::get_terms(truths[i], {estimates[i], estimates[i] - 0.5F, estimates[i] + 0.75F}, centre),
        cell.sums.begin());
    total += cell;
  }
  return total;
}

// The expected values are those of scikit-learn's root_mean_squared_error, mean_absolute_error and r2_score.
TEST(Metrics, AgreeWithScikitLearn) {
  const std::vector<float> truths = {291.25, 288.5, 290.0, 293.75, 289.125, 292.5, 287.75};
  std::vector<float> estimates = {290.5, 289.25, 290.0, 292.0, 289.5, 293.125, 288.75};
  const Metrics metrics = Metrics::of(sums_of(truths, estimates, 289));
  EXPECT_NEAR(metrics.rmse, 0.9038607667745545, 1e-9);
  EXPECT_NEAR(metrics.mae, 0.75, 1e-9);
  EXPECT_NEAR(metrics.bias, 0.25 / 7, 1e-9);
  EXPECT_NEAR(metrics.r2, 0.8012412723041118, 1e-9);
  EXPECT_DOUBLE_EQ(metrics.coverage, 3.0 / 7);
  EXPECT_DOUBLE_EQ(metrics.width, 1.25);
  std::ranges::reverse(estimates);
  EXPECT_NEAR(Metrics::of(sums_of(truths, estimates, 289)).r2, -0.7323506594259115, 1e-9);
}

TEST(Metrics, FollowScikitLearnWhereR2HasNoMeaning) {
  EXPECT_EQ(Metrics::of(sums_of({2.1F, 2.1F}, {2.1F, 2.1F}, 0)).r2, 1);
  EXPECT_EQ(Metrics::of(sums_of({2.1F, 2.1F}, {2.1F, 3}, 0)).r2, 0);
  EXPECT_TRUE(std::isnan(Metrics::of(sums_of({2}, {3}, 0)).r2));
  EXPECT_TRUE(std::isnan(Metrics::of({}).rmse));
}

TEST(Metrics, ConfidenceIntervalsHoldTheTrueBiasThoughEachDatesCellsErrAlike) {
  int held = 0;
  constexpr int kRecords = 100;
  for (int record = 0; record < kRecords; ++record) {
    std::vector<ErrorSums> by_date(45);
    for (Index date = 5; date < 45; ++date) {
      const auto error = static_cast<float>(Random(record).uniform(date) - 0.5);
      by_date[date] = sums_of(std::vector(20, 0.0F), std::vector(20, error), 0);
    }
    const Score score = Score::of(by_date, Random(1));
    ASSERT_EQ(score.dates, 40);
    held += score.low.bias < 0 && score.high.bias > 0 ? 1 : 0;
    // The standard error of a mean of 40 even draws is 0.0456.
    EXPECT_NEAR(score.high.bias - score.low.bias, 2 * 1.96 * 0.0456, 0.05);
  }
  EXPECT_GE(held, 88);
}

TEST(Metrics, OneDateGivesNoConfidenceInterval) {
  EXPECT_TRUE(std::isnan(Score::of(std::vector{sums_of({1, 2}, {2, 2}, 0), ErrorSums()}, Random(1)).low.rmse));
}

}  // namespace
}  // namespace halocline
