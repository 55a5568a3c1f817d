#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "core/field.h"
#include "fill/cloudboost/date_offsets.h"

namespace halocline {

/// What each pixel is usually like, plus each date's own level. The first is a mean and, in a long record, two annual
/// harmonics. Each is shrunk toward ever wider neighbourhoods, and fitted with the levels taken out, so that it does
/// not matter on which dates a pixel happened to be clear.
class Background {
 public:
  static constexpr Index kMaxTerms = 5;
  static constexpr Index kBytesPerPixel = 4 * (kMaxTerms + 2);

  /// Collective.
  explicit Background(const Observations& observations) : Background(observations, observations.dates()) {}
  /// Learns what pixels are like from the first `known_dates` alone. Later dates still get their levels. Collective.
  Background(const Observations& all, Index known_dates);

  void clear_date_offsets() { offsets_.forget(); }

  [[nodiscard]] float at(Index date, Index pixel) const {
    const std::span<const float> coefficients = coefficients_.values();
    float value = coefficients[pixel] + offsets_.at(date, pixel);
    for (Index term = 1; term < terms(); ++term) {
      value += basis_[(date * terms()) + term] * coefficients[(term * coefficients_.box().area()) + pixel];
    }
    return value;
  }
  /// The same for `out.size()` pixels from `first_pixel`.
  void row(Index date, Index first_pixel, std::span<float> out) const;

  /// The observations less this background. Collective.
  [[nodiscard]] Observations anomalies(const Observations& observations) const;

  /// The number of each pixel's observations, and their root mean square anomaly.
  [[nodiscard]] const Field<float>& count() const { return count_; }
  [[nodiscard]] const Field<float>& deviation() const { return deviation_; }

 private:
  [[nodiscard]] Index terms() const { return coefficients_.layers(); }
  [[nodiscard]] Scene anomalies_on(const Observations& observations, Index date) const;
  void refit_term(const Observations& observations, Index term);
  void refit_date_offsets(const Observations& observations);

  void measure_spread(const Observations& observations);

  /// For each date, the value of each term: 1, then sines and cosines of the season.
  std::vector<float> basis_;
  Field<float> coefficients_;

  DateOffsets offsets_;
  Field<float> count_;
  Field<float> deviation_;
};

}  // namespace halocline
