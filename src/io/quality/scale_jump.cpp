#include "io/quality/scale_jump.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <map>
#include <span>
#include <vector>

namespace halocline::io {
namespace {

constexpr Index kMinDateSamples = 5;
/// In decades. Whole images of a log-normal quantity do change by smaller factors.
constexpr double kMinLogJump = 1.5;
/// In degrees. Whole images of temperature do change by less.
constexpr double kMinTemperatureJump = 10;
/// Dates further apart than this may lie in different seasons, and differ by any factor below `kMinSeasonalRatio`.
constexpr double kSeasonDays = 20;
constexpr double kMinSeasonalRatio = 300;
constexpr std::size_t kMinStepCount = 6;

struct DateStatistics {
  Index date;
  double median;
  /// From the 10th to the 90th percentile.
  double spread;
  double negative_fraction;
};
using Dates = std::span<const DateStatistics>;

/// In the order of the dates. Those with few values are left to the outlier test.
std::vector<DateStatistics> compute_date_statistics(const ValueSample& sample, bool logarithmic) {
  std::map<Index, std::vector<double>> by_date;
  for (const SampledValue& cell : sample.cells) {
    if (!logarithmic || cell.value > 0) by_date[cell.date].push_back(logarithmic ? std::log10(cell.value) : cell.value);
  }
  std::vector<DateStatistics> statistics;
  for (const auto& [date, values] : by_date) {
    if (std::ssize(values) < kMinDateSamples || 8 * values.size() * by_date.size() < sample.cells.size()) continue;
    const auto negative_count = static_cast<double>(std::ranges::lower_bound(values, 0.0) - values.begin());
    statistics.push_back({date, get_quantile(values, 0.5), get_quantile(values, 0.9) - get_quantile(values, 0.1),
                          negative_count / static_cast<double>(values.size())});
  }
  return statistics;
}

/// The larger of the spread between the dates and the typical spread within one. Their medians ascend.
double compute_variability(Dates group) {
  std::vector<double> medians;
  std::vector<double> spreads;
  for (const DateStatistics& date : group) {
    medians.push_back(date.median);
    spreads.push_back(date.spread);
  }
  std::ranges::sort(spreads);
  return std::max(get_quantile(medians, 0.9) - get_quantile(medians, 0.1), get_quantile(spreads, 0.5));
}

/// The tests on one cube's date statistics, which are logarithms or plain values.
struct JumpFinder {
  std::vector<DateStatistics> dates;
  bool logarithmic;
  Quantity quantity;
  const TimeAxis* time;
  /// A lake at its detection limit does go to full bloom, and back, within days.
  bool censored;

  [[nodiscard]] bool are_close(const DateStatistics& a, const DateStatistics& b) const {
    return std::abs(time->days[b.date] - time->days[a.date]) <= kSeasonDays;
  }

  [[nodiscard]] double compute_ratio(const DateStatistics& a, const DateStatistics& b) const {
    const auto [least, most] = std::minmax({std::abs(a.median), std::abs(b.median)});
    return logarithmic ? std::pow(10, std::abs(a.median - b.median)) : most / least;
  }

  /// The first pair of successive dates that `is_jump` accepts.
  [[nodiscard]] std::optional<ScaleJump> find_pair(
      const std::function<bool(const DateStatistics&, const DateStatistics&)>& is_jump) const {
    const auto before = std::ranges::adjacent_find(dates, is_jump);
    if (before == dates.end()) return std::nullopt;
    const auto get_median = [&](const DateStatistics& date) {
      return logarithmic ? std::pow(10, date.median) : date.median;
    };
    return ScaleJump{before[0].date, before[1].date, get_median(before[0]), get_median(before[1])};
  }

  [[nodiscard]] std::optional<ScaleJump> find_between_groups() const {
    std::vector<DateStatistics> sorted = dates;
    std::ranges::stable_sort(sorted, {}, &DateStatistics::median);
    std::size_t split = 1;
    for (std::size_t i = 2; i < sorted.size(); ++i) {
      if (sorted[i].median - sorted[i - 1].median > sorted[split].median - sorted[split - 1].median) split = i;
    }
    const Dates low = Dates(sorted).first(split);
    const Dates high = Dates(sorted).subspan(split);
    const double gap = high.front().median - low.back().median;
    const auto [least, most] = std::minmax({compute_variability(low), compute_variability(high)});
    const auto is_physical = [&](Dates group) {
      return group[group.size() / 2].median >= quantity.minimum && group[group.size() / 2].median <= quantity.maximum;
    };
    const bool bounded = !logarithmic && quantity.maximum < kUnbounded;
    if (bounded && is_physical(low) && is_physical(high)) return std::nullopt;
    const bool impossible =
        (bounded && is_physical(low) != is_physical(high)) || (quantity.cloud_lowers_values && gap > 150);
    // An offset keeps the variability, and a factor scales it.
    const bool separate =
        logarithmic ? least > 0 && gap > (censored ? std::log10(kMinSeasonalRatio) : kMinLogJump) && gap > 1.5 * most
                    : least > 0 && compute_ratio(low.back(), high.front()) > 3 &&
                          (gap > 10 * most || (gap > 20 * least && gap > most));
    if (impossible ? gap <= least : !separate) return std::nullopt;
    return find_pair([&](const DateStatistics& a, const DateStatistics& b) {
      const bool straddles = (a.median > low.back().median) != (b.median > low.back().median);
      return straddles && (impossible || are_close(a, b) || compute_ratio(a, b) > kMinSeasonalRatio);
    });
  }

