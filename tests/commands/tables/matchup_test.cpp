#include <gmock/gmock.h>
#include <sys/inotify.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>
#include <format>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "core/random.h"
#include "support/command.h"
#include "support/cube_file.h"
#include "support/netcdf.h"
#include "support/text_files.h"

namespace halocline::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using Rule = std::function<double(double day, double lat, double lon)>;

std::vector<double> steps(double first, double step, int count) {
  std::vector<double> values(count);
  for (int i = 0; i < count; ++i) values[i] = first + (i * step);
  return values;
}

/// Days count from 1 January 2021.
void write_cube(const std::string& path, const std::vector<double>& days, const std::vector<double>& lat,
                const std::vector<double>& lon, const Rule& rule) {
  CubeFile cube{.time = days, .lat = lat, .lon = lon, .values = {}};
  for (const double day : days) {
    for (const double y : lat) {
      for (const double x : lon) cube.values.push_back(rule(day, y, x));
    }
  }
  cube.write(path);
}

std::vector<double> column_of(const std::string& path, const std::string& name) {
  std::vector<double> values;
  for (const CsvRow& row : read_csv(path))
    values.push_back(!row.contains(name) || row.at(name).empty() ? kGap : std::stof(row.at(name)));
  return values;
}

using Matchup = CommandTest;

TEST_F(Matchup, AppliesEachWindowRuleAndCountsItsLosses) {
  const double o = kGap;
  CubeFile{.time = {0, 1, 2}, .lat = {12, 11, 10}, .lon = {280, 281, 282}, .values = {10, 11, 12, 13, o, 14, o, 15, o,
                                                                                      1,  o,  o,  o,  1, o,  o, o,  1,
                                                                                      1,  1,  1,  1,  9, 1,  1, 1,  1}}
      .write("a.nc");
  write_text("s.csv",
             "time,lat,lon\n2021-01-01T23:00Z,11.2,-79.3\n2021-01-02,11,-79\n2021-01-03,11,-79\n2021-01-04,11,-79\n"
             "2021-01-01,11,79\n,11,-79\n");
  EXPECT_THAT(halocline("matchup s.csv --with a.nc -o out.csv"), HasSubstr("line 6, columns 'lat' and 'lon'"));
  EXPECT_THAT(column_of("out.csv", "v"), are({12.5, o, o, o, o, o}));
  for (const char* rule : {"matched", "too_few_valid", "too_variable", "no_image", "outside_grid", "no_place_or_time"})
    EXPECT_THAT(column_of("out.rules.csv", rule), are({1})) << rule;
  halocline("matchup s.csv --with a.nc --window 1 -o out.csv");
  EXPECT_THAT(column_of("out.csv", "v"), are({o, 1, 9, o, o, o}));
  write_text("far.csv", "time,lat,lon\n2021-01-01,-11,79\n");
  expect_refusal("matchup far.csv --with a.nc -o no.csv", {"far.csv", "line 2", "'lat'", "outside the grid"});
}

TEST_F(Matchup, TakesLagsAndTolerancesOfEachProduct) {
  const Rule day_number = [](double day, double, double) { return day == 12 ? kGap : day; };
  write_cube("daily.nc", steps(0, 1, 21), {10, 11}, {20, 21}, day_number);
  write_cube("hourly.nc", steps(19.5, 0.25, 4), {9, 12}, {19, 22}, day_number);
  write_cube("months.nc", {14, 45, 73}, {9, 12}, {19, 22}, day_number);
  write_text("s.csv", "time,lat,lon\n2021-01-20T17:00Z,10,20\n2021-01-20T15:00Z,10,20\n");
  const std::string command =
      "matchup s.csv --with d=daily.nc --with h=hourly.nc --with m=months.nc --window 1 --lags d=0,7,14 -o out.csv";
  halocline(command + " --tolerance h=2h");
  EXPECT_THAT(column_of("out.csv", "d_lag0"), are({19, 19}));
  EXPECT_THAT(column_of("out.csv", "d_lag7"), are({kGap, kGap}));
  EXPECT_THAT(column_of("out.csv", "d_lag14"), are({5, 5}));
  EXPECT_THAT(column_of("out.csv", "h"), are({19.75, kGap}));
  EXPECT_THAT(column_of("out.csv", "m"), are({14, 14}));
  halocline(command + " --tolerance d=1d");
  EXPECT_THAT(column_of("out.csv", "d_lag7"), are({13, 13}));
  halocline(command + " --lag-window d=3");
  EXPECT_THAT(column_of("out.csv", "d_lag0"), are({18, 18}));
  EXPECT_THAT(column_of("out.csv", "d_lag7"), are({10.5, 10.5}));
}

