#include "evaluate/intervals/calibration.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <numeric>
#include <ranges>
#include <span>
#include <string>
#include <utility>

#include "core/stored_numbers.h"

namespace halocline {
namespace {

/// Fewer errors than this do not size a kind's intervals.
constexpr Index kMinScores = 30;

using Halves = std::array<bool, 2>;
constexpr Halves kBoth = {true, true};

/// Of one kind if it has enough, and otherwise of all. Ascending.
std::vector<float> scores_for(const Calibration& calibration, GapKind kind, Halves halves) {
  std::vector<float> scores;
  const auto add = [&](const std::array<std::vector<float>, 2>& both) {
    for (std::size_t half = 0; half < 2; ++half) {
      if (!halves.at(half)) continue;
      const auto added = scores.insert(scores.end(), both.at(half).begin(), both.at(half).end());
      std::ranges::inplace_merge(scores, added);
    }
  };
  add(calibration.scores.at(std::to_underlying(kind)));
  if (std::ssize(scores) >= kMinScores) return scores;
  scores.clear();
  std::ranges::for_each(calibration.scores, add);
  return scores;
}

float compute_conformal_quantile(const Calibration& calibration, GapKind kind, double level, Halves halves) {
  const auto quantile = [&](GapKind of) {
    const std::vector<float> scores = scores_for(calibration, of, halves);
    const auto rank = static_cast<std::size_t>(std::ceil(level * static_cast<double>(scores.size() + 1)));
    return scores.empty() ? 0 : scores[std::min(rank, scores.size()) - 1];
  };
  // Few whole dates are measured, and they may have been lucky ones.
  return std::max(quantile(kind), quantile(GapKind::cloud));
}

/// Dates go to the halves in turn. With too few for that, each date's own cells are cut in two.
std::array<std::vector<Residual>, 2> make_halves(std::span<const Residual> residuals) {
  std::vector<std::span<const Residual>> dates;
  for (auto first = residuals.begin(); first != residuals.end(); first = dates.back().end()) {
    dates.emplace_back(first, std::ranges::upper_bound(residuals, first->date, {}, &Residual::date));
  }
  std::array<std::vector<Residual>, 2> halves;
  for (std::size_t turn = 0; turn < dates.size(); ++turn) {
    for (std::size_t i = 0; i < dates[turn].size(); ++i) {
      const std::size_t part = dates.size() < 6 ? 2 * i / dates[turn].size() : 0;
      halves.at((turn + part) % 2).push_back(dates[turn][i]);
    }
  }
  return halves;
}

/// A few hold-out cells lie on rarely observed pixels, far beyond the rest. They do not count as measuring that range.
float find_furthest_measured(std::span<const Residual> residuals) {
  std::vector<float> distances = {0};
  for (const Residual& residual : residuals) {
    if (residual.remoteness > 0) distances.push_back(residual.remoteness);
  }
  std::ranges::sort(distances);
  return distances[distances.size() * 95 / 100];
}

void fit_smearing(std::span<const Residual> residuals, double log_base, Calibration& calibration) {
  std::array<float, Calibration::kKinds> conformal_quantiles{};
  for (std::size_t kind = 0; kind < conformal_quantiles.size(); ++kind)
    conformal_quantiles.at(kind) =
        calibration.conformal_quantile(static_cast<GapKind>(kind), Calibration::kSmearingLevel);
  std::vector<float> half_widths = calibration.factors.compute_scales(residuals, calibration.scale);
  for (std::size_t i = 0; i < residuals.size(); ++i)
    half_widths[i] *= conformal_quantiles.at(std::to_underlying(residuals[i].kind));
  calibration.smearing =
      Smearing::fit(residuals, std::move(half_widths),
                    calibration.factors.compute_scales(residuals, calibration.scale.remove_distance_terms()),
                    calibration.compute_unit_errors(), log_base);
}

void save_factors(Archive& archive, const std::string& name, const PiecewiseLinear& factors) {
  archive.put(name + "_knots", factors.knots);
  archive.put(name + "_factors", factors.values);
}

std::string scores_name(std::size_t kind, std::size_t half) {
  return std::format("scores/{}/{}", kGapKindNames.at(kind), half);
}

}  // namespace

Calibration Calibration::of(std::span<const Residual> residuals, const ErrorScale& fitted, Index regions,
                            double log_base) {
  Calibration calibration{.scale = fitted.tempered(), .furthest_measured = find_furthest_measured(residuals)};
  const auto halves = make_halves(residuals);
  std::array scale_models = {ErrorScale::fit(halves[0]).tempered(), ErrorScale::fit(halves[1]).tempered()};
  // Use the smaller of the two folds' exponents, so that one outlying date cannot set it.
  const float min_exponent = std::min(scale_models[0].exponents.back(), scale_models[1].exponents.back());
  calibration.scale.exponents.back() = scale_models[0].exponents.back() = scale_models[1].exponents.back() =
      min_exponent;
  calibration.factors = ScaleFactors::fit(residuals, calibration.scale, regions, log_base > 0);
  std::array<double, kKinds> squares{};
  for (std::size_t half = 0; half < 2; ++half) {
    // The overall size is what the quantile measures, so only the exponents come from the other half.
    ErrorScale scale = calibration.scale;
    scale.exponents = scale_models.at(1 - half).exponents;
    const std::vector<float> scales =
        ScaleFactors::fit(halves.at(1 - half), scale, regions, log_base > 0).compute_scales(halves.at(half), scale);
    for (const auto& [residual, expected] : std::views::zip(halves.at(half), scales)) {
      const auto kind = std::to_underlying(residual.kind);
      calibration.scores.at(kind).at(half).push_back(std::abs(residual.error) / expected);
      ++calibration.hold_out.kinds.at(kind).cells;
      squares.at(kind) += static_cast<double>(residual.error) * residual.error;
    }
  }
  for (std::size_t kind = 0; kind < kKinds; ++kind) {
    for (std::vector<float>& scores : calibration.scores.at(kind)) std::ranges::sort(scores);
    HoldOut::Score& score = calibration.hold_out.kinds.at(kind);
    if (score.cells > 0) score.rmse = std::sqrt(squares.at(kind) / static_cast<double>(score.cells));
  }
  const auto& [clouds, whole_dates, blackouts] = calibration.hold_out.kinds;
  const Index cells = clouds.cells + whole_dates.cells;
  calibration.hold_out.rmse =
      cells == 0 ? blackouts.rmse : std::sqrt((squares[0] + squares[1]) / static_cast<double>(cells));
  if (log_base > 0) fit_smearing(residuals, log_base, calibration);
  return calibration;
}

std::vector<float> Calibration::compute_unit_errors() const {
  std::vector<float> errors = scores_for(*this, GapKind::cloud, kBoth);
  const float unit = conformal_quantile(GapKind::cloud, kSmearingLevel);
  for (float& error : errors) error = unit > 0 ? error / unit : 0;
  return errors;
}

float Calibration::conformal_quantile(GapKind kind, double level) const {
  return compute_conformal_quantile(*this, kind, level, kBoth);
}

double Calibration::coverage(GapKind kind, double level) const {
  Index held = 0;
  for (std::size_t half = 0; half < 2; ++half) {
    const std::vector<float>& own = scores.at(std::to_underlying(kind)).at(half);
    held += std::ranges::upper_bound(own, compute_conformal_quantile(*this, kind, level, {half == 1, half == 0})) -
            own.begin();
  }
  const Index cells = hold_out.kinds.at(std::to_underlying(kind)).cells;
  return cells == 0 ? kMissing : static_cast<double>(held) / static_cast<double>(cells);
}

void Calibration::save(Archive& archive) const {
  archive.put_number("typical", scale.typical);
  archive.put_number("per_spread", scale.per_spread);
  archive.put("regions", factors.by_region);
  archive.put_number("region_side", static_cast<double>(region_side));
  save_factors(archive, "value", factors.by_value);
  save_factors(archive, "shore", factors.by_shore);
  archive.put("smearing",
              std::array{smearing.saturation, smearing.max_half_width, smearing.max_error, smearing.offset});
  archive.put_number("sensor_rmse", sensor_rmse);
  archive.put("centres", scale.centres);
  archive.put("exponents", scale.exponents);
  archive.put_number("furthest", furthest_measured);
  archive.put_number("rmse", hold_out.rmse);
  archive.put_number("rmse_in_real_gaps", hold_out.rmse_in_real_gaps);
  for (std::size_t kind = 0; kind < kKinds; ++kind) {
    const HoldOut::Score& score = hold_out.kinds.at(kind);
    archive.put(std::string(kGapKindNames.at(kind)),
                std::array{static_cast<double>(score.cells), score.rmse, score.share_of_gaps});
    for (std::size_t half = 0; half < 2; ++half) archive.put(scores_name(kind, half), scores.at(kind).at(half));
  }
}

Calibration Calibration::load(const Archive& archive) {
  const auto fill = [&]<class T, std::size_t kSize>(const std::string& name, std::array<T, kSize>& values) {
    const std::vector<T> saved = archive.get<T>(name);
    Archive::require(saved.size() == kSize, name);
    std::ranges::copy(saved, values.begin());
  };
  Calibration calibration;
  calibration.scale.typical = static_cast<float>(archive.number("typical"));
  calibration.scale.per_spread = static_cast<float>(archive.number("per_spread"));
  calibration.factors.by_region = archive.get<float>("regions");
  fill("centres", calibration.scale.centres);
  fill("exponents", calibration.scale.exponents);
  calibration.furthest_measured = static_cast<float>(archive.number("furthest"));
  calibration.hold_out.rmse = archive.number("rmse");
  calibration.hold_out.rmse_in_real_gaps = archive.number("rmse_in_real_gaps");
  for (std::size_t kind = 0; kind < kKinds; ++kind) {
    std::array<double, 3> score{};
    fill(std::string(kGapKindNames.at(kind)), score);
    calibration.hold_out.kinds.at(kind) = {
        .cells = stored_index(score[0], "cells"), .rmse = score[1], .share_of_gaps = score[2]};
    for (std::size_t half = 0; half < 2; ++half)
      calibration.scores.at(kind).at(half) = archive.get<float>(scores_name(kind, half));
  }
  if (!archive.has("smearing")) {
    // Version 1 stores no limits, so these are typical ratios.
    const float conformal_quantile = calibration.conformal_quantile(GapKind::cloud, kSmearingLevel);
    const float half_width = conformal_quantile * calibration.scale.typical;
    calibration.smearing = {1.5F * conformal_quantile, 3 * half_width, 6 * half_width};
    return calibration;
  }
  calibration.region_side = stored_index(archive, "region_side");
  Archive::require(calibration.region_side >= Tiling::kBlock, "region_side");
  for (const auto& [name, factors] : {std::pair<std::string, PiecewiseLinear*>("value", &calibration.factors.by_value),
                                      {"shore", &calibration.factors.by_shore}}) {
    fill(name + "_knots", factors->knots);
    fill(name + "_factors", factors->values);
  }
  std::array<float, 4> smearing{};
  fill("smearing", smearing);
  calibration.smearing = {smearing[0], smearing[1], smearing[2], smearing[3]};
  calibration.sensor_rmse = static_cast<float>(archive.number("sensor_rmse"));
  return calibration;
}

}  // namespace halocline
