#include "evaluate/intervals/intervals.h"

#include <algorithm>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "evaluate/intervals/calibration.h"
#include "evaluate/intervals/interval_widths.h"

namespace halocline {
namespace {

/// No calibration hides a longer stretch, in days or in time steps.
constexpr double kMaxBlackoutDays = 30;
constexpr double kMaxBlackoutSteps = 4;

/// For each date, whether every observation is further away than any blackout is long.
std::vector<bool> find_remote_dates(const Observations& observations) {
  const TimeAxis& time = observations.domain().time;
  const double reach = std::max(kMaxBlackoutDays, kMaxBlackoutSteps * time.typical_step());
  std::vector<double> observed_days;
  for (Index date = 0; date < time.size(); ++date) {
    if (observations.count_with_sensors(date) > 0) observed_days.push_back(time.days[date]);
  }
  std::vector<bool> remote;
  for (const double day : time.days) {
    const auto next = std::ranges::lower_bound(observed_days, day - reach);
    remote.push_back(next == observed_days.end() || *next > day + (observations.causal() ? 0 : reach));
  }
  return remote;
}

}  // namespace

CalibratedModel CalibratedModel::load(const GapFiller& filler, const Archive& archive, double log_base) {
  const Archive calibration = archive.part("calibration");
  return {filler.load(archive.part("fitted")),
          calibration.entries().empty() ? nullptr : std::make_shared<const Calibration>(Calibration::load(calibration)),
          log_base};
}

void CalibratedModel::save(Archive& archive) const {
  Archive fitted;
  model_->save(fitted);
  archive.put_part("fitted", fitted);
  Archive calibration;
  if (calibration_) calibration_->save(calibration);
  archive.put_part("calibration", calibration);
}

HoldOut CalibratedModel::hold_out(double level) const {
  if (!calibration_) return {};
  HoldOut measured = calibration_->hold_out;
  for (std::size_t kind = 0; kind < measured.kinds.size(); ++kind)
    measured.kinds.at(kind).coverage = calibration_->coverage(static_cast<GapKind>(kind), level);
  return measured;
}

void CalibratedModel::predict_slabs(const Observations& observations, const Targets& targets, double level,
                                    const BoundedConsumer& consume) const {
  const std::vector<bool> remote_dates = find_remote_dates(observations);
  std::optional<IntervalWidths> widths;
  if (calibration_) widths.emplace(*calibration_, observations, level, log_base_);
  Field<std::uint8_t> extrapolated;
  model_->predict_slabs(observations, targets, [&](Slab dates, const Field<float>& values) {
    extrapolated.resize(values.box(), std::ssize(dates));
    BoundedEstimates estimates{&values, nullptr, &extrapolated, nullptr};
    if (widths) {
      widths->compute(dates, values, extrapolated);
      estimates.half_widths = &widths->get_half_widths();
      estimates.mean_shifts = log_base_ > 0 ? &widths->get_mean_shifts() : nullptr;
    }
    for (Index layer = 0; layer < std::ssize(dates); ++layer) {
      const bool remote = remote_dates[dates[layer]];
      if (remote || !widths) std::ranges::fill(extrapolated.layer(layer), static_cast<std::uint8_t>(remote));
    }
    consume(dates, estimates);
  });
}

}  // namespace halocline