TEST_F(Matchup, TakesSurfaceAndBottomWithTheirDifference) {
  write_cdl("model.nc", R"(dimensions: time = 1; depth = 3; lat = 1; lon = 2;
    variables: double time(time); time:units = "days since 2021-01-01"; float depth(depth); depth:positive = "down";
      float lat(lat); lat:units = "degrees_north"; float lon(lon); lon:units = "degrees_east";
      float t(time, depth, lat, lon); t:_FillValue = -9.f;
    data: time = 0; depth = 0, 10, 20; lat = 10; lon = 20, 21; t = 25, 26, 20, 21, _, 12;)");
  write_text("s.csv", "date,lat,lon\n2021-01-01,10,20\n2021-01-01,10,21\n");
  halocline("matchup s.csv --with 'model.nc#t@both' --window 1 -o out.csv");
  EXPECT_THAT(column_of("out.csv", "t_bottom"), are({20, 12}));
  EXPECT_THAT(column_of("out.csv", "t_diff"), are({5, 14}));
}

TEST_F(Matchup, FindsPixelsByTheirOwnLatitudesAndLongitudes) {
  write_cdl("scene.nc", R"(dimensions: y = 2; x = 3;
    variables: float lat(y, x); lat:units = "degree_north"; float lon(y, x); lon:units = "degree_east";
      float Rrs_443(y, x);
    data: lat = 22.1, 22.11, 22.12, 22, 22.01, 22.02; lon = 114, 114.1, 114.2, 114.01, 114.11, 114.21;
      Rrs_443 = 1, 2, 3, 4, 5, 6;)");
  write_text("s.csv", "date,lat,lon\n2021-01-01,22.03,114.19\n2021-01-01,22.1,114.08\n2021-01-01,22.1,114.4\n");
  halocline("matchup s.csv --with 'scene.nc#Rrs_443' --window 1 -o out.csv");
  EXPECT_THAT(column_of("out.csv", "Rrs_443"), are({6, 2, kGap}));
}

TEST_F(Matchup, TakesTheEstimatesOfAFilledCube) {
  halocline("synth --shape 6,24,24 --water 1 --missing 0.6 -o cloudy.nc");
  halocline("fill cloudy.nc --method idw -o filled.nc");
  const std::vector<double> lat = read_values("filled.nc", "lat");
  const std::vector<double> lon = read_values("filled.nc", "lon");
  std::string text = "date,lat,lon\n";
  for (const double x : lon) text += std::format("2000-01-01,{},{}\n", lat[0], x);
  write_text("s.csv", text);
  halocline("matchup s.csv --with filled.nc --window 1 --tolerance any -o out.csv");
  const std::vector<double> filled = read_values("filled.nc", "chlor_a");
  EXPECT_THAT(column_of("out.csv", "chlor_a"), are({filled.begin(), filled.begin() + 24}));
}

/// How often each file of a directory is opened while `work` runs.
std::map<std::string, int> openings_in(const std::string& directory, const std::function<void()>& work) {
  const int watcher = inotify_init1(IN_NONBLOCK | IN_CLOEXEC);
  // Like events in a row would be merged.
  inotify_add_watch(watcher, directory.c_str(), IN_OPEN | IN_CLOSE);
  work();
  std::vector<char> events(1 << 20);
  const ssize_t size = read(watcher, events.data(), events.size());
  close(watcher);
  std::map<std::string, int> counts;
  inotify_event event{};
  for (ssize_t at = 0; at < size; at += static_cast<ssize_t>(sizeof event + event.len)) {
    std::memcpy(&event, &events[at], sizeof event);
    if (event.mask == IN_OPEN) ++counts[&events[at + sizeof event]];
  }
  return counts;
}

