#include <algorithm>
#include <cmath>
#include <filesystem>
#include <format>
#include <fstream>
#include <regex>
#include <string>
#include <utility>
#include <vector>

#include "core/index.h"
#include "support/command.h"
#include "support/cube_file.h"
#include "support/netcdf.h"

namespace halocline::test {
namespace {

using testing::HasSubstr;
using Fill = CommandTest;

constexpr const char* kQuick = " --set trees=12 --set rows=6000 --set worker_rows=500";

/// Observations are kept but for a few outliers, water is filled and flagged, and land is empty.
void expect_complete(const std::string& input, const std::string& output, const std::string& name) {
  const std::vector<double> given = read_values(input, name);
  const std::vector<double> water = read_values(input, "mask");
  const std::vector<double> filled = read_values(output, name);
  const std::vector<double> flags = read_values(output, name + "_flag");
  ASSERT_EQ(filled.size(), given.size());
  const auto outlier_count = std::ranges::count(flags, 6);
  EXPECT_LE(500 * outlier_count, std::ranges::count(flags, 2));
  const std::vector<double> rejected =
      outlier_count > 0 ? read_values(output, name + "_rejected") : std::vector<double>();
  std::vector<bool> ever_seen(water.size());
  for (std::size_t cell = 0; cell < given.size(); ++cell) {
    if (!std::isnan(given[cell])) ever_seen[cell % water.size()] = true;
  }
  for (std::size_t cell = 0; cell < given.size(); ++cell) {
    if (water[cell % water.size()] != 1) {
      ASSERT_TRUE(std::isnan(filled[cell]) && flags[cell] == 0) << cell;
    } else if (std::isnan(given[cell])) {
      ASSERT_TRUE(std::isfinite(filled[cell]) && flags[cell] >= (ever_seen[cell % water.size()] ? 4 : 5)) << cell;
    } else if (flags[cell] == 6) {
      ASSERT_TRUE(std::isfinite(filled[cell]) && rejected.at(cell) == given[cell]) << cell;
    } else {
      ASSERT_TRUE(filled[cell] == given[cell] && flags[cell] == 2) << cell;
    }
  }
}

double log_error(const std::string& filled, const std::string& truth, const std::string& cloudy) {
  const std::vector<double> estimates = read_values(filled, "chlor_a");
  const std::vector<double> answers = read_values(truth, "chlor_a");
  const std::vector<double> given = read_values(cloudy, "chlor_a");
  double squares = 0;
  double count = 0;
  for (std::size_t cell = 0; cell < given.size(); ++cell) {
    if (!std::isnan(given[cell]) || std::isnan(answers[cell])) continue;
    squares += std::pow(std::log10(estimates[cell] / answers[cell]), 2);
    ++count;
  }
  return std::sqrt(squares / count);
}

TEST_F(Fill, SynthHasTheSharesAskedForOnAnyRankCount) {
  halocline("synth --shape 60,90,110 --water 0.3 --missing 0.7 -o a.nc --truth truth.nc");
  halocline("synth --shape 60,90,110 --water 0.3 --missing 0.7 -o b.nc --format cdf5", 3);
  EXPECT_TRUE(identical(read_values("a.nc", "chlor_a"), read_values("b.nc", "chlor_a")));
  halocline("synth --shape 60,90,110 --water 0.3 --missing 0.7 --skip-dates 58 -o end.nc");
  const std::vector<double> all = read_values("a.nc", "chlor_a");
  EXPECT_TRUE(identical(read_values("end.nc", "chlor_a"), {all.end() - (std::ptrdiff_t{2} * 90 * 110), all.end()}));
  const auto valid = [](const char* file) {
    return static_cast<double>(
        std::ranges::count_if(read_values(file, "chlor_a"), [](double value) { return value > 0; }));
  };
  EXPECT_NEAR(valid("truth.nc") / (60 * 90 * 110), 0.3, 0.02);
  EXPECT_NEAR(valid("a.nc") / valid("truth.nc"), 0.3, 0.02);
}

TEST_F(Fill, TreesImproveOnTheFirstGuessWhichBeatsIdw) {
  halocline("synth --shape 60,70,90 -o in.nc --truth truth.nc");
  std::vector<double> errors;
  for (const std::string options : {"--set rows=40000", "--set rows=1", "--method idw"}) {
    halocline("fill in.nc --mask in.nc -o out.nc " + options);
    expect_complete("in.nc", "out.nc", "chlor_a");
    errors.push_back(log_error("out.nc", "truth.nc", "in.nc"));
    EXPECT_THAT(halocline("score out.nc --truth truth.nc"), HasSubstr(std::format("rmse {:.4f}", errors.back())));
  }
  EXPECT_LT(errors[0], 0.97 * errors[1]);
  EXPECT_LT(errors[1], errors[2]);
}

TEST_F(Fill, ScoreGivesTheShareOfVarianceThatIsKeptAtEachScale) {
  CubeFile{.lon = {0, 1, 2, 3, 4}, .values = {0, 4, 2, 6, 9}}.write("truth.nc");
  CubeFile{
      .lon = {0, 1, 2, 3, 4},
      .values = {2, 2, 4, 4, 9},
      .declarations =
          R"(byte v_flag(time, lat, lon); v_flag:flag_meanings = "land ice observed other_sensor filled extrapolated";)",
      .data = "v_flag = 4, 4, 4, 4, 2;"}
      .write("filled.nc");
  EXPECT_THAT(halocline("score filled.nc --truth truth.nc"),
              HasSubstr("mean 1.000  summarized 1.000  variance 0.20  1 px 0.11  2 px 1.00\n"));
}

TEST_F(Fill, GivesOneAnswerForAnyRanksThreadsVectorsAndFormat) {
  halocline("synth --shape 24,61,83 -o in.nc");
  for (const std::string& method :
       {std::string("cloudboost") + kQuick, std::string("xgboost") + kQuick, std::string("idw"),
        std::string("extra-trees --set trees=7 --set rows=3000"), std::string("knn --set rows=1000")}) {
    const std::string fill = "fill in.nc --mask in.nc#mask --method " + method;
    halocline(fill + " --threads 1 -o first.nc");
    expect_complete("in.nc", "first.nc", "chlor_a");
    const auto expect_same = [&](const std::string& options, int ranks) {
      halocline(std::format("{} -o out.nc {}", fill, options), ranks);
      for (const char* variable : {"chlor_a", "chlor_a_lower", "chlor_a_upper", "chlor_a_flag"}) {
        EXPECT_TRUE(identical(read_values("out.nc", variable), read_values("first.nc", variable)))
            << method << options << " on " << ranks << ": " << variable;
      }
    };
    expect_same("--threads 2", 1);
    expect_same("--threads 2", 2);
    expect_same("--format cdf5", 3);
    expect_same("--threads 1", 5);
    for (const char* vectors : {"baseline", "avx2"}) {
      setenv("HALOCLINE_VECTORS", vectors, 1);
      expect_same("", 1);
      unsetenv("HALOCLINE_VECTORS");
    }
  }
}

TEST_F(Fill, TheLeastMemoryThatItAsksForGivesTheSameAnswer) {
  halocline("synth --shape 150,100,130 --missing 0.5 -o in.nc");
  const std::string fill = std::string("fill in.nc") + kQuick;
  halocline(fill + " -o roomy.nc");
  std::string memory = "1M";
  int refusals = 0;
  for (Outcome outcome{}; (outcome = run(std::format("{} -o tight.nc --memory {}", fill, memory))).status != 0;
       ++refusals) {
    std::smatch advice;
    ASSERT_TRUE(refusals < 4 && std::regex_search(outcome.text, advice, std::regex(R"(needs (\d+M) for each rank)")))
        << outcome.text;
    memory = advice[1];
  }
  EXPECT_GT(refusals, 0);
  EXPECT_TRUE(identical(read_values("tight.nc", "chlor_a"), read_values("roomy.nc", "chlor_a")));
}

TEST_F(Fill, OddCubesAllFill) {
  // A single date, a single row, a single column, a single pixel, a clear cube, and one that is mostly wholly cloudy.
  for (const std::string shape : {"1,60,60 --missing 0.4", "30,1,70", "30,70,1", "40,1,1 --water 1",
                                  "6,30,30 --missing 0", "50,20,20 --missing 0.98"}) {
    halocline("synth -o in.nc --shape " + shape);
    for (const auto& [method, ranks] :
         {std::pair{"cloudboost --set trees=5", 3}, {"xgboost --set trees=5", 1}, {"idw", 2}}) {
      SCOPED_TRACE(shape + " " + method);
      halocline(std::format("fill in.nc --mask in.nc -o out.nc --method {}", method), ranks);
      expect_complete("in.nc", "out.nc", "chlor_a");
    }
  }
}

TEST_F(Fill, AConstantFieldStaysConstant) {
  write_cdl("in.nc", R"(dimensions: time = 2; y = 2; x = 3; variables: float sst(time, y, x); sst:_FillValue = -1.f;
                        data: sst = 7.3, _, 7.3, 7.3, _, 7.3,  _, 7.3, _, _, 7.3, _;)");
  EXPECT_THAT(halocline("fill in.nc -o out.nc", 2), HasSubstr("first guess"));
  for (const std::string method : {"cloudboost", "xgboost", "idw"}) {
    halocline("fill in.nc -o out.nc --method " + method);
    EXPECT_THAT(read_values("out.nc", "sst"), testing::Each(7.3F)) << method;
  }
}

TEST_F(Fill, AnOutputAsInputCountsOnlyItsObservations) {
  halocline("synth --shape 10,30,40 -o in.nc");
  halocline("fill in.nc -o once.nc --method xgboost --set trees=3");
  halocline("fill once.nc -o twice.nc --method idw");
  halocline("fill in.nc -o direct.nc --method idw");
  EXPECT_TRUE(identical(read_values("twice.nc", "chlor_a"), read_values("direct.nc", "chlor_a")));
}

TEST_F(Fill, RecordsItsSettingsFromFileAndCommandLine) {
  halocline("synth --shape 4,20,20 --missing 0.3 -o in.nc");
  std::ofstream("idw.toml") << "power = 3.5\nneighbours = 4\n";
  halocline("fill in.nc -o out.nc --method idw --settings idw.toml --set neighbours=5");
  EXPECT_THAT(header_of("out.nc"),
              testing::AllOf(HasSubstr("power=3.5 neighbours=5"), HasSubstr("halocline fill in.nc -o out.nc"),
                             HasSubstr("chlor_a:_DeflateLevel = 1"), HasSubstr("chlor_a:units = \"mg m-3\"")));
  std::ofstream("idw.toml") << "power = 3.5\nneighbors = 4\n";
  expect_refusal("fill in.nc -o out.nc --method idw --settings idw.toml",
                 {"idw.toml, line 2", "did you mean 'neighbours'"});
}

TEST_F(Fill, RealCasesAreFilledWithinTheirErrorBounds) {
  SKIP_WITHOUT_SHARED_DATA();
  // Bounds for one seed, a little above the means in docs/accuracy.md.
  for (const auto& [name, variable, bound] : {std::tuple{"alboran_sst", "sst", 0.29},
                                              {"bc_chl_2021", "chlor_a", 0.18},
                                              {"midatlantic_sst", "sst", 0.70},
                                              {"pacific_sst", "sst", 0.34}}) {
    const std::filesystem::path directory = shared_data("cases") / name;
    halocline(std::format("fill {0} --mask {0}#mask -o out.nc", quote(directory / "gappy.nc")), 2);
    expect_complete(directory / "gappy.nc", "out.nc", variable);
    EXPECT_LT(std::stod(halocline("score out.nc --truth " + quote(directory / "hidden.nc")).substr(5)), bound) << name;
    const double held = coverage("out.nc", read_values(directory / "hidden.nc", variable), variable);
    EXPECT_TRUE(held > 0.84 && held < 0.96) << name << ": " << held;
  }
}

}  // namespace
}  // namespace halocline::test
