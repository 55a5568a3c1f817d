#include <cmath>
#include <format>
#include <fstream>
#include <nlohmann/json.hpp>
#include <string>

#include "support/command.h"

namespace halocline::test {
namespace {

using nlohmann::json;

class RealFiles : public CommandTest {
 protected:
  static std::string get_path(const std::string& file) { return quote(shared_data("grids/" + file)); }

  static json expect_values(const std::string& arguments, const json& expected) {
    SCOPED_TRACE(arguments);
    json found = json::parse(halocline("info --json " + arguments));
    EXPECT_EQ(found["valid_cells"], expected["valid_cells"]);
    for (const char* key : {"min", "max", "mean"}) {
      if (expected[key].is_null()) {
        EXPECT_TRUE(found[key].is_null());
      } else {
        EXPECT_NEAR(found[key], expected[key], 2e-6 * std::abs(expected[key].get<double>())) << key;
      }
    }
    return found;
  }
};

TEST_F(RealFiles, InfoAgreesWithAnIndependentReader) {
  SKIP_WITHOUT_SHARED_DATA();
  for (const json& entry : json::parse(std::ifstream(shared_data("grids/expected.json")))) {
    std::string arguments = "--var " + quote(entry["var"]);
    for (const std::string file : entry["files"]) arguments += " " + get_path(file);
    SCOPED_TRACE(arguments);
    const json found = expect_values(arguments, entry);
    EXPECT_EQ(found["var"], entry["var"]);
    EXPECT_EQ(found["shape"], entry["shape"]);
    EXPECT_EQ(found["units"], entry.value("units", ""));
    if (entry["first_time"].is_null()) {
      EXPECT_TRUE(found["first_time"].is_null());
    } else {
      EXPECT_THAT(found["first_time"].get<std::string>(),
                  testing::StartsWith(entry.value<std::string>("date_in_name", entry["first_time"]).substr(0, 19)));
    }
    if (entry.contains("quality_level_5")) expect_values(arguments + " --min-quality 5", entry["quality_level_5"]);
    if (entry.contains("codes_1_to_249")) expect_values(arguments + " --valid-range 1,249", entry["codes_1_to_249"]);
    const json clipped = entry.value("clipped", json::object());
    for (const auto& [mask, expected] : clipped.items())
      EXPECT_EQ(expect_values(arguments + " --mask " + get_path(mask), expected)["water_pixels"],
                expected["centres_inside"]);
  }
}

TEST_F(RealFiles, AShapefileInUtmHoldsTheSamePixelsAsItsTwinInDegrees) {
  SKIP_WITHOUT_SHARED_DATA();
  const auto masked = [](const std::string& mask) {
    return halocline(std::format("info --json {} --mask {}", get_path("chesapeake_grids/coraltemp_monthly_2022.nc"),
                                 get_path("chesapeake_boundary/" + mask)));
  };
  EXPECT_EQ(masked("chesapeake_regions_utm18n.shp"), masked("chesapeake_regions.geojson"));
}

}  // namespace
}  // namespace halocline::test
