#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <string>
#include <vector>

#include "support/command.h"
#include "support/cube_file.h"
#include "support/netcdf.h"
#include "support/text_files.h"

namespace halocline::test {
namespace {

using testing::HasSubstr;
using testing::Not;
using Validate = CommandTest;
using Tune = CommandTest;

constexpr const char* kSea = "synth --shape 60,40,50 --missing 0.6 -o in.nc";

std::vector<CsvRow> without_times(const std::string& file) {
  std::vector<CsvRow> rows = read_csv(file);
  for (CsvRow& row : rows) EXPECT_EQ(row.erase("seconds"), 1);
  return rows;
}

double number(const CsvRow& row, const std::string& column) { return std::stod(row.at(column)); }

TEST_F(Validate, RanksTheMethodsAndTheBaselineAlikeOnAnyRankCount) {
  halocline(kSea);
  const std::string command = "validate in.nc --methods idw,cloudboost --set trees=20 --set cloudboost.rows=9000 -o ";
  halocline(command + "one");
  halocline(command + "new/three", 3);
  const std::vector<CsvRow> rows = without_times("one/metrics.csv");
  EXPECT_EQ(rows, without_times("new/three/metrics.csv"));
  EXPECT_EQ(read_text("one/metrics_by_group.csv"), read_text("new/three/metrics_by_group.csv"));
  ASSERT_EQ(rows.size(), 3);
  EXPECT_EQ(rows[0].at("method"), "cloudboost");
  EXPECT_THAT(rows[0].at("settings"), HasSubstr("trees=20"));
  EXPECT_GT(number(rows[0], "wins"), 0.9);

  for (const CsvRow& row : rows) {
    EXPECT_EQ(row.at("cells"), rows[0].at("cells"));
    EXPECT_LT(number(row, "rmse_low"), number(row, "rmse"));
    EXPECT_GT(number(row, "rmse_high"), number(row, "rmse"));
  }

  // Each way of grouping parts the same squared errors.
  std::map<std::string, double> squares;
  for (const CsvRow& row : read_csv("one/metrics_by_group.csv")) {
    if (row.at("method") == "cloudboost" && row.at("units") == "physical")
      squares[row.at("by")] += number(row, "cells") * std::pow(number(row, "rmse"), 2);
  }
  EXPECT_EQ(squares.size(), 4);
  for (const auto& [by, sum] : squares)
    EXPECT_NEAR(std::sqrt(sum / number(rows[0], "cells")), number(rows[0], "rmse_physical"), 1e-6) << by;
}

TEST_F(Validate, HidesAsAskedAndSizesIntervalsToTheLevel) {
  halocline(kSea);
  const auto idw = [](const std::string& options) {
    halocline("validate in.nc --methods idw -o out " + options);
    const std::vector<CsvRow> rows = read_csv("out/metrics.csv");
    return rows[rows[0].at("method") == "idw" ? 0 : 1];
  };
  const CsvRow half = idw("--hide share");
  const CsvRow most = idw("--hide share --share 0.9");
  EXPECT_NEAR(number(most, "cells") / number(half, "cells"), 1.8, 0.05);
  EXPECT_GT(number(most, "rmse"), number(half, "rmse"));
  // At this share every date that has observations loses some.
  EXPECT_NEAR(number(idw("--hide dates --share 0.2"), "dates"), 0.2 * number(most, "dates"), 0.5);
  EXPECT_LE(number(idw("--hide period --share 0.95"), "dates"), 20);
  const CsvRow narrow = idw("--level 50");
  const CsvRow usual = idw("");
  EXPECT_LT(number(narrow, "width"), 0.6 * number(usual, "width"));
  EXPECT_LT(number(narrow, "coverage"), number(usual, "coverage") - 0.2);
}

TEST_F(Validate, RefusesWhatItCannotDoAndLeavesNothing) {
  halocline(kSea);
  write_text("best.toml", "power = 1\n");
  const std::string command = "validate in.nc -o new/out ";
  expect_refusal(command + "--methods idw,cloudbost", {"cloudbost", "did you mean 'cloudboost'"});
  expect_refusal(command + "--methods idw --set powr=1", {"powr", "did you mean 'power'"});
  expect_refusal(command + "--methods idw --set xgboost.trees=1", {"xgboost", "not among"});
  expect_refusal(command + "--settings best.toml", {"best.toml#cloudboost"});
  expect_refusal(command + "--test-time 1990-01-01/1990-12-31", {"--test-time", "none of the dates"}, 2);
  expect_refusal(command + "--test-time 1990-01-01/2090-12-31", {"left to learn from"});
  expect_refusal("validate in.nc -o in.nc", {"cannot make the directory in.nc"});
}

TEST_F(Validate, RanksCloudboostFirstOnEachCase) {
  SKIP_WITHOUT_SHARED_DATA();
  for (const std::string name : {"alboran_sst", "bc_chl_2021", "midatlantic_sst", "pacific_sst"}) {
    halocline(std::format("validate {0} --mask {0} --methods idw,cloudboost -o out",
                          quote(shared_data("cases/" + name + "/gappy.nc"))));
    EXPECT_EQ(read_csv("out/metrics.csv").front().at("method"), "cloudboost") << name;
  }
}

TEST_F(Tune, GivesOneAnswerOnAnyRanksAndItsBestServesFillAndValidate) {
  halocline(kSea);
  const std::string command = "tune in.nc --method idw --trials 7 -o ";
  halocline(command + "one");
  EXPECT_THAT(halocline(command + "apart --memory 2G", 3), HasSubstr("trials of its own"));
  EXPECT_THAT(halocline(command + "together --memory 200M", 2), Not(HasSubstr("trials of its own")));
  const std::vector<CsvRow> rows = without_times("one/trials.csv");
  ASSERT_EQ(rows.size(), 7);
  EXPECT_EQ(rows, without_times("apart/trials.csv"));
  EXPECT_EQ(rows, without_times("together/trials.csv"));

  const CsvRow best = std::ranges::min(rows, {}, [](const CsvRow& row) { return number(row, "rmse"); });
  const std::string settings = std::format("power={} neighbours={}", best.at("power"), best.at("neighbours"));
  halocline("fill in.nc --method idw --settings one/best.toml -o out.nc");
  EXPECT_THAT(header_of("out.nc"), HasSubstr(settings));
  halocline("validate in.nc --methods idw --settings one/best.toml -o out");
  EXPECT_THAT(read_text("out/metrics.csv"), HasSubstr(settings));
}

TEST_F(Tune, GoesOnFromEarlierTrialsOnlyOfTheSameData) {
  halocline(kSea);
  const std::string command = "tune in.nc --method idw --set neighbours=4 -o out --trials ";
  halocline(command + "3");
  const std::vector<CsvRow> first = read_csv("out/trials.csv");
  EXPECT_FALSE(first[0].contains("neighbours"));
  EXPECT_THAT(halocline(command + "5", 2), HasSubstr("3 of the 5 trials were done before"));
  EXPECT_EQ(read_csv("out/trials.csv")[2], first[2]);
  halocline(std::string(kSea) + " --seed 2");
  EXPECT_THAT(halocline(command + "5"), Not(HasSubstr("done before")));
  expect_refusal(command + "5 --set power=1", {"no setting left"});
}

TEST_F(Tune, NeverSeesTheTestPeriod) {
  for (const int test_value : {1, 12}) {
    std::vector<double> values(576, test_value);
    for (int cell = 0; cell < 6 * 64; ++cell) values[cell] = cell * cell % 17;
    write_cdl("in.nc", std::format(R"(dimensions: time = 9; y = 8; x = 8; variables: double time(time);
      time:units = "days since 2025-01-01"; float sst(time, y, x); data: time = 0, 1, 2, 3, 4, 5, 6, 7, 8; sst = {};)",
                                   cdl_list(values)));
    halocline(
        std::format("tune in.nc --method xgboost --set trees=5 --trials 2 --validation-time 2025-01-04/2025-01-06 "
                    "--test-time 2025-01-07/2025-01-09 -o {}",
                    test_value));
  }
  EXPECT_EQ(without_times("1/trials.csv"), without_times("12/trials.csv"));
}

}  // namespace
}  // namespace halocline::test
