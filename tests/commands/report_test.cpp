#include <unistd.h>

#include <filesystem>
#include <format>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "support/command.h"
#include "support/cube_file.h"
#include "support/netcdf.h"
#include "support/text_files.h"

namespace halocline::test {
namespace {

using nlohmann::json;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsSupersetOf;
using testing::Not;
using Report = CommandTest;
using Strings = std::vector<std::string>;

constexpr const char* kLand = "cfcbc2ff";
constexpr const char* kGapColour = "ffffffff";

/// Three dates of 2 x 3 pixels, north first, with land in the north-west.
void write_small_cube(const std::string& attributes) {
  write_cdl("in.nc", std::format(R"(
    dimensions: time = 3; lat = 2; lon = 3;
    variables:
      double time(time); time:units = "days since 2021-01-30";
      float lat(lat); lat:units = "degrees_north";
      float lon(lon); lon:units = "degrees_east";
      float sst(time, lat, lon); sst:_FillValue = -1.f; {}
    data: time = 0, 1, 2; lat = 41, 40; lon = 1, 2, 3;
      sst = _, 10, _, 20, 15, 15,   _, 12, 13, _, _, _,   _, _, 20, 10, _, _;)",
                                 attributes));
}

class Browser : public CommandTest {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    if (shell("command -v chromium").status != 0) GTEST_SKIP() << "chromium is not on PATH";
  }

  /// What report_probe.js sees in the page, with no host in reach.
  static json open(const std::string& page) {
    write_text("probed.html", read_text(page) + "<script>" +
                                  read_text(get_source_directory() / "tests/commands/report_probe.js") + "</script>");
    const std::string dom =
        shell(std::format(
                  "chromium --headless --disable-gpu --disable-quic --no-first-run --disable-background-networking "
                  "--disable-component-update --disable-sync --host-resolver-rules='MAP * ~NOTFOUND' "
                  "--user-data-dir=profile {} "
                  "--window-size=1280,900 --timeout=60000 --dump-dom \"file://$PWD/probed.html\" "
                  "2>browser.log",
                  geteuid() == 0 ? "--no-sandbox" : ""))
            .text;
    const std::size_t result = dom.rfind(R"(<script id="probe")");
    if (result == std::string::npos) throw std::runtime_error("the page did not finish: " + read_text("browser.log"));
    const std::size_t first = dom.find('{', result);
    json seen = json::parse(dom.substr(first, dom.find("</script>", first) - first));
    EXPECT_EQ(seen["errors"], json::array());
    EXPECT_TRUE(seen["fits"]);
    EXPECT_EQ(seen["saved"].size(), seen["figures"].size() + 1);
    return seen;
  }
};

TEST_F(Browser, TheSliderShowsEachDateWithNorthUpAndFiguresCanBeSaved) {
  write_small_cube(R"(sst:units = "degC";)");
  halocline("fill in.nc --method idw -o out.nc");
  halocline("report out.nc -o report.html");
  const json seen = open("report.html");
  // The ends of viridis, for 10 and 20 degrees.
  const auto dark = testing::StartsWith("440");
  const auto bright = testing::StartsWith("fbe");
  const json& first = seen["frames"][0];
  const json& last = seen["frames"][1];
  EXPECT_EQ(first["label"], "2021-01-30");
  EXPECT_EQ(last["label"], "2021-02-01");
  EXPECT_THAT(Strings(first["maps"][0]),
              ElementsAre(kLand, dark, kGapColour, bright, Not(kGapColour), Not(kGapColour)));
  EXPECT_THAT(Strings(last["maps"][0]), ElementsAre(kLand, kGapColour, bright, dark, kGapColour, kGapColour));
  EXPECT_THAT(Strings(last["maps"][1]),
              ElementsAre(kLand, Not(kGapColour), bright, dark, Not(kGapColour), Not(kGapColour)));
  EXPECT_THAT(Strings(last["maps"][2]),
              ElementsAre(kLand, Not(kGapColour), kGapColour, kGapColour, Not(kGapColour), Not(kGapColour)));
  EXPECT_EQ(seen["saved"].back()["name"], "observed-2021-02-01.png");
  EXPECT_EQ(seen["saved"].back()["width"], 4 * seen["saved"].front()["width"].get<int>());
}

TEST_F(Browser, NamesAndAttributesStayText) {
  const std::string words = "</title></text></svg><script>document.title=1</script><b id='x'>{{ title }} &amp;";
  write_small_cube(std::format(R"(sst:long_name = "{0}"; sst:units = "{0}\001\""; :comment = "{0}";)", words));
  std::filesystem::rename("in.nc", "<i>.nc");
  halocline("validate '<i>.nc' --methods idw --hide share -o .");
  halocline("report '<i>.nc' -o cube.html");
  for (const char* page : {"cube.html", "report.html"}) {
    const json seen = open(page);
    EXPECT_THAT(seen["title"].get<std::string>(), testing::EndsWith(words));
    EXPECT_THAT(seen["text"].get<std::string>(), HasSubstr("<i>.nc"));
    // The page's own, and the probe.
    EXPECT_EQ(seen["scripts"], 2);
    EXPECT_THAT(Strings(seen["tags"]), Not(Contains(testing::AnyOf("b", "i"))));
  }
}

TEST_F(Browser, AValidationHasItsTableAndEveryFigure) {
  halocline("synth --shape 130,30,40 -o in.nc");
  halocline("validate in.nc --methods cloudboost,idw --set trees=10 --set rows=3000 -o out");
  const json seen = open("out/report.html");
  const std::vector<CsvRow> metrics = read_csv("out/metrics.csv");
  ASSERT_EQ(seen["table"].size(), metrics.size() + 1);
  for (std::size_t i = 0; i < metrics.size(); ++i) {
    const Strings row = seen["table"][i + 1];
    ASSERT_EQ(row.size(), seen["table"][0].size());
    EXPECT_EQ(row[0], metrics[i].at("method"));
    EXPECT_NEAR(std::stod(row[1]), std::stod(metrics[i].at("rmse")), 1e-3);
  }
  EXPECT_THAT(
      Strings(seen["figures"]),
      IsSupersetOf({"Error", "Coverage", "After hiding", "Filled", "Interval width", "Observed against estimated",
                    "Residuals", "Mean of the hidden cells by month", "Feature importance", "Error by distance",
                    "Share missing by date", "Share missing by pixel"}));
}

TEST_F(Report, CountsTheWaterOfTheMaskOrElseWhatWasObserved) {
  write_small_cube("");
  write_cdl("mask.nc",
            R"(dimensions: lat = 2; lon = 3; variables: float lat(lat); lat:units = "degrees_north";
    float lon(lon); lon:units = "degrees_east"; byte mask(lat, lon); data: lat = 41, 40; lon = 1, 2, 3; mask = 1, 1, 1, 0, 0, 0;)");
  for (const int ranks : {1, 3}) {
    halocline("report in.nc -o report.html", ranks);
    EXPECT_THAT(read_text("report.html"), HasSubstr("46.7% of the water cells"));
    halocline("report in.nc --mask mask.nc -o report.html", ranks);
    EXPECT_THAT(read_text("report.html"), HasSubstr("55.6% of the water cells"));
  }
}

TEST_F(Report, RefusesToReplaceItsInput) {
  write_small_cube("");
  std::filesystem::copy_file("in.nc", "cube");
  expect_refusal("report cube -o cube", {"cube", "also an input"});
  expect_refusal("report absent.nc -o report.html", {"absent.nc"}, 2);
}

}  // namespace
}  // namespace halocline::test