  /// Blooms end, so after a real step the low medians return to what they were. After a change of scale they do not.
  [[nodiscard]] bool shifts_whole_record(const DateStatistics& before, const DateStatistics& after) const {
    std::array<std::vector<double>, 2> medians;
    for (const DateStatistics& date : dates) medians.at(date.date >= after.date ? 1 : 0).push_back(date.median);
    std::ranges::for_each(medians, std::ranges::sort);
    const double shift = get_quantile(medians[1], 0.1) - get_quantile(medians[0], 0.1);
    return std::min(medians[0].size(), medians[1].size()) >= kMinStepCount &&
           (after.median > before.median ? shift : -shift) > kMinLogJump;
  }

  /// The seasonal cycle of a long record can fill the gap between the groups.
  [[nodiscard]] std::optional<ScaleJump> find_abrupt_step() const {
    std::vector<double> steps;
    for (std::size_t i = 1; i < dates.size(); ++i) steps.push_back(std::abs(dates[i].median - dates[i - 1].median));
    if (steps.size() < kMinStepCount) return std::nullopt;
    std::ranges::sort(steps);
    // One bad date makes two steps.
    const double usual_step = std::min(get_quantile(steps, 0.9), steps[steps.size() - 3]);
    return find_pair([&](const DateStatistics& a, const DateStatistics& b) {
      const double step = std::abs(b.median - a.median);
      const double spread = std::max(a.spread, b.spread);
      if (!are_close(a, b)) return false;
      if (logarithmic) return !censored && step > std::max(kMinLogJump, 2 * usual_step) && shifts_whole_record(a, b);
      const bool large = quantity.cloud_lowers_values ? step > kMinTemperatureJump
                                                      : !quantity.zero_is_common && compute_ratio(a, b) > 5;
      return large && std::min(a.spread, b.spread) > 0 && step > 10 * usual_step && step > 3 * spread;
    });
  }

  /// A date of mostly negative values beside a positive one whose logarithm it matches.
  [[nodiscard]] std::optional<ScaleJump> find_logarithms() const {
    if (4 * std::ranges::count(dates, 0.0, &DateStatistics::negative_fraction) < std::ssize(dates)) return std::nullopt;
    const auto is_logarithm_of = [](const DateStatistics& a, const DateStatistics& b) {
      return a.negative_fraction > 0.3 && b.negative_fraction == 0 && b.median > 0 &&
             2 * std::abs(a.median - std::log10(b.median)) < b.median - a.median;
    };
    return find_pair([&](const DateStatistics& a, const DateStatistics& b) {
      return is_logarithm_of(a, b) || is_logarithm_of(b, a);
    });
  }

  [[nodiscard]] std::optional<ScaleJump> find() const {
    if (dates.size() < 2) return std::nullopt;
    return find_between_groups().or_else([&] { return find_abrupt_step(); });
  }
};

}  // namespace

std::optional<ScaleJump> find_scale_jump(const ValueSample& sample, const Quantity& quantity, const TimeAxis& time) {
  if (sample.cells.empty()) return std::nullopt;
  const bool censored = sample.cells[sample.cells.size() / 500].value == sample.cells[sample.cells.size() / 50].value;
  const auto make_finder = [&](bool logarithmic) {
    return JumpFinder{compute_date_statistics(sample, logarithmic), logarithmic, quantity, &time, censored};
  };
  const bool log_normal = quantity.distribution == Distribution::log_normal;
  const bool positive = sample.cells[sample.cells.size() / 20].value > 0;
  std::optional<ScaleJump> jump;
  if (log_normal && sample.cells.front().value < 0) jump = make_finder(false).find_logarithms();
  if (!jump && positive && quantity.distribution != Distribution::linear) jump = make_finder(true).find();
  return jump || (positive && log_normal) ? jump : make_finder(false).find();
}

}  // namespace halocline::io
