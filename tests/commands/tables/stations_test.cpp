#include <gmock/gmock.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <format>
#include <map>
#include <ranges>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "core/calendar.h"
#include "support/command.h"
#include "support/cube_file.h"
#include "support/station_set.h"
#include "support/text_files.h"

namespace halocline::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::Not;

struct Score {
  void add(const CsvRow& row, const std::string& variable, double truth) {
    squares += std::pow(std::stod(row.at(variable)) - truth, 2);
    inside +=
        std::stod(row.at(variable + "_lower")) <= truth && truth <= std::stod(row.at(variable + "_upper")) ? 1 : 0;
    ++count;
  }
  [[nodiscard]] double rmse() const { return std::sqrt(squares / count); }
  [[nodiscard]] double coverage() const { return inside / count; }

  double squares = 0;
  double inside = 0;
  double count = 0;
};

class Stations : public CommandTest {
 protected:
  /// Of the rows of out.csv that are not observed.
  static Score score_against(const StationSet& truth) {
    Score score;
    const std::vector<CsvRow> rows = read_csv("out.csv");
    const std::size_t days = truth.values.front().size();
    EXPECT_EQ(rows.size(), truth.values.size() * days);
    for (std::size_t at = 0; at < rows.size(); ++at) {
      const double value = truth.values.at(at / days)[at % days];
      EXPECT_EQ(rows[at].at("time"), day_text(static_cast<Index>(at % days)));
      if (rows[at].at("v_flag") != "observed") {
        score.add(rows[at], "v", value);
      } else {
        EXPECT_EQ(std::stod(rows[at].at("v")), value);
      }
    }
    return score;
  }

  /// Hides a real table's values as `StationSet::is_hidden` says, and fills them.
  static Score score_on(const std::string& table, const std::string& variable, const std::string& options = "") {
    std::map<std::pair<std::string, std::string>, double> hidden;
    std::set<std::string> stations;
    std::string text = "station,date," + variable + "\n";
    for (const CsvRow& row : read_csv(shared_data("tables/" + table))) {
      stations.insert(row.at("station"));
      const auto day = std::chrono::sys_days(std::chrono::year(std::stoi(row.at("date"))) /
                                             std::stoi(row.at("date").substr(5)) / std::stoi(row.at("date").substr(8)));
      const bool hide =
          !row.at(variable).empty() && StationSet::is_hidden(std::ssize(stations) - 1, day.time_since_epoch().count());
      if (hide) hidden[{row.at("station"), row.at("date")}] = std::stod(row.at(variable));
      text += std::format("{},{},{}\n", row.at("station"), row.at("date"), hide ? "" : row.at(variable));
    }
    write_text("in.csv", text);
    halocline(std::format("stations in.csv --var {} -o out.csv {}", variable, options));
    Score score;
    for (const CsvRow& row : read_csv("out.csv")) {
      if (const auto found = hidden.find({row.at("station"), row.at("time")}); found != hidden.end())
        score.add(row, variable, found->second);
    }
    EXPECT_EQ(score.count, hidden.size());
    return score;
  }
};

TEST_F(Stations, NeighboursFillGapsFarBetterThanInterpolationOnAnyRanks) {
  const StationSet truth = StationSet::generated(4, 500);
  StationSet gappy = truth.with_gaps();
  for (Index day = 0; day < 12; ++day) gappy.values[1][day] = gappy.values[2][499 - day] = NAN;
  write_text("in.csv", gappy.csv("v"));
  halocline("stations in.csv --var v -o out.csv --models interpolation");
  EXPECT_GT(score_against(truth).rmse(), 1.2);
  halocline("stations in.csv --var v -o out.csv");
  EXPECT_LT(score_against(truth).rmse(), 0.45);
  EXPECT_NEAR(score_against(truth).coverage(), 0.91, 0.05);
  halocline("stations in.csv --var v -o three.csv --threads 1", 3);
  EXPECT_EQ(read_text("three.csv"), read_text("out.csv"));
  shell("HALOCLINE_VECTORS=baseline " + quote(get_program_directory() / "halocline") +
        " stations in.csv --var v -o plain.csv");
  EXPECT_EQ(read_text("plain.csv"), read_text("out.csv"));

  halocline("stations in.csv --var v -o one.csv --target S2");
  EXPECT_EQ(shell("tail -n +2 one.csv").text, shell("grep ^s2 out.csv").text);
  expect_refusal("stations in.csv --var v -o new.csv --target s9", {"no station 's9'"});
}

TEST_F(Stations, AnotherVariableInformsALoneStation) {
  const StationSet truth = StationSet::generated(1, 400);
  write_text("in.csv", truth.with_gaps().csv("v"));
  write_text("weather.csv", StationSet::generated(2, 400).csv("wind"));
  halocline("stations in.csv weather.csv --var v --features wind -o out.csv");
  EXPECT_LT(score_against(truth).rmse(), 0.3);
  EXPECT_THAT(halocline("stations in.csv --var v --models cart -o out.csv"), HasSubstr("are interpolated"));
  expect_refusal("stations in.csv weather.csv --var v --features wind,winds -o new.csv", {"'winds'", "'wind'"});
}

