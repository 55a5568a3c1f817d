#include "core/time_axis.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace halocline {

double TimeAxis::season(Index date) const {
  const Index year = civil_date(calendar, static_cast<Index>(std::floor(days[date]))).year;
  const auto start = static_cast<double>(day_number(calendar, {year, 1, 1}));
  const auto end = static_cast<double>(day_number(calendar, {year + 1, 1, 1}));
  return 2 * std::numbers::pi * (days[date] - start) / (end - start);
}

double TimeAxis::typical_step() const {
  std::vector<double> steps;
  for (Index date = 1; date < size(); ++date) steps.push_back(days[date] - days[date - 1]);
  if (steps.empty()) return 1;
  std::ranges::sort(steps);
  return std::max(1.0, steps[steps.size() / 2]);
}

}  // namespace halocline
