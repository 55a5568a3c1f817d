#include "evaluate/intervals/interval_widths.h"

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "core/parallel.h"
#include "core/vectors.h"
#include "decomposition/grid/regions.h"

namespace halocline {
namespace {

/// The 90% half-width of a normal error, in standard deviations.
constexpr float kNormalHalfWidth = 1.645F;

/// Gives each pixel of a layer the value of its block.
template <class T, class Value>
void spread_blocks(const Box& blocks, Field<T>& pixels, Index layer, const Value& value_of_block) {
  constexpr Index kBlock = ErrorPredictors::kBlock;
  const Box& tile = pixels.box();
  parallel_rows(1, {blocks.y0, blocks.y1}, tile.width(), [&](Index /*layer*/, Index y) {
    const std::span<T> row = pixels.row(layer, y * kBlock);
    const Index first = blocks.pixel_at(y, blocks.x0);
    for_lanes(tile.width() / kBlock, [=, out = row.data()](Index block) {
      const T value = value_of_block(first + block);
      for (Index i = 0; i < kBlock; ++i) out[(block * kBlock) + i] = value;
    });
    std::ranges::fill(row.last(tile.width() % kBlock), value_of_block(first + blocks.width() - 1));
    for (Index other = (y * kBlock) + 1; other < std::min(tile.y1, (y + 1) * kBlock); ++other)
      std::ranges::copy(row, pixels.row(layer, other).begin());
  });
}

/// The calibration's factor for the shore and for the region, at the corner of each block. Collective.
std::vector<float> compute_block_factors(const Calibration& calibration, const Domain& domain,
                                         const ErrorPredictors& predictors) {
  std::vector<float> factors = predictors.compute_land_fractions();
  std::ranges::transform(factors, factors.begin(), calibration.factors.by_shore.make_evaluator());
  const std::span<const float> by_region = calibration.factors.by_region;
  if (by_region.empty()) return factors;
  const Regions regions(domain, calibration.region_side);
  Archive::require(regions.count() == std::ssize(by_region), "regions");
  std::vector<float> near(regions.slots());
  for (Index slot = 0; slot < regions.slots(); ++slot) near[slot] = by_region[regions.region_in(slot)];
  const Box blocks = domain.tile.coarsened(ErrorPredictors::kBlock);
  for (Index block = 0; block < blocks.area(); ++block) {
    factors[block] *= regions.at(near.data(), domain.tile.pixel_at(blocks.get_y(block) * ErrorPredictors::kBlock,
                                                                   blocks.get_x(block) * ErrorPredictors::kBlock));
  }
  return factors;
}

}  // namespace

IntervalWidths::IntervalWidths(const Calibration& calibration, const Observations& observations, double level,
                               double log_base)
    : calibration_(&calibration),
      predictors_(observations),
      block_factors_(compute_block_factors(calibration, observations.domain(), predictors_)) {
  for (std::size_t kind = 0; kind < conformal_quantiles_.size(); ++kind) {
    conformal_quantiles_.at(kind) = calibration.conformal_quantile(static_cast<GapKind>(kind), level);
    smearing_quantiles_.at(kind) =
        calibration.conformal_quantile(static_cast<GapKind>(kind), Calibration::kSmearingLevel);
  }
  if (log_base > 0) smearing_ = calibration.smearing.tabulate(calibration.compute_unit_errors(), log_base);
  if (calibration.sensor_rmse > 0 && smearing_quantiles_.front() > 0)
    first_sensor_predictors_.emplace(first_sensor_.emplace(observations.alone()));
}

/// The hold-out cells are the first sensor's, so it has always been seen around them. Where only other sensors have
/// been, an estimate also has their disagreement with it.
void IntervalWidths::add_sensor_variance(Index date) {
  if (!first_sensor_predictors_) return;
  first_sensor_predictors_->move_to(date);
  calibration_->scale.evaluate(first_sensor_predictors_->terms(), first_sensor_scales_);
  const float sensor_scale = kNormalHalfWidth * calibration_->sensor_rmse / smearing_quantiles_.front();
  for_lanes(scales_.box().area(),
            [=, scale = scales_.values().data(), alone = first_sensor_scales_.values().data()](Index block) {
              const float variance = scale[block] * scale[block];
              // The fraction of the precision that the other sensors supply.
              const float fraction = std::max(0.0F, 1 - (variance / (alone[block] * alone[block])));
              scale[block] = std::sqrt(variance + (fraction * fraction * sensor_scale * sensor_scale));
            });
}

void IntervalWidths::compute(Slab dates, const Field<float>& estimates, Field<std::uint8_t>& extrapolated) {
  const Box& tile = estimates.box();
  half_widths_.resize(tile, std::ssize(dates));
  if (smearing_) mean_shifts_.resize(tile, std::ssize(dates));
  for (Index layer = 0; layer < std::ssize(dates); ++layer) {
    predictors_.move_to(dates[layer]);
    calibration_->scale.evaluate(predictors_.terms(), scales_);
    add_sensor_variance(dates[layer]);
    spread_blocks(scales_.box(), half_widths_, layer,
                  [scale = scales_.values().data(), factor = block_factors_.data()](Index block) {
                    return factor[block] * scale[block];
                  });
    if (smearing_) {
      // For now, the factor from a cell's scale to its half-width for smearing.
      calibration_->scale.remove_distance_terms().evaluate(predictors_.terms(), local_scales_);
      spread_blocks(
          scales_.box(), mean_shifts_, layer,
          [scale = scales_.values().data(), local = local_scales_.values().data(),
           saturation = calibration_->smearing.saturation,
           conformal_quantile = smearing_quantiles_.at(std::to_underlying(predictors_.kind(dates[layer])))](
              Index block) { return std::min(conformal_quantile, saturation * local[block] / scale[block]); });
    }
    spread_blocks(scales_.box(), extrapolated, layer,
                  [remoteness = predictors_.remoteness().values().data(), furthest = calibration_->furthest_measured](
                      Index block) { return static_cast<std::uint8_t>(remoteness[block] > furthest); });
  }
  const PiecewiseLinear::Evaluator value_factor = calibration_->factors.by_value.make_evaluator();
  const PiecewiseLinear::Evaluator mean_shift = smearing_.value_or(PiecewiseLinear()).make_evaluator();
  parallel_rows(std::ssize(dates), {tile.y0, tile.y1}, tile.width(), [&](Index layer, Index y) {
    const auto kind = std::to_underlying(predictors_.kind(dates[layer]));
    float* const width = half_widths_.row(layer, y).data();
    calibration_->scale.apply_estimate_term(estimates.row(layer, y), half_widths_.row(layer, y));
    for_lanes(tile.width(),
              [=, estimate = estimates.row(layer, y).data()](Index i) { width[i] *= value_factor(estimate[i]); });
    if (smearing_) {
      for_lanes(tile.width(), [=, shift = mean_shifts_.row(layer, y).data()](Index i) {
        shift[i] = mean_shift(shift[i] * width[i]);
      });
    }
    for_lanes(tile.width(),
              [=, conformal_quantile = conformal_quantiles_.at(kind)](Index i) { width[i] *= conformal_quantile; });
  });
}

}  // namespace halocline
