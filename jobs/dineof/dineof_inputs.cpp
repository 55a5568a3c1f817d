#include "jobs/dineof/dineof_inputs.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <format>
#include <limits>
#include <list>
#include <span>
#include <string_view>

#include "core/text.h"

namespace halocline::jobs {
namespace {

/// `solver` is ours. `ncv` and `tol` steer the Fortran program's eigensolver, and the last six its other tools.
constexpr std::string_view kKeys =
    "data mask time alpha numit neini nev nitemax toliter rec eof norm Output results EOF.U EOF.V EOF.Sigma seed "
    "clouds "
    "solver ncv tol cloud_size number_cv_points cloud_mask logfile DirDiag diags";
constexpr Index kLargest = std::numeric_limits<std::int32_t>::max();

Schedule make_schedule(const io::DineofInit& init) {
  const Index nev = init.integer("nev", 1, kLargest);
  const std::string solver = init.has("solver") ? init.text("solver") : "subspace";
  if (solver != "subspace" && solver != "exact") init.refuse("solver", "it must be 'subspace' or 'exact'");
  return {.neini = init.integer("neini", 1, nev),
          .nev = nev,
          .nitemax = init.integer("nitemax", 1, 10'000'000),
          .toliter = init.number("toliter"),
          .solver = solver == "exact" ? Solver::exact : Solver::subspace};
}

std::vector<double> checked_times(io::DineofArray& file, Index dates) {
  const std::vector<double> times = file.read_all();
  if (std::ssize(times) != dates)
    fail("{} has {} values, but the data have {} dates", file.name(), times.size(), dates);
  for (Index date = 1; date < dates; ++date) {
    if (!(times[date] > times[date - 1])) {
      fail("the times of {} must rise, but number {} is {} and number {} is {}; sort or merge those dates", file.name(),
           date, times[date - 1], date + 1, times[date]);
    }
  }
  return times;
}

/// Also gives the times to the variables that have no coordinate for them.
TimeFilter read_filter(const mpi::Communicator& world, const DineofPlan& plan,
                       std::span<io::ArrayDescription> descriptions) {
  if (plan.alpha == 0) return {};
  const std::string name = plan.init.text("time");
  const std::vector<double> times = plan.init.about("time", [&] {
    io::DineofArray file(world, name, plan.directory);
    return checked_times(file, descriptions.front().dimensions.front().length);
  });
  if (const double limit = TimeFilter::largest_stable_alpha(times); plan.alpha > limit) {
    plan.init.refuse("alpha",
                     std::format("{} makes the filter unstable; it must be at most {:.4g}, half the square of the "
                                 "smallest time step",
                                 plan.alpha, limit));
  }
  for (io::ArrayDescription& description : descriptions) {
    const io::Dimension& time = description.dimensions.front();
    const auto on_time = [&](const io::Array& array) { return array.variable.dimensions == std::vector{time}; };
    if (std::ranges::none_of(description.coordinates, on_time))
      description.coordinates.push_back({{time.name, {time}, io::NumberType::float64, {}, {}}, times});
  }
  return {times, plan.alpha, plan.numit};
}

std::vector<WithheldPoint> choose_points(const DineofPlan& plan, std::span<const Observations> variables) {
  Index cells = 0;
  Index observations = 0;
  for (const Observations& variable : variables) {
    cells += variable.domain().water_pixels * variable.dates();
    observations += variable.count();
  }
  if (!plan.init.has("clouds")) {
    const Index count = usual_point_count(cells, observations);
    if (count == 0) plan.init.refuse("data", "there are too few observations to set any aside for cross-validation");
    return draw_points(variables, count, Random(plan.init.integer("seed", -kLargest - 1, kLargest)));
  }
  const std::string name = plan.init.text("clouds");
  return plan.init.about("clouds", [&] {
    io::DineofArray file(variables.front().domain().world, name, plan.directory);
    const Index count = file.box().width();
    if (file.box().height() != 2 || file.layers() != 1)
      fail("{} must hold n water pixels and then n dates, with the dimensions (2, n) as ncdump shows them", name);
    if (count >= observations) fail("{} has {} points, but there are only {} observations", name, count, observations);
    const std::vector<double> numbers = file.read_all();
    return find_points(variables, std::span(numbers).first(count), std::span(numbers).last(count));
  });
}

}  // namespace

DineofPlan::DineofPlan(const std::filesystem::path& path)
    : init(path, split(kKeys, " ")),
      schedule(make_schedule(init)),
      alpha(init.number("alpha")),
      numit(alpha > 0 ? init.integer("numit", 0, 100'000) : 0),
      keeps_observations(init.integer("rec", 0, 1) == 0),
      writes_eofs(init.integer("eof", 0, 1) == 1),
      normalises(init.integer("norm", 0, 1) == 1),
      directory(init.text("Output").empty() ? "." : init.text("Output")) {}

std::span<const std::string> DineofPlan::names(const std::string& key) const {
  // The Fortran program's own template lists more than it uses.
  const std::size_t count = init.list("data").size();
  if (init.list(key).size() < count)
    init.refuse(key, std::format("it needs a name for each of the {} variables of data, and has {}", count,
                                 init.list(key).size()));
  return std::span(init.list(key)).first(count);
}

std::vector<std::filesystem::path> DineofPlan::input_files() const {
  std::vector<std::filesystem::path> files = {init.name()};
  for (const char* key : {"data", "mask", "time", "clouds"}) {
    if (!init.has(key)) continue;
    for (const std::string& name : init.list(key)) files.push_back(io::DineofName::parse(name).file);
  }
  return files;
}

DineofInputs::DineofInputs(const mpi::Communicator& world, const Resources& resources, const DineofPlan& plan) {
  const io::DineofInit& init = plan.init;
  std::list<io::DineofArray> cubes;
  std::vector<WaterMap> waters;
  for (const std::string& name : plan.names("data")) {
    init.about("data", [&] {
      const io::DineofArray& cube = cubes.emplace_back(world, name, plan.directory);
      if (cube.layers() != cubes.front().layers())
        fail("{} has {} dates, but {} has {}; all need the same", name, cube.layers(), cubes.front().name(),
             cubes.front().layers());
      descriptions.push_back(cube.describe());
      if (!init.has("mask")) waters.push_back(io::all_water(world, cube));
    });
    if (!init.has("mask")) continue;
    const std::string& mask_name = plan.names("mask")[waters.size()];
    init.about("mask", [&] {
      io::DineofArray mask(world, mask_name, plan.directory);
      waters.push_back(io::read_dineof_mask(world, mask, cubes.back()));
    });
  }
  if (const Index dates = cubes.front().layers(); plan.schedule.nev >= dates)
    init.refuse("nev",
                std::format("it is {}, but {} dates allow at most {} modes", plan.schedule.nev, dates, dates - 1));
  filter = read_filter(world, plan, descriptions);

  for (io::DineofArray& file : cubes) {
    io::DineofCube cube = init.about("data", [&] {
      return io::read_dineof_cube(world, resources, file, waters[variables.size()], plan.keeps_observations);
    });
    variables.push_back(std::move(cube.observations));
    exact.push_back(std::move(cube.exact));
  }
  points = choose_points(plan, variables);
}

}  // namespace halocline::jobs
