#include "prepare/transform.h"

#include <gtest/gtest.h>

#include <cmath>
#include <string>
#include <vector>

namespace halocline {
namespace {

Transform automatic(const std::string& name, const io::Attributes& attributes, const std::string& file = "cube.nc") {
  return choose_transform("auto", {.file = file, .name = name, .attributes = attributes});
}

TEST(Transform, AutoTakesLogarithmsOfLogNormalQuantitiesOnly) {
  for (const char* name : {"chlor_a", "CHL", "chla", "Kd_490", "KD490", "SPM", "turbidity"})
    EXPECT_EQ(automatic(name, {}), Transform::log10) << name;
  EXPECT_EQ(automatic("v", {{"standard_name", "mass_concentration_of_chlorophyll_a_in_sea_water"}}), Transform::log10);
  EXPECT_EQ(automatic("band_1", {}, "A2021.L3m.CHL.nc"), Transform::log10);
  for (const char* name : {"sst", "salinity", "log_chl", "chl_anomaly", "chlorinity"})
    EXPECT_EQ(automatic(name, {}), Transform::none) << name;
  EXPECT_EQ(automatic("sst", {}, "chl_and_sst.nc"), Transform::none);
  EXPECT_EQ(automatic("Rrs_667", {}, "modis_chl_rrs.nc"), Transform::none);
  EXPECT_EQ(automatic("band_1", {}, "chl/cube.nc"), Transform::none);
}

TEST(Transform, ItsInverseIsAsExactAsAFloat) {
  std::vector<float> values;
  for (int i = -3000; i <= 3000; ++i) values.push_back(static_cast<float>(i) / 100);
  std::vector<float> inverted = values;
  invert(Transform::log10, inverted);
  for (std::size_t i = 0; i < values.size(); ++i) ASSERT_NEAR(inverted[i] / std::pow(10.0, values[i]), 1, 1.3e-7);
}

}  // namespace
}  // namespace halocline
