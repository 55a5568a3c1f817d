#include "support/manual_files.h"

#include <cmath>
#include <format>
#include <functional>
#include <string>
#include <vector>

#include "core/calendar.h"
#include "core/random.h"
#include "support/cube_file.h"
#include "support/netcdf.h"
#include "support/sea.h"
#include "support/station_set.h"

namespace halocline::test {
namespace {

namespace fs = std::filesystem;
using Quantity = std::function<double(double day, double y, double x)>;

constexpr int kDays = 40;
constexpr int kSide = 16;
constexpr double kStep = 0.2;
constexpr double kSouth = 36.6;
constexpr double kWest = -77.7;

std::string get_date(double day) {
  return format_time(Calendar::standard, parse_time(Calendar::standard, "2025-05-22") + day);
}

double chlorophyll(double day, double y, double x) { return std::exp((sea_temperature(day, 3 * y, 3 * x) - 15) / 5); }
double blue(double day, double y, double x) { return 0.01 / (1 + chlorophyll(day, y, x)); }
double green(double day, double y, double x) { return 0.004 + (0.0001 * std::log(chlorophyll(day, y, x))); }

Quantity under_clouds(const Quantity& clear, int cloud_seed) {
  return
      [=](double day, double y, double x) { return is_cloudy(day, 3 * y, 3 * x, cloud_seed) ? NAN : clear(day, y, x); };
}

void write_cube(const fs::path& path, const std::string& name, const Quantity& value, int days = kDays) {
  const auto list = [](int count, const std::function<double(int)>& at) {
    std::vector<double> values(count);
    for (int i = 0; i < count; ++i) values[i] = at(i);
    return cdl_list(values);
  };
  const auto cell = [&](int i) {
    const std::div_t place = std::div(i, kSide);
    const std::div_t date = std::div(place.quot, kSide);
    return value(date.quot, date.rem, place.rem);
  };
  fs::create_directories(path.parent_path());
  write_cdl(path, std::format(R"(dimensions: time = {1}; lat = {2}; lon = {2};
    variables: double time(time); time:units = "days since {3}"; double lat(lat); lat:units = "degrees_north";
      double lon(lon); lon:units = "degrees_east"; float {0}(time, lat, lon); {0}:_FillValue = -999.f; byte mask(lat, lon);
    data: time = {4}; lat = {5}; lon = {6}; {0} = {7}; mask = {8};)",
                              name, days, kSide, get_date(0), list(days, [](int i) { return i; }),
                              list(kSide, [](int i) { return kSouth + (i * kStep); }),
                              list(kSide, [](int i) { return kWest + (i * kStep); }), list(days * kSide * kSide, cell),
                              list(kSide * kSide, [](int) { return 1; })));
}

void write_cubes(const fs::path& directory) {
  write_cube(directory / "cloudy.nc", "chlor_a", under_clouds(chlorophyll, 0));
  for (const fs::path copy :
       {"in.nc", "chl.nc", "filled.nc", "daily/a.nc", "archive/a.nc", "recent/a.nc", "modis/a.nc", "chl/a.nc"}) {
    fs::create_directories((directory / copy).parent_path());
    fs::copy_file(directory / "cloudy.nc", directory / copy);
  }
  write_cube(directory / "truth.nc", "chlor_a", chlorophyll);
  write_cube(directory / "viirs/a.nc", "chlor_a", under_clouds(chlorophyll, 1));
  write_cube(directory / "olci/a.nc", "CHL", under_clouds(chlorophyll, 2));
  write_cube(directory / "sst.nc", "sst", sea_temperature);
  write_cube(directory / "mur/a.nc", "sst", sea_temperature);
  write_cube(directory / "oxygen.nc", "oxygen", chlorophyll);
  write_cube(directory / "bathymetry.nc", "depth", sea_temperature, 1);
}

void write_scene(const fs::path& path) {
  fs::create_directories(path.parent_path());
  CubeFile{.values = {0.004, 0.005},
           .declarations = "float rrs_443(time, lat, lon); float rrs_560(time, lat, lon);",
           .data = "rrs_443 = 0.004, 0.005; rrs_560 = 0.004, 0.004;"}
      .write(path);
}

void write_samples(const fs::path& directory) {
  std::string casts = "time,lat,lon,do_mg_l,chl,rrs_443,rrs_560\n";
  for (Index sample = 0; sample < 60; ++sample) {
    const Random random(sample);
    const double day = std::floor(29 + (11 * random.uniform(0)));
    const double y = 1 + (13 * random.uniform(1));
    const double x = 1 + (13 * random.uniform(2));
    casts +=
        std::format("{},{},{},{},{},{},{}\n", get_date(day), kSouth + (y * kStep), kWest + (x * kStep),
                    15 - (sea_temperature(day, y, x) / 2), chlorophyll(day, y, x), blue(day, y, x), green(day, y, x));
  }
  for (const char* name : {"casts.csv", "cruise.csv"}) write_text(directory / name, casts);
}

void write_series(const fs::path& directory) {
  const StationSet stations = StationSet::generated(3, 150).with_gaps();
  write_text(directory / "daily.csv", stations.csv("salinity"));
  write_text(directory / "buoy.csv", StationSet::generated(1, 150).csv("chl"));
}

void write_shapes(const fs::path& directory) {
  write_text(directory / "bay.geojson",
             R"({"type": "Feature", "properties": {"name": "bay"}, "geometry": {"type": "Polygon",
    "coordinates": [[[-77.4, 36.7], [-74.9, 36.7], [-74.9, 39.7], [-77.4, 39.7], [-77.4, 36.7]]]}})");
  for (const char* name : {"bay.shp", "rivers.shp"})
    tool(std::format("ogr2ogr {} {}", quote(directory / name), quote(directory / "bay.geojson")));
}

void write_settings(const fs::path& directory) {
  const std::string job = "[[step]]\ncommand = 'fill'\ninput = 'daily'\noutput = 'coast.nc'\n";
  for (const char* name : {"job.toml", "coast.toml"}) write_text(directory / name, job);
  write_text(directory / "cluster.toml", "cores_per_node = 8\nmemory_per_node = '64G'\n");
  write_text(directory / "dineof.init",
             "data = ['sst.nc#sst']\nresults = ['dineof.nc#sst']\nOutput = 'dineof'\nalpha = 0\nnumit = 3\nneini = 1\n"
             "nev = 2\nnitemax = 30\ntoliter = 1e-3\nrec = 0\neof = 0\nnorm = 0\nseed = 1\n");
  // The tests of `submit` use a real Slurm.
  write_text(directory / "sbatch", "#!/bin/sh\necho 1\n");
  fs::permissions(directory / "sbatch", fs::perms::owner_all);
}

}  // namespace

void write_manual_files(const fs::path& directory) {
  write_cubes(directory);
  write_scene(directory / "scenes/a.nc");
  write_samples(directory);
  write_series(directory);
  write_shapes(directory);
  write_settings(directory);
}

}  // namespace halocline::test
