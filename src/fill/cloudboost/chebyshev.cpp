#include "fill/cloudboost/chebyshev.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/parallel.h"
#include "core/vectors.h"

namespace halocline {
namespace {

/// The blocks of a band, whose dates then stay in one core's cache.
constexpr Index kBandBlocks = 1024;

PenaltyWeights on_blocks(const PenaltyWeights& pixels, float area) {
  return {pixels.value * area, pixels.gradient, pixels.laplacian / area};
}

/// No pattern costs more than this at a block of this degree.
[[gnu::always_inline]] inline float bound(const PenaltyWeights& penalty, float degree) {
  return penalty.value + (degree * ((2 * penalty.gradient) + (16 * penalty.laplacian)));
}

/// The links of the blocks from some place on.
struct Links {
  const float* along_row;
  const float* along_column;
  Index width;

  /// How far a block stands above its neighbours: the negative Laplacian.
  [[nodiscard, gnu::always_inline]] float negative_laplacian(const float* image, Index i) const {
    return (along_row[i] * (image[i] - image[i + 1])) + (along_row[i - 1] * (image[i] - image[i - 1])) +
           (along_column[i] * (image[i] - image[i + width])) +
           (along_column[i - width] * (image[i] - image[i - width]));
  }
};

/// One step of the iteration: next = now + momentum (now - before) + stride correction. `next` holds `before` at first.
class Step {
 public:
  Step(const GmrfPrior& prior, const BlockDataTerm& data_term, const Field<float>& now, Field<float>& next,
       float momentum, float stride)
      : prior_(prior),
        data_term_(&data_term),
        now_(&now),
        next_(&next),
        dates_(data_term.weights.layers()),
        width_(now.box().width()),
        momentum_(momentum),
        stride_(stride) {}

  /// `blocks` are whole rows of the box.
  void take(Range blocks) const {
    thread_local std::vector<float> scratch;
    const Index count = blocks.size();
    const Index rimmed = count + (4 * width_);
    const Index pitch = round_up(count, 16) + 16;
    scratch.resize((4 * rimmed) + (2 * pitch * (dates_ + 1)));
    const Band band{blocks.first, count, &scratch[2 * width_], rimmed};
    // For each date, its correction and the share of the next date's that it takes. One more, of zeros, comes first.
    float* const zeros = &scratch[4 * rimmed];
    float* line = zeros;
    std::fill_n(line, 2 * pitch, 0);
    for (Index date = 0; date < dates_; ++date, line += 2 * pitch) {
      compute_residual(band, date);
      eliminate(band, date, line, pitch);
    }
    for (Index date = dates_ - 1; date >= 0; --date, line -= 2 * pitch) {
      for_lanes(count,
                [=, momentum = momentum_, stride = stride_, later = date + 1 < dates_ ? line + (2 * pitch) : zeros,
                 now = &now_->layer(date)[band.first], next = &next_->layer(date)[band.first]](Index i) {
                  line[i] += line[pitch + i] * later[i];
                  next[i] = now[i] + (momentum * (now[i] - next[i])) + (stride * line[i]);
                });
    }
  }

 private:
  /// Some rows, with four arrays of scratch that reach two rows beyond them.
  struct Band {
    Index first;
    Index count;
    float* scratch;
    Index pitch;

    [[nodiscard]] float* misfit() const { return scratch; }
    [[nodiscard]] float* second_difference() const { return scratch + pitch; }
    [[nodiscard]] float* inner() const { return scratch + (2 * pitch); }
    [[nodiscard]] float* outer() const { return scratch + (3 * pitch); }
  };

  [[nodiscard]] Links links_from(Index block) const {
    return {&data_term_->ties.layer(0)[block], &data_term_->ties.layer(1)[block], width_};
  }

  /// Also moves the transient component, which needs no other date.
  void compute_residual(const Band& band, Index date) const {
    const float* weight = &data_term_->weights.layer(date)[band.first];
    const float* total = &data_term_->totals.layer(date)[band.first];
    const float* persistent = &now_->layer(date)[band.first];
    if (!prior_.transient) {
      for_lanes(band.count,
                [=, misfit = band.misfit()](Index i) { misfit[i] = total[i] - (weight[i] * persistent[i]); });
      return;
    }
    const PenaltyWeights transient_penalty = *prior_.transient;
    const float* now = &now_->layer(dates_ + date)[band.first];
    for_lanes(band.count + (2 * width_), [transient_penalty, links = links_from(band.first - width_),
                                          image = now - width_, outer = band.outer() - width_](Index i) {
      outer[i] =
          (transient_penalty.laplacian * links.negative_laplacian(image, i)) + (transient_penalty.gradient * image[i]);
    });
    for_lanes(band.count, [=, momentum = momentum_, stride = stride_, links = links_from(band.first),
                           misfit = band.misfit(), outer = band.outer(), degree = &data_term_->degree[band.first],
                           next = &next_->layer(dates_ + date)[band.first]](Index i) {
      misfit[i] = total[i] - (weight[i] * (persistent[i] + now[i]));
      const float pull = misfit[i] - links.negative_laplacian(outer, i) - (transient_penalty.value * now[i]);
      next[i] = now[i] + (momentum * (now[i] - next[i])) +
                (stride * pull / (bound(transient_penalty, degree[i]) + (2 * weight[i])));
    });
  }

