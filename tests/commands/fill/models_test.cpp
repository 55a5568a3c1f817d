#include <gmock/gmock.h>

#include <array>
#include <string>
#include <vector>

#include "support/command.h"
#include "support/netcdf.h"
#include "support/sea.h"

namespace halocline::test {
namespace {

using Models = CommandTest;

constexpr std::array kVariables = {"sst", "sst_lower", "sst_upper", "sst_flag"};
constexpr std::ptrdiff_t kImage = std::ptrdiff_t{24} * 30;

std::vector<double> get_dates(const std::string& file, const std::string& variable, int first, int last) {
  const std::vector<double> all = read_values(file, variable);
  return {all.begin() + (first * kImage), all.begin() + (last * kImage)};
}

TEST_F(Models, ASavedModelFillsAsTheRunThatTrainedIt) {
  TestCube{30, 24, 30}.write("in.nc", cloudy_sea);
  for (const std::string method : {"cloudboost --set trees=8", "xgboost --set trees=8", "random-forest --set trees=4",
                                   "knn --set rows=500", "idw"}) {
    halocline("fill in.nc -o first.nc --save-model sea.model --method " + method);
    EXPECT_THAT(halocline("fill in.nc -o again.nc --model sea.model", 2), testing::Not(testing::HasSubstr("training")));
    for (const char* variable : kVariables)
      EXPECT_TRUE(identical(read_values("again.nc", variable), read_values("first.nc", variable))) << method;
  }
}

TEST_F(Models, NextWeekIsFilledOnAllTheWaterThatTheModelKnows) {
  TestCube{30, 24, 30}.write("in.nc", cloudy_sea);
  const TestCube week{.dates = 3, .rows = 24, .columns = 30, .first_day = 30};
  week.write("week.nc", cloudy_sea);
  halocline("fill in.nc -o out.nc --save-model sea.model --set trees=8");
  halocline("fill week.nc -o out.nc --model sea.model");
  EXPECT_LT(error_in_gaps(read_values("out.nc", "sst"), week.values(sea_temperature), week.values(cloudy_sea)), 1);
}

TEST_F(Models, AMismatchIsRefusedByName) {
  TestCube{8, 24, 30}.write("in.nc", cloudy_sea);
  TestCube{8, 24, 31}.write("wider.nc", cloudy_sea);
  TestCube{.dates = 8, .rows = 24, .columns = 30, .name = "salt"}.write("salt.nc", cloudy_sea);
  halocline("fill in.nc -o first.nc --save-model sea.model --method idw");
  expect_refusal("fill wider.nc -o out.nc --model sea.model", {"grid", "30", "31"});
  expect_refusal("fill salt.nc -o out.nc --model sea.model", {"'sst'", "'salt'"});
  expect_refusal("fill in.nc -o out.nc --model sea.model --transform log10", {"transform"});
  expect_refusal("fill in.nc -o out.nc --model sea.model --method knn", {"idw", "knn"});
  expect_refusal("fill in.nc -o out.nc --model sea.model --causal", {"--causal"});
  expect_refusal("fill in.nc -o out.nc --model sea.model --add-sensor wider.nc", {"--add-sensor"});
  expect_refusal("fill in.nc -o out.nc --model in.nc", {"not a Halocline model"});
  expect_refusal("fill in.nc -o sea.model --model sea.model", {"also an input"});
  expect_refusal("fill in.nc -o out.nc --save-model ./out.nc", {"two outputs"});
  shell(
      "head -c -9 sea.model >cut.model; cp sea.model later.model; printf '\\3' | dd of=later.model bs=1 seek=16 "
      "conv=notrunc");
  expect_refusal("fill in.nc -o out.nc --model cut.model", {"cut.model", "damaged"});
  expect_refusal("fill in.nc -o out.nc --model later.model", {"version 3", "upgrade"});
}

TEST_F(Models, WriteTimeKeepsItsDatesOfTheWholeFill) {
  TestCube{12, 24, 30}.write("in.nc", cloudy_sea);
  halocline("fill in.nc -o all.nc --set trees=5");
  halocline("fill in.nc -o some.nc --set trees=5 --write-time 2021-01-04/2021-01-06", 2);
  EXPECT_THAT(read_values("some.nc", "time"), testing::ElementsAre(3, 4, 5));
  for (const char* variable : kVariables)
    EXPECT_TRUE(identical(read_values("some.nc", variable), get_dates("all.nc", variable, 3, 6)));
  expect_refusal("fill in.nc -o out.nc --write-time 2022-01-01/2022-01-02", {"--write-time"});
}

TEST_F(Models, ACausalFillNeverSeesTheFuture) {
  const auto with_blank_date = [](double day, double y, double x) { return day == 18 ? NAN : cloudy_sea(day, y, x); };
  TestCube{30, 24, 30}.write("in.nc", with_blank_date);
  TestCube{30, 24, 30}.write("other.nc", [&](double day, double y, double x) {
    return day < 20 ? with_blank_date(day, y, x) : cloudy_sea(day + 50, y, x) + 5;
  });
  for (const std::string method : {"cloudboost --set trees=8 --set rounds=4", "xgboost --set trees=8", "idw"}) {
    const std::string options = " --causal --write-time 2021-01-17/2021-01-25 --method " + method;
    halocline("fill in.nc -o a.nc" + options);
    halocline("fill other.nc -o b.nc" + options, 2);
    for (const char* variable : kVariables)
      EXPECT_TRUE(identical(get_dates("a.nc", variable, 0, 4), get_dates("b.nc", variable, 0, 4)))
          << method << variable;
    EXPECT_FALSE(identical(get_dates("a.nc", "sst", 4, 5), get_dates("b.nc", "sst", 4, 5)));
  }
  expect_refusal("fill in.nc -o out.nc --causal --method dineof", {"--causal"});
}

}  // namespace
}  // namespace halocline::test
