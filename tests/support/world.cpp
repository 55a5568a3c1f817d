#include "support/world.h"

#include <cmath>

namespace halocline::test {

mpi::Communicator& world() {
  static mpi::Communicator ranks;
  return ranks;
}

Grid grid_of(Index rows, Index columns, bool periodic) {
  Grid grid{.y = {}, .x = {}, .geographic = true};
  for (Index y = 0; y < rows; ++y) grid.y.push_back(50 + (0.1 * static_cast<double>(y)));
  for (Index x = 0; x < columns; ++x)
    grid.x.push_back(static_cast<double>(x) * (periodic ? 360 / static_cast<double>(columns) : 0.1));
  return grid;
}

TimeAxis daily(Index dates) {
  TimeAxis time;
  for (Index date = 0; date < dates; ++date) time.days.push_back(static_cast<double>(19000 + date));
  return time;
}

std::shared_ptr<const Domain> domain_of(const mpi::Communicator& ranks, const Grid& grid, const TimeAxis& time,
                                        const WaterRule& is_water, const Limits& limits) {
  WaterMap water(grid.box());
  for (Index pixel = 0; pixel < grid.box().area(); ++pixel) {
    if (is_water(grid.box().get_y(pixel), grid.box().get_x(pixel))) water.mark(pixel);
  }
  return std::make_shared<const Domain>(ranks, Resources(ranks, limits), grid, time, water);
}

Observations observations_of(const std::shared_ptr<const Domain>& domain, const ValueRule& value) {
  std::vector<SpillableArray<Observation>> scenes;
  for (Index date = 0; date < domain->time.size(); ++date) {
    Scene scene;
    for (std::int32_t pixel = 0; pixel < domain->tile.area(); ++pixel) {
      const float observed = value(date, domain->tile.get_y(pixel), domain->tile.get_x(pixel));
      if (domain->water.values()[pixel] != 0 && !std::isnan(observed)) scene.push_back({pixel, observed});
    }
    scenes.emplace_back(domain->resources.storage(), std::move(scene));
  }
  return {domain, std::move(scenes)};
}

}  // namespace halocline::test
