#include "fill/cloudboost/cloud_features.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <format>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/parallel.h"
#include "core/vectors.h"
#include "decomposition/filters/smoother.h"
#include "fill/cloudboost/background.h"
#include "fill/cloudboost/epochs.h"
#include "fill/cloudboost/other_dates.h"
#include "fill/cloudboost/space_time_smoother.h"

namespace halocline {
namespace {

constexpr Index kMemoryCount = OtherDates::kScales;
/// Below this weight there is no estimate.
constexpr float kMinWeight = 1e-12F;

/// The filters that add detail to the guess, from broad to sharp. A prior is the weight at which an estimate moves the
/// guess half way.
struct Cascade {
  struct OtherDays {
    Gaussian gaussian;
    std::array<float, kMemoryCount> priors;
  };
  struct SameDay {
    Gaussian gaussian;
    float prior;
  };
  std::vector<OtherDays> other_days;
  /// These tell only how much of the date was seen nearby.
  std::vector<Gaussian> cover;
  std::vector<SameDay> same_day;
};

/// Without the space-time smoother, the filters must reach further.
Cascade cascade_for(bool causal) {
  if (causal) {
    return {.other_days = {{{4, 4}, {0.09F, 0.2F, 0.2F}}, {{1, 1}, {0.3F, 0.6F, 0.4F}}},
            .cover = {},
            .same_day = {{{16, 8}, 0.02F}, {{8, 4}, 0.02F}, {{4, 2}, 0.02F}, {{2, 2}, 0.02F}, {{1, 1}, 0.02F}}};
  }
  return {.other_days = {{{1, 1}, {2, 2, 2}}},
          .cover = {{16, 8}, {8, 4}, {4, 2}},
          .same_day = {{{2, 2}, 0.15F}, {{1, 1}, 0.05F}}};
}

/// In the order that `gather` writes them. After these come a total and a weight for each filter, and the cover.
/// Place and season are left out: trees would learn the errors of the few dates they practise on by heart.
enum Column : std::uint8_t {
  kOtherDates,
  kBroadCorrection,
  kSharpCorrection,
  kSmooth,
  kDisagreement,
  kBackground,
  kLast,
  kNext,
  kSince,
  kUntil,
  kSpread,
  kCount,
  kFilters,
};
static_assert(kBackground == kGuessTerms);

std::vector<std::string> column_names(const Cascade& cascade) {
  std::vector<std::string> names = {
      "detail from other dates", "detail from the same date", "finest detail from the same date",
      "smooth anomaly",          "steady less flickering",    "background",
      "last observation",        "next observation",          "time since the last",
      "time until the next",     "spread of the pixel",       "count of the pixel"};

  const auto add_pair = [&](const std::string& name) { names.insert(names.end(), {name, "weight of " + name}); };
  for (const Cascade::OtherDays& filter : cascade.other_days) {
    for (const char* memory : {"long", "middle", "short"})
      add_pair(std::format("other dates, {} px, {} memory", filter.gaussian.sigma, memory));
  }
  for (const Cascade::SameDay& filter : cascade.same_day)
    add_pair(std::format("same date, {} px", filter.gaussian.sigma));
  for (const Gaussian gaussian : cascade.cover)
    names.push_back(std::format("weight of same date, {} px", gaussian.sigma));
  return names;
}

using Scratch = std::array<float, Segment::kLongest>;

class CloudFeatureExtractor final : public FeatureExtractor {
 public:
  CloudFeatureExtractor(const Observations& observations, Index known_dates)
      : domain_(&observations.domain()),
        cascade_(cascade_for(observations.causal())),
        background_(observations, known_dates),
        detail_(background_.anomalies(observations)),
        smoother_(SpaceTimeSmoother::extract_from(detail_)),
        other_dates_(detail_),

        smooth_(domain_->tile, SpaceTimeSmoother::kStep) {
    for (const Cascade::OtherDays& filter : cascade_.other_days) other_days_.emplace_back(*domain_, filter.gaussian);
    for (const Cascade::SameDay& filter : cascade_.same_day) same_day_.emplace_back(*domain_, filter.gaussian);
    weights_ = same_day_;
    for (const Gaussian gaussian : cascade_.cover) weights_.emplace_back(*domain_, gaussian);
  }

