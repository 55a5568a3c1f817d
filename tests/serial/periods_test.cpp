#include "io/ingest/periods.h"

#include <gmock/gmock.h>

#include <format>
#include <optional>
#include <random>
#include <string>
#include <utility>
#include <vector>

#include "core/error.h"
#include "io/ingest/file_dates.h"

namespace halocline::io {
namespace {

constexpr Calendar kCalendar = Calendar::standard;

double at(const std::string& time) { return parse_time(kCalendar, time); }

std::string described(const std::optional<Coverage>& coverage) {
  return coverage ? std::format("{} {:.0f}", format_time(kCalendar, coverage->start), coverage->length) : "none";
}

TEST(FileDates, NamesAreReadAsProducersWriteThem) {
  const std::vector<std::pair<std::string, std::string>> names = {
      {"AQUA_MODIS.20240101.L3m.DAY.CHL.chlor_a.4km.nc", "2024-01-01T00:00:00 1"},
      {"AQUA_MODIS.20180201_20180228.L3m.MO.CHL.chlor_a.9km.tif", "2018-02-01T00:00:00 28"},
      {"V20172742017304.L3m_MO_SNPP_CHL.nc", "2017-10-01T00:00:00 31"},
      {"A20211212021151.L3m_MO_CHL.nc", "2021-05-01T00:00:00 31"},
      {"A2007143183000.L2_LAC_OC.nc", "2007-05-23T18:30:00 0"},
      {"20181231090000-JPL-L4_GHRSST-SSTfnd-MUR25-GLOB-v02.0-fv04.2.nc", "2018-12-31T09:00:00 0"},
      {"GK2B_GOCI2_L2_20240214_021530_LA_S010_Chl.nc", "2024-02-14T02:15:30 0"},
      {"S3A_OL_2_WFR____20210304T151617_20210304T151917_0179.SEN3", "2021-03-04T15:16:17 0"},
      {"ts_2016.0902_0908.L4.LCHMP3.CIcyano.MAXIMUM_7day.tif", "2016-09-02T00:00:00 7"},
      {"sst_v2_2020-02-29.tif", "2020-02-29T00:00:00 0"},
      {"chl_2021_060.tif", "2021-03-01T00:00:00 0"},
      {"chl_2021_02.tif", "2021-02-01T00:00:00 28"},
      {"chl_2021-02-29.tif", "none"},
      {"chl_01-02-2024.tif", "none"},
      {"GEBCO_2023.nc", "none"}};
  for (const auto& [name, expected] : names) EXPECT_EQ(described(coverage_in_name(kCalendar, name)), expected) << name;
}

TEST(FileDates, AttributesComeBeforeTheNameExceptInNasasLevelThree) {
  const Attributes data_day = {{"time_coverage_start", "2021-03-03T22:30:00.000Z"},
                               {"time_coverage_end", "20210304T224000Z"}};
  EXPECT_EQ(described(coverage_of_file(kCalendar, "copy_20250101.nc", data_day)), "2021-03-04T00:00:00 1");
  EXPECT_EQ(described(coverage_of_file(kCalendar, "A2021070.L3m_DAY_CHL.nc", data_day)), "2021-03-11T00:00:00 1");
}

TEST(Periods, ASpanTakesWholeDaysMonthsAndYears) {
  const DateSpan span = DateSpan::parse("2021-02/2021-03-04");
  EXPECT_TRUE(span.contains(kCalendar, at("2021-02-01")) && span.contains(kCalendar, at("2021-03-04T23:59:59")));
  EXPECT_FALSE(span.contains(kCalendar, at("2021-01-31T23:59:59")) || span.contains(kCalendar, at("2021-03-05")));
  EXPECT_TRUE(DateSpan::parse("2021").contains(kCalendar, at("2021-12-31T12:00")));
  EXPECT_TRUE(DateSpan::parse("2021/").contains(kCalendar, at("2099-01-01")));
  for (const char* text : {"2021-04-31", "03/04/2021", "2022/2021", "20210304", "-", "2021/03/04"})
    EXPECT_THROW(DateSpan::parse(text), Error) << text;
}

TEST(Periods, RandomHolesInRegularSeriesAreRestored) {
  // NOLINTNEXTLINE(bugprone-random-generator-seed): the test is to repeat.
  std::mt19937 random(5);
  for (const Calendar calendar : {Calendar::standard, Calendar::no_leap, Calendar::days_360}) {
    for (const Period period : {Period::day, Period::eight_days, Period::month, Period::year}) {
      for (const bool centred : {false, period != Period::year}) {
        std::vector<double> all;
        std::vector<double> kept;
        for (Range days = period_around(calendar, period, 18200); all.size() < 100;
             days = period_around(calendar, period, static_cast<double>(days.last))) {
          all.push_back(static_cast<double>(days.first) + (centred ? static_cast<double>(days.size()) / 2 : 0));
          if (all.size() == 1 || all.size() == 100 || random() % 3 != 0) kept.push_back(all.back());
        }
        const std::vector<double> restored = with_missing_periods(calendar, kept, 0);
        ASSERT_EQ(restored.size(), all.size()) << calendar_name(calendar) << " " << static_cast<int>(period);
        for (std::size_t i = 0; i < all.size(); ++i)
          ASSERT_EQ(period_around(calendar, period, restored[i]), period_around(calendar, period, all[i]));
      }
    }
  }
}

TEST(Periods, IrregularTimesStayAsTheyAre) {
  for (const std::vector<double>& times : std::vector<std::vector<double>>{
           {0.7, 1.75, 3.72, 4.1}, {0, 2, 5, 11, 18}, {0.25, 0.375, 0.5, 1.25, 1.375, 1.5}, {0, 18000, 18001, 18002}}) {
    EXPECT_EQ(with_missing_periods(kCalendar, times, 0), times);
  }
}

}  // namespace
}  // namespace halocline::io
