#include "support/station_set.h"

#include <cmath>
#include <format>

#include "core/calendar.h"
#include "core/random.h"

namespace halocline::test {

std::string day_text(Index day) {
  const CivilDate date = civil_date(Calendar::standard, day_number(Calendar::standard, {2024, 1, 1}) + day);
  return std::format("{}-{:02}-{:02}", date.year, date.month, date.day);
}

StationSet StationSet::generated(Index stations, Index days, Index seed) {
  const Random random(seed);
  StationSet set{std::vector<std::vector<double>>(stations)};
  double weather = 0;
  for (Index day = 0; day < days; ++day) {
    weather = (0.7 * weather) + (4 * (random.uniform(day) - 0.5));
    for (Index station = 0; station < stations; ++station) {
      const double value = static_cast<double>(15 + station) + weather + (0.5 * random.branch(station).uniform(day));
      set.values[station].push_back(std::round(1e9 * value) / 1e9);
    }
  }
  return set;
}

bool StationSet::is_hidden(Index station, Index day) {
  const Index phase = (day + (17 * station)) % 45;
  return phase == 3 || phase == 35 || (phase >= 9 && phase <= 11) || (phase >= 20 && phase <= 26);
}

StationSet StationSet::with_gaps() const {
  StationSet set = *this;
  for (Index station = 0; station < std::ssize(values); ++station) {
    for (Index day = 0; day < std::ssize(values[station]); ++day) {
      if (is_hidden(station, day)) set.values[station][day] = std::nan("");
    }
  }
  return set;
}

std::string StationSet::csv(const std::string& variable) const {
  std::string text = "station,date," + variable + "\n";
  for (Index station = 0; station < std::ssize(values); ++station) {
    for (Index day = 0; day < std::ssize(values[station]); ++day) {
      const double value = values[station][day];
      text += std::format("s{},{},{}\n", station, day_text(day), std::isnan(value) ? "" : std::format("{}", value));
    }
  }
  return text;
}

}  // namespace halocline::test
