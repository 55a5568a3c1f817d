#include <array>
#include <cmath>
#include <filesystem>
#include <format>
#include <fstream>
#include <functional>
#include <numeric>
#include <string>
#include <utility>
#include <vector>

#include "core/random.h"
#include "io/dineof/dineof_array.h"
#include "support/command.h"
#include "support/netcdf.h"

namespace halocline::test {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr Index kDates = 12;
constexpr Index kRows = 18;
constexpr Index kColumns = 20;
constexpr Index kPixels = kRows * kColumns;

bool is_land(Index pixel) { return pixel % kColumns == 0; }
bool is_seen(Index cell) { return cell < kPixels || Random(1).uniform(cell) < 0.7; }

/// Two modes about a mean.
double truth(Index cell) {
  const auto t = static_cast<double>(floor_div(cell, kPixels));
  const auto y = static_cast<double>(cell / kColumns % kRows);
  return 290 + (2 * std::sin(0.5 * t) * std::cos(0.3 * y)) +
         (std::cos(0.8 * t) * std::sin(0.32 * static_cast<double>(cell % kColumns)));
}

std::string list_of(Index count, const std::function<double(Index)>& value) {
  std::string text;
  for (Index i = 0; i < count; ++i)
    text += (i > 0 ? "," : "") + (std::isnan(value(i)) ? "NaN" : std::format("{}", value(i)));
  return text;
}

std::string get_text(const std::string& path) { return shell("cat " + path).text; }
std::vector<double> gher_values(const std::string& name) { return io::DineofArray({}, name, ".").read_all(); }

/// The root mean square error in the gaps. Land must be missing, and water filled.
double gap_error(const std::vector<double>& filled) {
  double squares = 0;
  double count = 0;
  for (Index cell = 0; cell < kDates * kPixels; ++cell) {
    EXPECT_EQ(std::isnan(filled.at(cell)), is_land(cell));
    if (is_land(cell) || is_seen(cell)) continue;
    squares += std::pow(filled[cell] - truth(cell), 2);
    ++count;
  }
  return std::sqrt(squares / count);
}

class DineofCommand : public CommandTest {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    const auto index = [](Index i) { return static_cast<double>(i); };
    write_cdl("in.nc", std::format(R"(dimensions: time = {}; lat = {}; lon = {}; pair = 2; point = 2;
      variables: double sst(time, lat, lon); sst:units = "K"; byte mask(lat, lon); float lat(lat); float lon(lon);
      double time(time); time:units = "days since 2020-01-01";
      int clouds(pair, point); int far(pair, point); int twice(pair, point);
      data: sst = {}; mask = {}; time = {}; lat = {}; lon = {};
      clouds = 20, 1, 1, 1; far = 5, 343, 1, 1; twice = 7, 7, 1, 1;)",
                                   kDates, kRows, kColumns,
                                   list_of(kDates * kPixels,
                                           [](Index cell) { return is_seen(cell) ? truth(cell) : std::nan(""); }),
                                   list_of(kPixels, [](Index pixel) { return is_land(pixel) ? 0 : 1; }),
                                   list_of(kDates, index), list_of(kRows, index), list_of(kColumns, index)));
  }

  /// `changes` start on line 18, and win over the lines before.
  static void write_init(const std::string& changes = "") {
    std::ofstream("dineof.init") << "data = ['in.nc#sst']\nmask = ['in.nc#mask']\ntime = 'in.nc#time'\nalpha = 0.001\n"
                                    "numit = 3\nneini = 1\nnev = 3\nnitemax = 300\ntoliter = 1e-3\nrec = 1\neof = 1\n"
                                    "norm = 0\nOutput = 'Output/'\nresults = ['out.nc#sst']\nEOF.U = ['eof.nc#U']\n"
                                    "EOF.V = 'eof.nc#V'\nEOF.Sigma = 'eof.nc#Sigma'\n"
                                 << changes << "\nseed = 1\n";
  }
  static std::string dineof(const std::string& changes = "", int ranks = 1) {
    write_init(changes);
    return halocline("dineof dineof.init", ranks);
  }
};