  /// The forward half of the tridiagonal solve along time. `line` holds the date before, and this date follows it.
  void eliminate(const Band& band, Index date, float* line, Index pitch) const {
    const PenaltyWeights persistent = prior_.persistent;
    const PenaltyWeights change = prior_.change;
    const float behind = data_term_->closeness[date];
    const float ahead = data_term_->closeness[date + 1];
    const auto image = [&](Index of, Index rows_back) {
      return &now_->layer(std::clamp<Index>(of, 0, dates_ - 1))[band.first - (rows_back * width_)];
    };
    for_lanes(
        band.count + (4 * width_),
        [=, before = image(date - 1, 2), now = image(date, 2), after = image(date + 1, 2),
         second_difference = band.second_difference() - (2 * width_), inner = band.inner() - (2 * width_)](Index i) {
          second_difference[i] = (behind * (now[i] - before[i])) + (ahead * (now[i] - after[i]));
          inner[i] = (persistent.laplacian * now[i]) + (change.laplacian * second_difference[i]);
        });
    for_lanes(band.count + (2 * width_), [=, links = links_from(band.first - width_), now = image(date, 1),
                                          second_difference = band.second_difference() - width_,
                                          inner = band.inner() - width_, outer = band.outer() - width_](Index i) {
      outer[i] = links.negative_laplacian(inner, i) + (persistent.gradient * now[i]) +
                 (change.gradient * second_difference[i]);
    });
    for_lanes(band.count, [=, links = links_from(band.first), now = image(date, 0),
                           second_difference = band.second_difference(), outer = band.outer(), misfit = band.misfit(),
                           degree = &data_term_->degree[band.first],
                           weight = &data_term_->weights.layer(date)[band.first],
                           parts = static_cast<float>(prior_.parts())](Index i) {
      const float pull = misfit[i] - links.negative_laplacian(outer, i) - (persistent.value * now[i]) -
                         (change.value * second_difference[i]);
      const float tie = bound(change, degree[i]);
      const float pivot =
          1 / (bound(persistent, degree[i]) + (parts * weight[i]) + (tie * (ahead + (behind * (1 - line[pitch + i])))));
      line[(2 * pitch) + i] = (pull + (tie * behind * line[i])) * pivot;
      line[(3 * pitch) + i] = tie * ahead * pivot;
    });
  }

  GmrfPrior prior_;
  const BlockDataTerm* data_term_;
  const Field<float>* now_;
  Field<float>* next_;
  Index dates_;
  Index width_;
  float momentum_;
  float stride_;
};

}  // namespace

void solve_chebyshev(const CoarseGrid& coarse_grid, const GmrfPrior& prior, const BlockDataTerm& data_term,
                     ChebyshevOptions chebyshev, Field<float>& solution, Field<float>& spare) {
  const float area = coarse_grid.block_area();
  const GmrfPrior scaled{
      on_blocks(prior.persistent, area), on_blocks(prior.change, area),
      prior.transient.transform([&](const PenaltyWeights& pixels) { return on_blocks(pixels, area); })};
  spare.resize(solution.box(), solution.layers());
  std::ranges::fill(spare.values(), 0);
  const Index rows = coarse_grid.tile().height();
  const Index width = coarse_grid.box().width();
  const Index bands = std::min(ceil_div(rows, 8), round_up(ceil_div(rows * width, kBandBlocks), thread_count()));

  // The bounds make 1 the largest eigenvalue, and rounding must not carry it past.
  const double centre = (1.01 + (1 / chebyshev.condition_number)) / 2;
  const double radius = (1.01 - (1 / chebyshev.condition_number)) / 2;
  double ratio = radius / centre;
  double momentum = 0;
  double stride = 1 / centre;
  coarse_grid.exchange(solution);
  for (Index iteration = 0; iteration < chebyshev.iteration_count; ++iteration) {
    const Step move(scaled, data_term, solution, spare, static_cast<float>(momentum), static_cast<float>(stride));
    parallel_for(bands, [&](Index band) {
      move.take({(CoarseGrid::kHalo + (rows * band / bands)) * width,
                 (CoarseGrid::kHalo + (rows * (band + 1) / bands)) * width});
    });
    std::swap(solution, spare);
    coarse_grid.exchange(solution);
    const double last_ratio = std::exchange(ratio, 1 / ((2 * centre / radius) - ratio));
    momentum = ratio * last_ratio;
    stride = 2 * ratio / radius;
  }
}

}  // namespace halocline