class MatchupOfFiles : public CommandTest {
 protected:
  /// The same images as cube.nc, and as one file each in images/, with samples at any time among them.
  static void write_series(const std::vector<double>& days) {
    const auto rule = [](double day, double y, double x) {
      const double noise = Random(std::llround(24 * day)).uniform(std::llround((100 * y) + x));
      return noise < 0.4 ? kGap : 1 + noise;
    };
    write_cube("cube.nc", days, steps(10, 1, 4), steps(20, 1, 5), rule);
    std::filesystem::remove_all("images");
    std::filesystem::create_directory("images");
    for (std::size_t at = 0; at < days.size(); ++at)
      write_cube(std::format("images/{}.nc", at), {days[at]}, steps(10, 1, 4), steps(20, 1, 5), rule);
    std::string text = "time,lat,lon\n";
    for (int row = 0; row < 300; ++row) {
      const Random random(row);
      text +=
          std::format("2021-01-{:02}{},{},{}\n", 1 + random.below(std::min(31, 4 + static_cast<int>(days.back())), 0),
                      row % 4 == 0 ? "" : std::format("T{:02}:00Z", random.below(24, 1)), 10 + random.below(4, 2),
                      20 + random.below(5, 3));
    }
    write_text("s.csv", text);
  }
};

TEST_F(MatchupOfFiles, EqualsThatOfOneCubeWhateverTheImagesStandFor) {
  for (const auto& days : {steps(0, 1, 6), steps(0.375, 1, 6), steps(0, 0.25, 7), steps(0, 8, 6)}) {
    write_series(days);
    int ranks = 3;
    for (const std::string rules : {"--lags 0,2", "--tolerance 3h", "--lags 1 --lag-window 3 --resolution 1"}) {
      halocline("matchup s.csv --with cube.nc -o cube.csv " + rules);
      halocline("matchup s.csv --with images -o images.csv " + rules, std::exchange(ranks, 1));
      EXPECT_EQ(read_text("images.csv"), read_text("cube.csv")) << days[1] << " " << rules;
      EXPECT_GT(column_of("cube.rules.csv", "matched").front(), 0);
    }
  }
}

TEST_F(MatchupOfFiles, OpensEachOnce) {
  for (const double first : {0.0, 0.375}) {
    write_series(steps(first, 1, 6));
    auto openings = openings_in("images", [] { halocline("matchup s.csv --with 'images#v' --lags 0,1,2 -o out.csv"); });
    // The first also tells which part of the grid to read.
    openings.erase("0.nc");
    EXPECT_THAT(openings, AllOf(testing::SizeIs(5), testing::Each(testing::Pair(testing::_, 1))));
  }
}

class Mapping : public CommandTest {
 protected:
  static double noise(double day, double lat, double lon) {
    return Random(std::llround(day)).branch(std::llround(100 * lat)).uniform(std::llround(100 * lon));
  }

  /// Every cell of the fine grid, in the file's order, with a target to learn.
  static void write_cells() {
    std::string text = "date,lat,lon,do\n";
    for (int day = 0; day < 10; ++day) {
      for (const double y : latitudes) {
        for (const double x : longitudes)
          text += std::format("2021-01-{:02},{},{},{}\n", day + 1, y, x, 4 + (3 * noise(day, y, x)));
      }
    }
    write_text("cells.csv", text);
  }

  static inline const std::vector<double> latitudes = steps(11, -0.25, 5);
  static inline const std::vector<double> longitudes = steps(20, 0.25, 6);
};