TEST_F(DineofCommand, TheFortranExampleRunsUnchanged) {
  SKIP_WITHOUT_SHARED_DATA();
  const std::filesystem::path example = shared_data("grids/dineof_small");
  for (const char* name : {"dineof.init", "alboranSST_small.nc"})
    std::filesystem::copy(example / name, name, std::filesystem::copy_options::overwrite_existing);
  halocline("dineof dineof.init");
  const int modes = std::stoi(get_text("Output/neofretained.val"));
  EXPECT_THAT(modes, testing::AnyOf(2, 3));
  EXPECT_NEAR(read_values("Output/DINEOF_diagnostics.nc", "valc").at(modes - 1), 0.4445, 0.05 * 0.4445);
  EXPECT_EQ(get_text("Output/meandata.val"), get_text(example / "Reference/meandata.val"));
  for (const char* name : {"valc.dat", "valosclast.dat", "CVpoints_initial.dat", "CVpoints_best_estimate.dat"})
    EXPECT_EQ(shell(std::format("cmp -n 116 Output/{0} {1}/Reference/{0}", name, quote(example.string()))).status, 0)
        << name;
  EXPECT_NEAR(read_values("Output/eof.nc", "Sigma")[0] / read_values(example / "Reference/eof.nc", "Sigma")[0], 1,
              0.03);
}

TEST_F(DineofCommand, RanksAndSolversAgreeAndTheModesGiveTheResult) {
  dineof();
  const std::vector<double> filled = read_values("out.nc", "sst");
  const std::vector<double> withheld = gher_values("Output/CVpoints_initial.dat");
  EXPECT_LT(gap_error(filled), 0.05);
  EXPECT_THAT(header_of("out.nc"),
              testing::AllOf(HasSubstr("sst(time, lat, lon)"), HasSubstr("days since 2020"), HasSubstr("\"K\"")));
  const std::vector<double> maps = read_values("eof.nc", "U");
  const std::vector<double> series = read_values("eof.nc", "V");
  const std::vector<double> values = read_values("eof.nc", "Sigma");
  const auto sum_of_modes = [&](Index date, Index pixel) {
    double sum = 0;
    for (Index mode = 0; mode < std::ssize(values); ++mode)
      sum += maps[(mode * kPixels) + pixel] * values[mode] * series[(mode * kDates) + date];
    return sum;
  };
  EXPECT_NEAR(sum_of_modes(5, 47) - sum_of_modes(0, 1), filled[(5 * kPixels) + 47] - filled[1], 1e-9);

  for (const auto& [ranks, solver] :
       {std::pair{2, "subspace"}, {3, "subspace"}, {5, "subspace"}, {1, "exact"}, {4, "exact"}}) {
    dineof(std::format("solver = '{}'", solver), ranks);
    const double tolerance = solver == std::string("exact") ? 1e-3 : 1e-6;
    EXPECT_THAT(read_values("out.nc", "sst"), testing::Pointwise(testing::NanSensitiveDoubleNear(tolerance), filled));
    EXPECT_THAT(gher_values("Output/CVpoints_initial.dat"), testing::Pointwise(testing::DoubleNear(1e-9), withheld));
  }
}

TEST_F(DineofCommand, CloudRowsRunAlongYAndTheirObservationsComeBack) {
  dineof("clouds = 'in.nc#clouds'\nrec = 0", 2);
  // The first column is land, so row 1 is x = 1, y = 0, and row 20 is x = 2, y = 1.
  const std::vector<double> withheld = gher_values("Output/CVpoints_initial.dat");
  EXPECT_NEAR(withheld.at(0) - withheld.at(1), truth(kColumns + 2) - truth(1), 1e-4);
  const std::vector<double> filled = read_values("out.nc", "sst");
  for (Index cell = 0; cell < kDates * kPixels; ++cell) {
    if (is_seen(cell) && !is_land(cell)) {
      ASSERT_EQ(filled[cell], truth(cell));
    }
  }
}

TEST_F(DineofCommand, VariablesOnTwoGridsShareAFileAndGherGoesBothWays) {
  dineof("results = ['first.gher']");
  dineof(
      "data = ['in.nc#sst','first.gher(3:12,2:9,:)']\nmask = ['in.nc#mask','in.nc#mask(3:12,2:9)']\nnorm = 1\n"
      "results = ['out.nc#sst','out.nc#part']\nEOF.U = ['eof.nc#U','part.gher']",
      3);
  EXPECT_LT(gap_error(read_values("out.nc", "sst")), 0.1);
  const std::vector<double> part = read_values("out.nc", "part");
  ASSERT_EQ(part.size(), kDates * 80);
  EXPECT_NEAR(part[80 + 11], truth(kPixels + (2 * kColumns) + 3), 0.1);
}

