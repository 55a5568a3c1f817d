#include <gmock/gmock.h>

#include <cmath>
#include <format>
#include <numbers>
#include <string>
#include <utility>
#include <vector>

#include "core/random.h"
#include "support/command.h"
#include "support/cube_file.h"
#include "support/networks.h"
#include "support/station_set.h"
#include "support/text_files.h"

namespace halocline::test {
namespace {

using testing::HasSubstr;

class Forecast : public CommandTest {
 protected:
  /// Four readings a day, with gaps. Wind raises the next day's chlorophyll. From `spoilt` on, all is different.
  static void write_buoy(Index days, Index spoilt = 1000) {
    std::string text = "time,chl,wind\n";
    double level = 0;
    for (Index day = 0; day < days; ++day) {
      const Random random = Random(day < spoilt ? 1 : 2).branch(day);
      const double wind = random.uniform(-1);
      for (Index reading = 0; reading < (day < spoilt ? 4 : 24); ++reading) {
        const bool lost = day < spoilt && (day % 20 == 8 || day % 20 == 9);
        const double value =
            day < spoilt ? 4 * std::exp(level + (0.05 * random.uniform(reading))) : -50 * random.uniform(reading);
        text += std::format("{}T{:02}:00Z,{},{}\n", day_text(day), reading, lost ? "" : std::format("{}", value), wind);
      }
      level = (0.7 * level) + wind - 0.5;
    }
    write_text("in.csv", text);
  }

  static CsvRow row_of(const std::string& file, const CsvRow& expected_value) {
    for (const CsvRow& row : read_csv(file)) {
      if (std::ranges::includes(row, expected_value)) return row;
    }
    throw std::runtime_error("no such row in " + file);
  }