TEST_F(Mapping, ARasterEqualsItsCellsAsATableOnAnyRankCount) {
  const auto cloudy = [](double share, double slope, double offset) {
    return [=](double day, double y, double x) {
      return noise(day, y, x + share) < share ? kGap : offset + (slope * noise(day, y, x));
    };
  };
  write_cube("fine.nc", steps(0, 1, 10), latitudes, longitudes, cloudy(0.3, 1, 0));
  write_cube("second.nc", steps(0, 1, 10), latitudes, longitudes, cloudy(0.5, 2, 1));
  write_cube("coarse.nc", steps(-5.5, 1, 14), steps(9.9, 0.7, 3), steps(19.9, 0.7, 2), cloudy(0.2, 5, 10));
  write_cells();
  const std::string sensor = " --add-sensor a=second.nc";
  const std::string matching =
      "matchup cells.csv --with a=fine.nc --with b=coarse.nc --window 1 --lags 0,3 --lag-window b=2" + sensor;
  halocline(matching + " -o pairs.csv");
  halocline(matching + " -o pairs3.csv", 3);
  EXPECT_EQ(read_text("pairs.csv"), read_text("pairs3.csv"));
  EXPECT_NEAR(column_of("pairs.rules.csv", "sensor_slope").front(), 0.5, 1e-5);
  EXPECT_NEAR(column_of("pairs.rules.csv", "sensor_offset").front(), -0.5, 1e-5);

  halocline("fit pairs.csv --target do --models blend --set trees=30 -o fit");
  halocline("apply fit pairs.csv -o table.csv");
  const std::vector<CsvRow> rows = read_csv("table.csv");
  for (const int ranks : {1, 2, 7}) {
    halocline("apply fit a=fine.nc b=coarse.nc -o map.nc" + sensor, ranks);
    for (const char* name : {"do_predicted", "do_lower", "do_upper"}) {
      std::vector<double> expected = column_of("table.csv", name);
      for (std::size_t cell = 0; cell < rows.size(); ++cell) {
        const CsvRow& row = rows[cell];
        if ((row.at("a_lag0") + row.at("a_lag3") + row.at("b_lag0") + row.at("b_lag3")).empty()) expected[cell] = kGap;
      }
      EXPECT_TRUE(identical(read_values("map.nc", name), expected)) << name << " on " << ranks;
    }
  }
  const std::vector<double> whole = read_values("map.nc", "do_predicted");
  halocline("apply fit a=fine.nc b=coarse.nc --time 2021-01-08/2021-01-10 -o late.nc" + sensor);
  EXPECT_TRUE(identical(read_values("late.nc", "do_predicted"), {whole.end() - 90, whole.end()}));
  expect_refusal("apply fit a=fine.nc -o no.nc", {"needs 'b'"}, 2);
}

TEST_F(Mapping, AnUnlaggedProductServesBesideAnyLagAndGivesTheGridEvenIfUnused) {
  write_cube("fine.nc", steps(0, 1, 10), latitudes, longitudes, noise);
  write_cube("coarse.nc", steps(0, 1, 10), steps(10, 1, 2), steps(20, 1, 2), noise);
  write_cells();
  halocline("matchup cells.csv --with a=fine.nc --with b=coarse.nc --window 1 --lags 0,3 --lags b=0 -o pairs.csv");
  EXPECT_THAT(halocline("fit pairs.csv --target do --lag 3 --models linear -o both"), HasSubstr("a_lag3, b,"));
  halocline("fit pairs.csv --target do --features a_lag0 --models linear -o fit");
  halocline("apply fit b=coarse.nc a=fine.nc -o map.nc");
  EXPECT_THAT(read_values("map.nc", "lon"), are({20, 21}));
}

TEST_F(Mapping, RetrievedMapsCanBeFilledAndSummarised) {
  write_cube("v.nc", steps(0, 1, 10), latitudes, longitudes,
             [](double day, double y, double x) { return noise(day, x, y) < 0.3 ? kGap : noise(day, y, x); });
  write_cells();
  halocline("matchup cells.csv --with v.nc --window 1 -o pairs.csv");
  EXPECT_THAT(halocline("fit pairs.csv --target do --features v --models linear --units 'mg L-1' -o fit"),
              HasSubstr("all their features are empty"));
  halocline("apply fit v.nc -o map.nc");
  std::vector<double> expected = read_values("v.nc", "v");
  for (double& value : expected) value = 4 + (3 * value);
  EXPECT_THAT(read_values("map.nc", "do_predicted"),
              testing::Pointwise(testing::NanSensitiveDoubleNear(1e-4), expected));
  EXPECT_THAT(header_of("map.nc"), AllOf(HasSubstr("do_predicted:units = \"mg L-1\""), HasSubstr("extrapolated")));
  halocline("fill map.nc --method idw -o filled.nc");
  halocline("summarize filled.nc --by year --below 5 -o hypoxia.csv");
  EXPECT_EQ(read_csv("hypoxia.csv").size(), 1);
}

TEST_F(Mapping, TheRecipesAreValidJobs) {
  for (const char* name : {"pearl_river", "bohai_oxygen", "retrieve_fill_oxygen"}) {
    EXPECT_THAT(halocline(std::format("run {}/jobs/recipes/{}.toml --dry-run", quote(get_source_directory()), name)),
                AllOf(HasSubstr("matchup"), HasSubstr("apply")));
  }
}

}  // namespace
}  // namespace halocline::test