TEST_F(DineofCommand, AResultsFileKeepsWhatElseItHolds) {
  write_cdl("out.nc", "dimensions: lat = 2; variables: int lat(lat); int other(lat); data: other = 4, 5;");
  dineof("nev = 1");
  dineof();
  EXPECT_THAT(read_values("out.nc", "other"), testing::ElementsAre(4, 5));
  EXPECT_LT(gap_error(read_values("out.nc", "sst")), 0.05);
  dineof("results = ['out.nc#again']");
  EXPECT_THAT(header_of("out.nc"), HasSubstr("again(time_2, lat_2, lon_2)"));
  write_init("results = ['out.nc#other']");
  expect_refusal("dineof dineof.init", {"line 18", "results", "another shape"});
}

TEST_F(DineofCommand, EachFaultNamesItsKeyAndLine) {
  for (const auto& [line, cause] :
       std::initializer_list<std::pair<std::string, std::string>>{{"nitmax = 3", "nitemax"},
                                                                  {"mask = ['in.nc#mask(2:end,:)']", "19 x 18"},
                                                                  {"alpha = 0.6", "unstable"},
                                                                  {"nev = 12", "at most 11"},
                                                                  {"clouds = 'in.nc#far'", "from 1 to 342"},
                                                                  {"clouds = 'in.nc#twice'", "repeats"},
                                                                  {"time = 'in.nc#lon'", "20 values"},
                                                                  {"data = ['in.nc']", "#VARIABLE"},
                                                                  {"data = ['in.nc#sts']", "sst"},
                                                                  {"EOF.V = 'in.nc#V'", "also an input"},
                                                                  {"results = ['eof.nc#V']", "another output"}}) {
    write_init(line);
    expect_refusal("dineof dineof.init", {"dineof.init, line 18", line.substr(0, line.find(' ')), cause},
                   line.starts_with("clouds") ? 2 : 1);
  }
}

TEST_F(DineofCommand, FailureToConvergeIsReported) {
  EXPECT_THAT(dineof(), Not(HasSubstr("not converge")));
  EXPECT_THAT(dineof("nitemax = 2"), HasSubstr("did not converge with 1, 2, 3 modes"));
  EXPECT_THAT(halocline("fill in.nc --var sst --method dineof --set nitemax=2 -o filled.nc"),
              HasSubstr("did not converge"));
}

TEST_F(DineofCommand, FillWritesTheModesThatMakeItsEstimates) {
  const std::string fill = "fill in.nc --var sst --mask in.nc#mask --method dineof -o filled.nc ";
  halocline(fill + "--set solver=exact --set nev=4 --eofs eofs.nc", 2);
  const std::vector<double> filled = read_values("filled.nc", "sst");
  EXPECT_LT(gap_error(filled), 0.05);
  const auto [maps, series, values] =
      std::array{read_values("eofs.nc", "spatial_modes"), read_values("eofs.nc", "temporal_modes"),
                 read_values("eofs.nc", "singular_values")};
  const double offset = read_values("eofs.nc", "offset").at(0);
  for (Index cell = 0; cell < kDates * kPixels; ++cell) {
    if (is_land(cell) || is_seen(cell)) continue;
    double sum = offset;
    for (Index mode = 0; mode < std::ssize(values); ++mode)
      sum += maps[(mode * kPixels) + (cell % kPixels)] * values[mode] * series[(mode * kDates) + (cell / kPixels)];
    ASSERT_NEAR(sum, filled[cell], 1e-4);
  }
  const std::vector<double> shares = read_values("eofs.nc", "explained_variance");
  EXPECT_NEAR(std::reduce(shares.begin(), shares.end()), 100, 0.5);
  EXPECT_EQ(read_values("eofs.nc", "spectrum").size(), kDates);
  EXPECT_THAT(header_of("eofs.nc"), testing::AllOf(HasSubstr("cv_error(cv_alpha, cv_modes)"),
                                                   HasSubstr("float lat(lat)"), HasSubstr("days since 2020")));
  expect_refusal(fill + "--set nev=12", {"nev", "at most 11"});
}

}  // namespace
}  // namespace halocline::test
