#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <format>
#include <string>
#include <vector>

#include "support/command.h"
#include "support/cube_file.h"
#include "support/station_set.h"
#include "support/text_files.h"

namespace halocline::test {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;

class StationTables : public CommandTest {
 protected:
  /// Each row of the output as `time=value`, with nothing for a value that is not observed.
  static std::vector<std::string> read_as(const std::string& text, const std::string& options = "") {
    write_text("in.csv", text);
    halocline("stations in.csv --var v -o out.csv " + options);
    std::vector<std::string> rows;
    for (const CsvRow& row : read_csv("out.csv"))
      rows.push_back(row.at("time") + "=" + (row.at("v_flag") == "observed" ? row.at("v") : ""));
    return rows;
  }
};

TEST_F(StationTables, EveryLayoutAndOrderGivesOneAnswer) {
  const StationSet set = StationSet::generated(2, 50).with_gaps();
  write_text("long.csv", set.csv("v"));
  std::string wide;
  std::array<std::string, 2> own;
  for (Index day = 49; day >= 0; --day) {
    wide += std::format("{},{},{}\n", day_text(day), set.values[0][day], set.values[1][day]);
    for (Index station = 0; station < 2; ++station) {
      if (!std::isnan(set.values[station][day]))
        own[station] += std::format("{}T00:00+09:00,{}\n", day_text(day), set.values[station][day]);
    }
  }
  write_text("wide.csv", "date,s0,s1\n" + wide);
  write_text("named.csv", "date,s0_v,v.s1\n" + wide);
  write_text("s0.csv", "time,v\n" + own[0]);
  write_text("s1.csv", "time,v\n" + own[1]);
  shell("(echo where,when,v; tail -n +2 long.csv | sort -t, -k3; tail -n 9 long.csv) > shuffled.csv");
  halocline("stations long.csv --var v -o expected.out");
  for (const std::string tables :
       {"wide.csv", "named.csv", "'s?.csv'", "shuffled.csv --station-column where --time-column when"}) {
    halocline("stations --var v -o found.out " + tables);
    EXPECT_EQ(read_text("found.out"), read_text("expected.out")) << tables;
  }
  write_text("sonde.csv", "date,temp,sal\n" + wide);
  expect_refusal("stations sonde.csv --var salinity -o new.csv", {"no column 'salinity'"});
}

TEST_F(StationTables, ReplicatesAreAveragedAndDepthsAreNot) {
  EXPECT_THAT(read_as("date,v\n2024-01-01,1\n2024-01-02,2\n2024-01-02,\n2024-01-02,3\n"),
              ElementsAre("2024-01-01=1", "2024-01-02=2.5"));
  EXPECT_THAT(read_as("station,date,v\nDry\u00A0Bar,2024-01-01,1\nDry Bar,2024-01-01,3\n"),
              ElementsAre("2024-01-01=2"));
  const std::string profile = "station,date,depth,v\nA,2024-01-01,0.5,1\nA,2024-01-01,9,5\nA,2024-01-02,0.5,2\n";
  EXPECT_THAT(read_as(profile, "--where 'depth<1'"), ElementsAre("2024-01-01=1", "2024-01-02=2"));
  EXPECT_THAT(read_as(profile, "--station-column station,depth"),
              ElementsAre("2024-01-01=1", "2024-01-02=2", "2024-01-01=5"));
  EXPECT_THAT(read_as(profile, "--average-duplicates"), ElementsAre("2024-01-01=3", "2024-01-02=2"));
  expect_refusal("stations in.csv --var v -o new.csv", {"lines 2 and 3", "'depth'", "--where"}, 2);
  write_text("in.csv", "mooring,date,v\nA,2024-01-01,1\nB,2024-01-01,5\n");
  expect_refusal("stations in.csv --var v -o new.csv", {"--station-column 'mooring'"});
}

TEST_F(StationTables, EachRuleOfQualityCountsWhatItRemoves) {
  std::string text = "date,v,v_qc\n";
  const std::vector<double> values = {5, 6, 99, 5, 20, 6, 7, 7, 7, 7, 6, 5, 6};
  for (Index day = 0; day < std::ssize(values); ++day)
    text += std::format("{},{},{}\n", day_text(day), values[day], day == 11 ? 4 : 1);
  write_text("in.csv", text);
  EXPECT_THAT(halocline("stations in.csv --var v -o out.csv --range 0,40 --spike 5 --flat 4"),
              AllOf(HasSubstr("flag: 1 "), HasSubstr("range: 1 "), HasSubstr("spike: 1 "), HasSubstr("flat line: 4 ")));
  EXPECT_EQ(shell("grep observed out.csv | cut -d, -f3 | xargs").text, "5 6 5 6 6 6\n");
  // Our own estimates are no observations.
  halocline("stations out.csv --var v -o again.csv");
  EXPECT_EQ(read_text("again.csv"), read_text("out.csv"));
  expect_refusal("stations in.csv --var v -o new.csv --range 100,", {"no value that passes"});
}

TEST_F(StationTables, DailyMeansFollowTheZoneAndNeedHalfTheReadings) {
  std::string text = "time,v\n";
  for (Index hour = 0; hour < 96; ++hour) {
    if (hour < 50 || hour > 70) text += std::format("{}T{:02}:00Z,{}\n", day_text(hour / 24), hour % 24, hour);
  }
  EXPECT_THAT(read_as(text, "--daily"),
              ElementsAre("2024-01-01=11.5", "2024-01-02=35.5", "2024-01-03=", "2024-01-04=83.5"));
  EXPECT_EQ(read_as(text, "--daily --min-coverage 0.1")[2], "2024-01-03=56");
  EXPECT_THAT(read_as(text, "--daily --time-zone America/New_York"),
              ElementsAre("2023-12-31=", "2024-01-01=16.5", "2024-01-02=39", "2024-01-03=", "2024-01-04=86"));
  EXPECT_EQ(read_as(text)[60], "2024-01-03T12:00:00Z=");
}

TEST_F(StationTables, TheHourThatComesTwiceIsTwoHours) {
  EXPECT_THAT(read_as("time,v\n2024-11-03,1\n2024-11-03 01:00,2\n2024-11-03 01:00,3\n2024-11-03 02:00,4\n",
                      "--time-zone America/New_York"),
              ElementsAre("2024-11-03T04:00:00Z=1", "2024-11-03T05:00:00Z=2", "2024-11-03T06:00:00Z=3",
                          "2024-11-03T07:00:00Z=4"));
}

TEST_F(StationTables, MonthsStayMonthsAndCruisesGetNoMoreRows) {
  std::string months = "date,v\n";
  for (const int month : {1, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12})
    months += std::format("2023-{:02}-01,{}\n", month, month);
  EXPECT_THAT(read_as(months), AllOf(testing::SizeIs(12), testing::Contains("2023-02-01=")));
  std::string cruises = "date,v\n";
  for (Index cruise = 0; cruise < 30; ++cruise)
    cruises += std::format("{},{}\n", day_text((20 * cruise) + (cruise * cruise % 11)), cruise == 9 ? "" : "2");
  EXPECT_EQ(read_as(cruises).size(), 30);
}

TEST_F(StationTables, AStrayDateAndARowWithoutOneAreRefused) {
  std::string text = "time,v\n1924-01-01T00:00:00,1\n";
  for (int second = 0; second < 30; ++second) text += std::format("2024-01-01T00:00:{:02},1\n", second);
  write_text("in.csv", text);
  expect_refusal("stations in.csv --var v -o new.csv", {"1924-01-01", "limit"});
  write_text("in.csv", "date,v\n2024-01-01,1\n,2\n");
  expect_refusal("stations in.csv --var v -o new.csv", {"line 3", "has no time"});
  expect_refusal("stations in.csv --var v -o in.csv", {"in.csv"});
}

}  // namespace
}  // namespace halocline::test
