#include "fill/dineof/withheld_points.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>
#include <string_view>
#include <tuple>
#include <utility>

#include "core/error.h"
#include "core/parallel.h"

namespace halocline {
namespace {

/// The orders of drawn points lie below this.
constexpr Index kOrders = Index{1} << 62;

void sort_by_cell(std::vector<WithheldPoint>& points) {
  std::ranges::sort(points, {}, [](const WithheldPoint& point) {
    return std::tuple(point.variable, point.date, point.cell.pixel, point.order);
  });
}

/// Of points that are sorted by cell.
std::span<const WithheldPoint> points_on(std::span<const WithheldPoint> points, Index variable, Index date) {
  return std::ranges::equal_range(points, std::pair(variable, date), {}, [](const WithheldPoint& point) {
    return std::pair<Index, Index>(point.variable, point.date);
  });
}

std::vector<WithheldPoint> points_below(std::span<const Observations> variables, Index limit, Random random) {
  std::vector<WithheldPoint> points;
  std::mutex adding;
  for (std::int32_t variable = 0; variable < std::ssize(variables); ++variable) {
    const Observations& source = variables[variable];
    const Random draws = random.branch(variable);
    parallel_for(source.dates(), [&](Index date) {
      std::vector<WithheldPoint> found;
      for (const Observation& cell : source.scene(date)) {
        const auto order = static_cast<Index>(draws.bits(source.domain().cell_key(date, cell.pixel)) % kOrders);
        if (order < limit) found.push_back({order, date, variable, cell});
      }
      const std::scoped_lock lock(adding);
      points.insert(points.end(), found.begin(), found.end());
    });
  }
  return points;
}

struct NumberedPixel {
  Index row;
  std::int32_t variable;
  std::int32_t pixel;
};

/// For each column of the tile, the water pixels that come before the tile's first, with y fastest. Collective.
std::vector<Index> water_before(const Domain& domain) {
  const Box& tile = domain.tile;
  std::vector<Index> own(tile.width());
  for (Index pixel = 0; pixel < tile.area(); ++pixel) own[pixel % tile.width()] += domain.water.values()[pixel];
  const std::vector<Index> all = domain.world.all_gather(own);
  std::vector<Index> totals(domain.tiling.grid.width());
  std::vector<Index> before(tile.width());
  for (auto count = all.begin(); const Box& other : domain.tiling.tiles) {
    for (Index x = other.x0; x < other.x0 + other.width(); ++x, ++count) {
      totals[x] += *count;
      if (other.y0 < tile.y0 && x >= tile.x0 && x < tile.x1) before[x - tile.x0] += *count;
    }
  }
  std::exclusive_scan(totals.begin(), totals.end(), totals.begin(), Index{0});
  for (Index i = 0; i < tile.width(); ++i) before[i] += totals[tile.x0 + i];
  return before;
}

/// This rank's water pixels, in the order of their rows. Collective.
std::vector<NumberedPixel> number_pixels(std::span<const Observations> variables) {
  std::vector<NumberedPixel> pixels;
  Index earlier_variables = 0;
  for (std::int32_t variable = 0; variable < std::ssize(variables); ++variable) {
    const Domain& domain = variables[variable].domain();
    const Box& tile = domain.tile;
    const std::vector<Index> before = water_before(domain);
    for (Index x = tile.x0; x < tile.x1; ++x) {
      Index row = earlier_variables + before[x - tile.x0];
      for (Index y = tile.y0; y < tile.y1; ++y) {
        if (domain.water(0, y, x) != 0)
          pixels.push_back({++row, variable, static_cast<std::int32_t>(tile.pixel_at(y, x))});
      }
    }
    earlier_variables += domain.water_pixels;
  }
  return pixels;
}

Index checked_index(double number, Index last, std::string_view what, Index point) {
  if (number < 1 || number > static_cast<double>(last) || number != std::floor(number))
    fail("point {} has the {} {}, which is out of range: it must be a whole number from 1 to {}", point + 1, what,
         number, last);
  return static_cast<Index>(number);
}

}  // namespace

Index usual_point_count(Index cells, Index observations) {
  return std::min({(cells / 100) + 40, 3 * cells / 100, observations / 2});
}

std::vector<WithheldPoint> draw_points(std::span<const Observations> variables, Index count, Random random) {
  const mpi::Communicator& world = variables.front().domain().world;
  double observations = 0;
  for (const Observations& variable : variables) observations += static_cast<double>(variable.count());
  // Each observation has a random order, and the lowest are taken. Enough of them nearly always lie below this bound.
  const double enough = static_cast<double>(count) + (10 * std::sqrt(count)) + 100;
  Index high = static_cast<Index>(std::min(1.0, enough / observations) * static_cast<double>(kOrders));
  std::vector<WithheldPoint> points = points_below(variables, high, random);
  std::ranges::sort(points, {}, &WithheldPoint::order);
  const auto below = [&](Index limit) {
    return std::ranges::lower_bound(points, limit, {}, &WithheldPoint::order) - points.begin();
  };
  for (Index low = 0; low < high;) {
    const Index middle = std::midpoint(low, high);
    if (world.sum(below(middle)) < count) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  points.resize(below(high));
  return points;
}

std::vector<WithheldPoint> find_points(std::span<const Observations> variables, std::span<const double> rows,
                                       std::span<const double> dates) {
  Index last_row = 0;
  for (const Observations& variable : variables) last_row += variable.domain().water_pixels;
  const std::vector<NumberedPixel> pixels = number_pixels(variables);
  std::vector<WithheldPoint> points;
  variables.front().domain().world.run_and_propagate_errors([&] {
    for (Index i = 0; i < std::ssize(rows); ++i) {
      const Index row = checked_index(rows[i], last_row, "water pixel", i);
      const Index date = checked_index(dates[i], variables.front().dates(), "date", i) - 1;
      const auto found = std::ranges::lower_bound(pixels, row, {}, &NumberedPixel::row);
      if (found != pixels.end() && found->row == row) points.push_back({i, date, found->variable, {found->pixel, 0}});
    }
    sort_by_cell(points);
    for (auto point = points.begin(); point != points.end();) {
      const Loaded<Observation> scene = variables[point->variable].scene(point->date);
      const auto first = point;
      for (const auto end = first + std::ssize(points_on(points, first->variable, first->date)); point != end;
           ++point) {
        const std::span<const Observation> cell = within(scene, {point->cell.pixel, point->cell.pixel + 1});
        if (cell.empty()) {
          fail("point {} (water pixel {}, date {}) lies on a gap; make the file again from these data and masks",
               point->order + 1, rows[point->order], dates[point->order]);
        }
        if (point != first && point[-1].cell.pixel == point->cell.pixel)
          fail("point {} repeats point {}; list each once", point->order + 1, point[-1].order + 1);
        point->cell = cell.front();
      }
    }
  });
  return points;
}

Withheld withhold(std::span<const Observations> variables, std::vector<WithheldPoint> points) {
  sort_by_cell(points);
  Withheld parts;
  for (Index variable = 0; variable < std::ssize(variables); ++variable) {
    const Observations& source = variables[variable];
    std::vector<SpillableArray<Observation>> visible = source.scenes();
    std::vector<SpillableArray<Observation>> hidden(source.dates());
    parallel_for(source.dates(), [&](Index date) {
      Scene taken;
      for (const WithheldPoint& point : points_on(points, variable, date)) taken.push_back(point.cell);
      if (taken.empty()) return;
      Scene left;
      std::ranges::set_difference(source.scene(date), taken, std::back_inserter(left), {}, &Observation::pixel,
                                  &Observation::pixel);
      visible[date] = {source.domain().resources.storage(), std::move(left)};
      hidden[date] = {source.domain().resources.storage(), std::move(taken)};
    });
    parts.visible.emplace_back(source.shared_domain(), std::move(visible));
    parts.hidden.emplace_back(source.shared_domain(), std::move(hidden));
  }
  return parts;
}

}  // namespace halocline