TEST_F(Stations, OddStationsEachGetAnAnswer) {
  std::string text = "station,date,v\n";
  const StationSet set = StationSet::generated(2, 60).with_gaps();
  for (Index day = 0; day < 60; ++day) {
    text += std::format("early,{},{}\nlate,{},{}\n", day_text(day), set.values[0][day], day_text(day + 900),
                        set.values[1][day]);
    text += std::format("flat,{0},{1}\nempty,{0},\n", day_text(day), day % 7 == 0 ? "" : "7.3");
  }
  write_text("in.csv", text + "=once,2024-01-05,3\n");
  halocline("stations in.csv --var v -o out.csv");
  const std::vector<CsvRow> rows = read_csv("out.csv");
  EXPECT_EQ(rows.size(), 241);
  EXPECT_EQ(rows.front().at("station"), "'=once");
  for (const CsvRow& row : rows | std::views::drop(1)) {
    const double value = std::stod(row.at("v"));
    EXPECT_TRUE(std::stod(row.at("v_lower")) <= value && value <= std::stod(row.at("v_upper")));
    EXPECT_NEAR(value, row.at("station") == "flat" ? 7.3 : 14, row.at("station") == "flat" ? 0 : 7);
    EXPECT_TRUE(row.at("station") != "empty" || row.at("v_flag") == "extrapolated");
  }
}

TEST_F(Stations, ModelsAreComparedAndTheBestFills) {
  const StationSet truth = StationSet::generated(3, 200);
  write_text("in.csv", truth.with_gaps().csv("v"));
  const std::string command = "stations in.csv --var v --models linear,cart,gapboost --report -o ";
  EXPECT_THAT(halocline(command + "out.csv"), HasSubstr("gapboost filled them"));
  const std::vector<CsvRow> metrics = read_csv("out.metrics.csv");
  ASSERT_EQ(metrics.size(), 16);
  EXPECT_EQ(metrics[3].at("model"), "interpolation");
  EXPECT_GT(std::stod(metrics[0].at("nse")), 0.7);
  EXPECT_THAT(read_text("out.html"),
              AllOf(HasSubstr("Taylor diagram"), HasSubstr("Spread of the errors"), Not(HasSubstr("nan"))));
  halocline(command + "two.csv", 2);
  EXPECT_EQ(read_text("two.metrics.csv"), read_text("out.metrics.csv"));
  expect_refusal("stations in.csv --var v -o new.csv --report in.csv", {".html"});
  expect_refusal("stations in.csv --var v -o new.csv --models anfys", {"'anfis'"});
}

TEST_F(Stations, ASavedModelFillsTheSameAndAlsoALaterWeek) {
  StationSet truth = StationSet::generated(3, 300);
  write_text("in.csv", truth.with_gaps().csv("v"));
  for (const std::string model : {"gapboost", "mlp"}) {
    halocline(std::format("stations in.csv --var v -o first.csv --save-model kept --models {}", model));
    halocline("stations in.csv --model kept -o out.csv");
    EXPECT_EQ(read_text("out.csv"), read_text("first.csv"));
    truth = StationSet::generated(3, 7, 2);
    StationSet week = truth;
    std::ranges::fill(week.values[1], NAN);
    write_text("week.csv", week.csv("v"));
    halocline("stations week.csv --model kept -o out.csv");
    EXPECT_LT(score_against(truth).rmse(), 0.6) << model;
  }
  write_text("more.csv", StationSet::generated(4, 7).csv("v"));
  expect_refusal("stations more.csv --model kept -o new.csv", {"not trained on s3"});
}

TEST_F(Stations, MississippiSoundIsFilledBetterThanByTreesAlone) {
  SKIP_WITHOUT_SHARED_DATA();
  const Score score = score_on("mississippi_sound/daily.csv", "salinity");
  EXPECT_EQ(score.count, 5410);
  EXPECT_LT(score.rmse(), 1.63);
  EXPECT_NEAR(score.coverage(), 0.9, 0.05);
}

TEST_F(Stations, NoVariableOfApalachicolaIsFilledWorseThanByInterpolation) {
  SKIP_WITHOUT_SHARED_DATA();
  for (const char* variable : {"water_temp_c", "salinity", "do_mg_l", "depth_m", "ph", "turbidity_ntu"}) {
    const Score score = score_on("apalachicola/water_daily.csv", variable);
    EXPECT_LT(score.rmse(), 1.02 * score_on("apalachicola/water_daily.csv", variable, "--models interpolation").rmse())
        << variable;
    EXPECT_NEAR(score.coverage(), 0.9, 0.05) << variable;
  }
}

}  // namespace
}  // namespace halocline::test