  /// Each option must give the same forecasts up to a day, whatever comes on it and after.
  static void expect_no_sight_of_the_future(const std::string& options, Index horizon) {
    const auto forecasts = [&](Index days, Index spoilt) {
      write_buoy(days, spoilt);
      halocline(std::format("forecast in.csv --target chl -o out --test-from {} --horizon {} {}", day_text(100),
                            horizon, options));
      return shell("cut -d, -f1,3- out/forecast.csv | tail -n +2").text;
    };
    const std::string whole = forecasts(140, 1000);
    // At the start of the test, and at the end of a gap.
    for (const Index day : {101 - horizon, Index{110}}) {
      const std::string spoilt = forecasts(day + 15, day);
      const std::size_t unmoved = whole.find(day_text(day + horizon));
      EXPECT_EQ(spoilt.substr(0, unmoved), whole.substr(0, unmoved)) << options << ", day " << day;
      EXPECT_NE(spoilt.substr(unmoved, 30), whole.substr(unmoved, 30));
    }
  }
};

TEST_F(Forecast, NothingOnOrAfterADayChangesItsForecast) {
  expect_no_sight_of_the_future("--spike 1 --flat 3", 1);
  expect_no_sight_of_the_future("--models xgboost", 3);
}

TEST_F(Forecast, NorDoesItWithTheLstmForecastingAndImputing) {
  SKIP_WITHOUT_NETWORKS();
  expect_no_sight_of_the_future("--models lstm --impute lstm --runs 2 --set lstm.hidden=4 --set lstm.epochs=2", 1);
}

TEST_F(Forecast, TheExperimentsFindTheInputThatMatters) {
  write_buoy(300);
  const std::string command =
      "forecast in.csv --target chl --test-from 2024-07-01 --models linear,xgboost --gap-days 1,7 --leave-out -o ";
  EXPECT_THAT(halocline(command + "out"), HasSubstr("persistence"));
  const CsvRow scores = row_of("out/metrics.csv", {{"model", "xgboost"}, {"period", "test"}, {"range", "all"}});
  EXPECT_GT(std::stod(scores.at("skill")), 0.4);
  EXPECT_EQ(read_csv("out/forecast.csv").size(), 118);
  EXPECT_EQ(scores.at("hits") + "\n",
            shell("awk -F, 'NR > 1 && $2 != \"\" && $2 >= 5 && $3 >= 5' out/forecast.csv | wc -l").text);
  EXPECT_EQ(scores.at("false_alarms") + "\n",
            shell("awk -F, 'NR > 1 && $2 != \"\" && $2 < 5 && $3 >= 5' out/forecast.csv | wc -l").text);
  const auto error = [](const CsvRow& expected_value) {
    return std::stod(row_of("out/experiments.csv", expected_value).at("rmse"));
  };
  EXPECT_EQ(error({{"experiment", "complete"}}), std::stod(scores.at("rmse")));
  EXPECT_GT(error({{"experiment", "left out"}, {"input", "wind"}}), 1.5 * error({{"experiment", "complete"}}));
  EXPECT_GT(error({{"experiment", "edge gap"}, {"days", "7"}}), 1.3 * error({{"days", "7"}, {"offset", "2"}}));
  halocline(command + "three", 3);
  EXPECT_EQ(read_text("three/experiments.csv"), read_text("out/experiments.csv"));
}

TEST_F(Forecast, ASavedModelForecastsAsTheBackTestDid) {
  write_buoy(160);
  halocline(std::format("forecast in.csv --target chl --test-from {} -o test", day_text(120)));
  write_buoy(150);
  halocline("forecast in.csv --model test/model -o today");
  CsvRow expected = row_of("test/forecast.csv", {{"time", day_text(150)}});
  expected["observed"] = "";
  EXPECT_THAT(read_csv("today/forecast.csv"), testing::ElementsAre(expected));
  expect_refusal("forecast in.csv --model test/model --test-from 2024-03-01 -o new",
                 {"learned from the days up to 2024-04-29"});
  expect_refusal("forecast in.csv --model test/model --horizon 2 -o new", {"horizon of 1"});
}

TEST_F(Forecast, AWeeklyWaveIsCarriedOnAfterTheRecord) {
  StationSet wave{{{}}};
  for (Index day = 0; day < 143; ++day)
    wave.values[0].push_back(10 + std::sin(2 * std::numbers::pi * static_cast<double>(day) / 7));
  const std::vector<double> truth(wave.values[0].begin() + 140, wave.values[0].end());
  wave.values[0].resize(140);
  write_text("in.csv", wave.csv("v"));
  halocline("forecast in.csv --target v --horizon 3 --models persistence,linear -o out");
  const std::vector<CsvRow> rows = read_csv("out/forecast.csv");
  ASSERT_EQ(rows.size(), 3);
  for (Index lead = 0; lead < 3; ++lead) {
    EXPECT_EQ(rows[lead].at("time"), day_text(140 + lead));
    EXPECT_NEAR(std::stod(rows[lead].at("forecast")), truth[lead], 0.1);
  }
}

TEST_F(Forecast, ConstantsAndZerosUnderARelativeChangeGiveNumbers) {
  StationSet set{{std::vector<double>(90, 0), std::vector<double>(90, 7.3), {}}};
  for (Index day = 0; day < 90; ++day) set.values[2].push_back(day % 2 == 0 ? 0 : 4);
  write_text("in.csv", set.csv("v"));
  for (const auto& [station, expected] : {std::pair{"s0", 0.0}, {"s1", 7.3}, {"s2", 0.0}}) {
    halocline(
        std::format("forecast in.csv --target v --change relative --models xgboost --station {} -o out", station));
    EXPECT_NEAR(std::stod(read_csv("out/forecast.csv").at(0).at("forecast")), expected, 0.5) << station;
  }
  expect_refusal("forecast in.csv --target v -o new", {"--station", "s0, s1, s2"});
  expect_refusal("forecast in.csv --target v --station s1 --test-from 2023-01-01 -o new", {"0 days to learn"});
  expect_refusal("forecast in.csv --target v --station s1 --test-from 2025-01-01 -o new", {"ends on 2024-03-30"});
}

TEST_F(Forecast, MarelCarnotIsForecastBetterThanByPersistence) {
  SKIP_WITHOUT_SHARED_DATA();
  halocline("forecast --target fluorescence_ffu --test-from 2009-01-01 -o out " +
            quote(shared_data("tables/marel_carnot/daily.csv")));
  const CsvRow scores = read_csv("out/metrics.csv").front();
  EXPECT_EQ(scores.at("period"), "test");
  EXPECT_LT(std::stod(scores.at("rmse")), 0.285);
  EXPECT_NEAR(std::stod(scores.at("coverage")), 0.9, 0.05);
}

}  // namespace
}  // namespace halocline::test
