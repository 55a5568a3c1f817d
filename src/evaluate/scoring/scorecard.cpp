#include "evaluate/scoring/scorecard.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <mutex>
#include <ranges>
#include <utility>

#include "core/parallel.h"
#include "mpi/exact_sum.h"

namespace halocline {
namespace {

constexpr std::array kSpaces = {Space::transformed, Space::physical};
constexpr Index kTerms = ErrorSums::kTerms;
constexpr Index kSumsPerDate = std::ssize(kSpaces) * Strata::kCount;
/// Exact sums are large, so only a few dates have them at a time.
constexpr Index kDatesAtOnce = 32;
constexpr double kSampleCells = 20000;

Index get_position(Space space, Index stratum) { return (std::to_underlying(space) * Strata::kCount) + stratum; }

/// Months name the seasons, which suits both hemispheres.
void add_seasons(const TimeAxis& time, std::vector<Group>& groups) {
  std::vector<Index> seasons;
  seasons.reserve(time.days.size());
  for (const double day : time.days)
    seasons.push_back(civil_date(time.calendar, static_cast<Index>(std::floor(day))).month % 12 / 3);
  Index season = 0;
  for (const char* name : {"Dec to Feb", "Mar to May", "Jun to Aug", "Sep to Nov"})
    groups.push_back(
        {"season", name, [seasons, requested = season++](Index date, Index) { return seasons[date] == requested; }});
}

std::string range_name(std::span<const float> edges, Index range) {
  if (range == 0) return std::format("under {:.4g}", edges.front());
  if (range == std::ssize(edges)) return std::format("from {:.4g}", edges.back());
  return std::format("{:.4g} to {:.4g}", edges[range - 1], edges[range]);
}

}  // namespace

TestSet::TestSet(ValidationSplit parts, std::function<void(std::span<float>)> inverse)
    : split(std::move(parts)), strata(split), to_physical(std::move(inverse)) {}

std::vector<Group> TestSet::groups() const {
  std::vector<Group> groups(1);
  add_seasons(split.hidden.domain().time, groups);
  std::vector<float> edges = strata.value_edges();
  to_physical(edges);
  for (Index range = 0; range < Strata::kValueRanges; ++range) {
    groups.push_back({"value", range_name(edges, range),
                      [range](Index, Index stratum) { return Strata::compute_value_range(stratum) == range; }});
  }
  for (Index distance = 0; distance < std::ssize(Strata::kDistances); ++distance) {
    groups.push_back({"distance", std::string(Strata::kDistances.at(distance)),
                      [distance](Index, Index stratum) { return Strata::compute_distance(stratum) == distance; }});
  }
  return groups;
}

float TestSet::centre(Space space) const {
  float median = strata.median();
  if (space == Space::physical) to_physical(std::span(&median, 1));
  return median;
}

void Scorecard::add(Slab dates, const std::function<Estimate(Index, Index)>& estimate_at) {
  const Observations& hidden = test_set_->split.hidden;
  const double sample_share = kSampleCells / static_cast<double>(hidden.count());
  std::mutex sampling;
  const auto add_date = [&](Index layer, std::span<mpi::ExactSum> sums) {
    constexpr Index kBatch = 1024;
    const Loaded<Observation> cells = hidden.scene(dates[layer]);
    const Loaded<std::uint8_t> strata = test_set_->strata.of(dates[layer]);
    for (Index first = 0; first < cells.size(); first += kBatch) {
      // For each cell: the truth, the estimate and its two bounds.
      std::vector<float> numbers;
      for (const auto [pixel, truth] : std::span(cells).subspan(first, std::min(kBatch, cells.size() - first))) {
        const Estimate estimate = estimate_at(layer, pixel);
        numbers.insert(numbers.end(), {truth, estimate.value, estimate.lower, estimate.upper});
        const Index key = hidden.domain().cell_key(dates[layer], pixel);
        if (Random(1).uniform(key) >= sample_share) continue;
        const std::scoped_lock lock(sampling);
        sample_.push_back({key, truth, estimate.value});
      }
      for (const Space space : kSpaces) {
        if (space == Space::physical) test_set_->to_physical(numbers);
        const float centre = test_set_->centre(space);
        for (Index i = 0; 4 * i < std::ssize(numbers); ++i) {
          const float* cell = &numbers[4 * i];
          mpi::ExactSum* sum = &sums[get_position(space, strata[first + i]) * kTerms];
          for (const float term : ErrorSums::get_terms(cell[0], {cell[1], cell[2], cell[3]}, centre))
            (sum++)->add(term);
        }
      }
    }
  };

  for (Index first = 0; first < std::ssize(dates); first += kDatesAtOnce) {
    const Index count = std::min(kDatesAtOnce, std::ssize(dates) - first);
    std::vector<mpi::ExactSum> exact(count * kSumsPerDate * kTerms);
    parallel_for(count, [&](Index i) { add_date(first + i, std::span(exact).subspan(i * kSumsPerDate * kTerms)); });
    mpi::ExactSum::reduce(hidden.domain().world, exact);
    for (auto sum = exact.begin(); sum != exact.end();) {
      for (double& term : sums_.emplace_back().sums) term = (sum++)->value();
    }
  }
  dates_.insert(dates_.end(), dates.begin(), dates.end());
}

std::vector<ErrorSums> Scorecard::by_date(Space space, const Group& group) const {
  std::vector<ErrorSums> totals(test_set_->split.hidden.dates());
  for (const auto& [i, date] : std::views::enumerate(dates_)) {
    for (Index stratum = 0; stratum < Strata::kCount; ++stratum) {
      if (group.holds(date, stratum)) totals[date] += sums_[(i * kSumsPerDate) + get_position(space, stratum)];
    }
  }
  return totals;
}

std::vector<Scorecard::Pair> Scorecard::sample() const {
  std::vector<Pair> all = test_set_->split.hidden.domain().world.all_gather(sample_);
  std::ranges::sort(all, {}, &Pair::key);
  return all;
}

}  // namespace halocline
