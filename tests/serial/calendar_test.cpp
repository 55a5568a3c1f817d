#include "core/calendar.h"

#include <gtest/gtest.h>

#include <chrono>

#include "core/error.h"
#include "core/random.h"

namespace halocline {
namespace {

TEST(Calendar, AgreesWithTheStandardLibraryOnGregorianDates) {
  for (Index i = 0; i < 2000; ++i) {
    const Index day = Random(1).below(1500000, i) - 700000;
    const std::chrono::year_month_day expected{std::chrono::sys_days(std::chrono::days(day))};
    EXPECT_EQ(civil_date(Calendar::proleptic_gregorian, day),
              (CivilDate{static_cast<int>(expected.year()), static_cast<unsigned>(expected.month()),
                         static_cast<unsigned>(expected.day())}));
  }
}

TEST(Calendar, EveryCalendarTurnsDaysIntoDatesAndBack) {
  for (const char* name : {"standard", "julian", "noleap", "all_leap", "360_day"}) {
    const Calendar calendar = parse_calendar(name);
    EXPECT_EQ(calendar_name(calendar), name);
    for (Index i = 0; i < 2000; ++i) {
      const Index day = i < 100 ? i - 141480 : Random(2).below(1500000, i) - 700000;
      ASSERT_EQ(day_number(calendar, civil_date(calendar, day)), day) << name;
    }
  }
}

TEST(Calendar, TheStandardCalendarIsJulianBeforeTheReform) {
  EXPECT_EQ(day_number(Calendar::standard, {1582, 10, 15}) - day_number(Calendar::standard, {1582, 10, 4}), 1);
  // The first time of the NCEP reanalysis.
  const TimeUnits units = TimeUnits::parse(Calendar::standard, "hours since 1-1-1 00:00:0.0");
  EXPECT_EQ(format_time(Calendar::standard, units.to_days(17067072)), "1948-01-01T00:00:00");
}

TEST(Calendar, ReadsTimeUnitsAsProductsWriteThem) {
  const auto when = [](const char* units, double value, Calendar calendar = Calendar::standard) {
    return format_time(calendar, TimeUnits::parse(calendar, units).to_days(value));
  };
  EXPECT_EQ(when("seconds since 1981-01-01T00:00:00Z", 86400), "1981-01-02T00:00:00");
  EXPECT_EQ(when("Days since 2000-1-1", 60), "2000-03-01T00:00:00");
  EXPECT_EQ(when("hours since 2021-05-04 12:00:00.000 UTC", 1), "2021-05-04T13:00:00");
  EXPECT_EQ(when("min since 2021-05-04 12:00 -06:30", 5), "2021-05-04T18:35:00");
  EXPECT_EQ(when("days since 2000-01-01", 59, Calendar::days_360), "2000-02-30T00:00:00");
  EXPECT_EQ(when("days since 2000-01-01", 59, Calendar::no_leap), "2000-03-01T00:00:00");
}

TEST(Calendar, RefusesWhatIsNoDate) {
  for (const char* text : {"2021-02-29", "2021-13-01", "yesterday", "2021-01-01T25:00", ""}) {
    EXPECT_THROW(parse_time(Calendar::standard, text), Error) << text;
  }
  EXPECT_THROW(TimeUnits::parse(Calendar::standard, "fortnights since 2000-01-01"), Error);
}

}  // namespace
}  // namespace halocline