  void prepare(Slab slab) override {
    const Index dates = std::ssize(slab);
    sums_.resize(domain_->tile, dates * OtherDates::kSumLayers);
    nearest_.resize(domain_->tile, dates * OtherDates::kNearestLayers);
    for (Field<float>* field : {&seen_, &guess_, &residual_}) field->resize(domain_->tile, dates);
    smooth_.resize(dates * SpaceTimeSmoother::kLayers);
    scenes_.clear();
    for (Index layer = 0; layer < dates; ++layer) {
      other_dates_.evaluate(slab[layer], layer, sums_, nearest_);
      smoother_.lay_out(slab[layer], smooth_, layer);
      scenes_.push_back(detail_.scene(slab[layer]));
    }
    for (Smoother& smoother : other_days_) smoother.apply(sums_);
    guess_from_other_dates(slab);
    for (Smoother& smoother : weights_) smoother.apply(seen_);
    correct_with_same_day(slab);
  }

  void gather(const Segment& segment, ColumnWriter& columns) const override {
    const auto [layer, date, y, x0, length] = segment;
    Scratch scratch;
    const auto add = [&](const auto& images, Index image) {
      columns.add(images.row(image, y, x0, length, scratch.data()));
    };
    columns.add(&guess_(layer, y, x0));
    columns.skip();
    columns.skip();
    for (Index k = 0; k < SpaceTimeSmoother::kLayers; ++k) add(smooth_, (layer * SpaceTimeSmoother::kLayers) + k);
    background_.row(date, domain_->tile.pixel_at(y, x0), std::span(scratch).first(length));
    columns.add(scratch.data());
    for (Index k = 0; k < OtherDates::kNearestLayers; ++k)
      columns.add(&nearest_((layer * OtherDates::kNearestLayers) + k, y, x0));
    columns.add(&background_.deviation()(0, y, x0));
    columns.add(&background_.count()(0, y, x0));

    for (const Smoother& smoother : other_days_) {
      for (Index sum = 0; sum < OtherDates::kSumLayers; ++sum) add(smoother, (layer * OtherDates::kSumLayers) + sum);
    }
    for (std::size_t k = 0; k < weights_.size(); ++k) {
      if (k < same_day_.size()) add(same_day_[k], layer);
      add(weights_[k], layer);
    }
  }

  void finish(Table& rows, std::span<float> first_guess) const override {
    const Index count = round_up(rows.rows(), 16);
    const Index same_day_columns = kFilters + (OtherDates::kSumLayers * std::ssize(other_days_));
    const Index filters = std::ssize(same_day_);
    float* broad = rows.data(kBroadCorrection);
    float* sharp = rows.data(kSharpCorrection);
    std::fill_n(broad, count, 0);
    std::fill_n(sharp, count, 0);
    for (Index k = 0; k < filters; ++k) {
      for_lanes(count, [sum = k + 1 < filters ? broad : sharp, prior = cascade_.same_day[k].prior,
                        total = rows.data(same_day_columns + (2 * k)),
                        weight = rows.data(same_day_columns + (2 * k) + 1)](Index i) {
        sum[i] += total[i] / (weight[i] + prior);
      });
    }
    for (Index column = kFilters; column < same_day_columns + (2 * filters); column += 2) {
      for_lanes(count, [total = rows.data(column), weight = rows.data(column + 1)](Index i) {
        const float estimate = total[i] / weight[i];
        total[i] = weight[i] > kMinWeight ? estimate : kMissing;
      });
    }
    for_lanes(rows.rows(), [=, other = rows.data(kOtherDates), smooth = rows.data(kSmooth),
                            background = rows.data(kBackground), first = first_guess.data()](Index i) {
      first[i] = other[i] + broad[i] + sharp[i] + smooth[i] + background[i];
    });
  }

 private:
  template <class Body>
  void for_each_segment(Slab slab, const Body& body) const {
    const Box& tile = domain_->tile;
    parallel_rows(std::ssize(slab), {tile.y0, tile.y1}, 2 * tile.width(), [&](Index layer, Index y) {
      for (Index x = tile.x0; x < tile.x1; x += Segment::kLongest) {
        body(Segment{layer, slab[layer], y, x, std::min(Segment::kLongest, tile.x1 - x)});
      }
    });
  }

