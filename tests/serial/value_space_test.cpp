#include "prepare/value_space.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <string>
#include <vector>

#include "core/random.h"
#include "io/quality/missing_codes.h"
#include "io/quality/scale_jump.h"

namespace halocline {
namespace {

/// 30 dates of 400 pixels. `convert` takes a smooth field with noise, from about -2.5 to 2.5.
io::ValueSample sample_field(const std::function<double(double)>& convert, Index seed = 1) {
  constexpr Index kDateCount = 30;
  io::ValueSampler sampler(kDateCount);
  const Random random(seed);
  for (Index date = 0; date < kDateCount; ++date) {
    std::vector<io::Sample> samples;
    for (Index pixel = 0; pixel < 400; ++pixel) {
      const double phase = (static_cast<double>(pixel) / 9) + (6 * random.uniform(date));
      const double noise = random.branch(date).uniform(pixel) - 0.5;
      samples.push_back({pixel, convert(std::sin(phase) + std::sin(phase / 2.3) + (random.uniform(-1) * noise))});
    }
    sampler.add(date, samples);
  }
  return sampler.finish({});
}

ValueSpace choose_space(const std::string& name, const io::Attributes& attributes,
                        const std::function<double(double)>& convert) {
  return ValueSpace::choose("auto", {.file = "cube.nc", .name = name, .attributes = attributes}, sample_field(convert));
}

double raise_ten(double exponent) { return std::pow(10, exponent); }

TEST(ValueSpace, TheDataOverruleTheName) {
  EXPECT_EQ(choose_space("chlor_a", {{"long_name", "Chlorophyll-a (not log-transformed)"}}, raise_ten).transform,
            Transform::log10);
  for (const char* long_name : {"Chlorophyll-a (not log-transformed)", "Bias-corrected chlorophyll",
                                "Chlorophyll from a normalised difference"}) {
    EXPECT_EQ(choose_space("v", {{"long_name", long_name}}, [](double value) { return 3 + value; }).transform,
              Transform::log10)
        << long_name;
  }
  const ValueSpace logarithms = choose_space("CHL_NN", {}, std::identity());
  EXPECT_EQ(logarithms.transform, Transform::none);
  EXPECT_LT(logarithms.physical_range.lowest, -100);
  EXPECT_EQ(choose_space("ci", {}, raise_ten).transform, Transform::log10);
  EXPECT_EQ(choose_space("height", {}, [](double value) { return 10 + value; }).transform, Transform::none);
  EXPECT_EQ(choose_space("lake", {{"units", "degC"}}, raise_ten).transform, Transform::none);
}

TEST(ValueSpace, TheRangeFollowsTheUnitsAndADetectionLimit) {
  const auto add = [](double offset) { return [=](double value) { return offset + value; }; };
  EXPECT_EQ(choose_space("sst", {{"units", "degree_C"}}, add(3)).physical_range.lowest, -2);
  EXPECT_EQ(choose_space("sst", {{"units", "kelvin"}}, add(276)).physical_range.lowest, 271.15);
  EXPECT_GT(choose_space("sst", {{"units", "degree_C"}}, add(276)).physical_range.highest, 1000);
  EXPECT_EQ(choose_space("o2", {}, add(2.2)).physical_range.lowest, 0);
  EXPECT_LT(choose_space("sst_anomaly", {}, add(0)).physical_range.lowest, -100);
  EXPECT_EQ(choose_space("ci", {}, [](double value) { return std::max(0.3, raise_ten(value)); }).physical_range.lowest,
            0.3);
}

TEST(ValueScreening, FindsNothingInQuantisedCensoredOrSaturatedFields) {
  TimeAxis time{std::vector<double>(30)};
  std::ranges::iota(time.days, 0);
  for (Index seed = 0; seed < 40; ++seed) {
    const Random random = Random(seed).branch(1);
    const double quantum = raise_ten(-3 * random.uniform(0)) / 4;
    const double low = -3 + (3 * random.uniform(1));
    const double high = 1 + (2 * random.uniform(2));
    const bool log_normal = seed % 2 == 0;
    const auto convert = [=](double value) {
      value = std::clamp(quantum * std::round(value / quantum), low, high);
      return log_normal ? raise_ten(value / 2) : value;
    };
    const io::ValueSample sample = sample_field(convert, seed);
    const Quantity quantity = find_quantity({.name = log_normal ? "chl" : "v"});
    const io::MissingCodes codes = io::find_missing_codes(sample, quantity, io::CodeScreening::all);
    EXPECT_TRUE(codes.certain.empty() && codes.ambiguous.empty()) << seed;
    EXPECT_FALSE(io::find_scale_jump(sample, quantity, time)) << seed;
  }
}

}  // namespace
}  // namespace halocline
