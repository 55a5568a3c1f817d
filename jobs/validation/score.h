#pragma once

#include <array>
#include <string>

#include "jobs/input.h"

namespace halocline::jobs {

struct ScoreOptions {
  InputOptions filled;
  /// `FILE[#VAR]`, on the same grid and dates.
  std::string truth;
  std::string transform = "auto";
};

struct Score {
  static constexpr std::array<Index, 6> kLags = {1, 2, 4, 8, 16, 32};

  Index cells = 0;
  double rmse = 0;
  double bias = 0;
  std::string transform;
  /// In physical units and over the truth's: the estimates' mean, and that which `summarize` makes of them.
  double plain_mean = 0;
  double summarized_mean = 0;
  /// These are the estimates' over the truth's: the variance, and the mean squared difference between cells of one date
  /// that are so many pixels apart. The second shows which scales the fill smooths, where gaps allow no Fourier
  /// spectrum.
  double variance = 0;
  std::array<double, kLags.size()> roughness{};
};

/// The error of a filled cube's estimates, wherever the truth has a value.
Score score(const ScoreOptions& options);

}  // namespace halocline::jobs