  /// Also marks the date's observations, and lays out their residuals from that guess.
  void guess_from_other_dates(Slab slab) {
    for_each_segment(slab, [&](const Segment& segment) {
      const auto [layer, date, y, x0, length] = segment;
      float* guess = &guess_(layer, y, x0);
      float* seen = &seen_(layer, y, x0);
      float* residual = &residual_(layer, y, x0);
      for (float* row : {guess, seen, residual}) std::fill_n(row, length, 0);
      std::array<Scratch, 2> scratch;
      for (std::size_t level = 0; level < other_days_.size(); ++level) {
        for (Index scale = 0; scale < kMemoryCount; ++scale) {
          const Index sums = (layer * OtherDates::kSumLayers) + (2 * scale);
          for_lanes(length, [guess, total = other_days_[level].row(sums, y, x0, length, scratch[0].data()),
                             weight = other_days_[level].row(sums + 1, y, x0, length, scratch[1].data()),
                             prior = cascade_.other_days[level].priors.at(scale)](Index i) {
            guess[i] += (total[i] - (guess[i] * weight[i])) / (weight[i] + prior);
          });
        }
      }
      const Index first = domain_->tile.pixel_at(y, x0);
      for (const auto [pixel, value] : within(scenes_[layer], {first, first + length})) {
        seen[pixel - first] = 1;
        residual[pixel - first] = value - guess[pixel - first];
      }
    });
  }

  /// Each filter takes up what the broader ones left of the residuals. `finish` adds their corrections to the guess.
  void correct_with_same_day(Slab slab) {
    for (std::size_t k = 0; k < same_day_.size(); ++k) {
      same_day_[k].apply(residual_);
      if (k + 1 == same_day_.size()) break;
      for_each_segment(slab, [&](const Segment& segment) {
        const auto [layer, date, y, x0, length] = segment;
        std::array<Scratch, 2> scratch;
        for_lanes(length,
                  [prior = cascade_.same_day[k].prior, residual = &residual_(layer, y, x0), seen = &seen_(layer, y, x0),
                   total = same_day_[k].row(layer, y, x0, length, scratch[0].data()),
                   weight = weights_[k].row(layer, y, x0, length, scratch[1].data())](Index i) {
                    residual[i] -= seen[i] * total[i] / (weight[i] + prior);
                  });
      });
    }
  }

  const Domain* domain_;
  Cascade cascade_;
  Background background_;
  /// The observations less the background and the space-time smoother.
  Observations detail_;
  SpaceTimeSmoother smoother_;
  OtherDates other_dates_;

  BlockImages smooth_;
  std::vector<Smoother> other_days_;
  std::vector<Smoother> same_day_;
  /// Those of `same_day_`, and then the cover.
  std::vector<Smoother> weights_;
  std::vector<Loaded<Observation>> scenes_;
  Field<float> sums_;
  Field<float> nearest_;
  Field<float> seen_;
  Field<float> guess_;
  Field<float> residual_;
};

}  // namespace

FeatureSet cloud_features(bool causal) {
  const Cascade cascade = cascade_for(causal);
  double cell_bytes =
      bytes_of<Observation> + (bytes_of<float> * (OtherDates::kSumLayers + OtherDates::kNearestLayers + 4));
  for (const Cascade::OtherDays& filter : cascade.other_days)
    cell_bytes += OtherDates::kSumLayers * Smoother::bytes_per_pixel(filter.gaussian);
  for (const Cascade::SameDay& filter : cascade.same_day) cell_bytes += 2 * Smoother::bytes_per_pixel(filter.gaussian);
  for (const Gaussian gaussian : cascade.cover) cell_bytes += Smoother::bytes_per_pixel(gaussian);
  // The space-time smoother are found first, and their working space is free again before the rest is needed.
  const Index pixel_bytes =
      std::max<Index>(OtherDates::kBytesPerPixel, SpaceTimeSmoother::kBytesPerPixel - std::lround(cell_bytes));
  return {.names = column_names(cascade),
          .needs = {.bytes = 0,
                    .pixel_bytes = Background::kBytesPerPixel + pixel_bytes,
                    .cell_bytes = std::lround(cell_bytes)},
          .start = [](const Observations& observations) -> std::unique_ptr<FeatureExtractor> {
            if (!observations.causal())
              return std::make_unique<CloudFeatureExtractor>(observations, observations.dates());
            return in_epochs(observations, [](const Observations& past, Index known_dates) {
              return std::make_unique<CloudFeatureExtractor>(past, known_dates);
            });
          },
          .has_background = true};
}

}  // namespace halocline
