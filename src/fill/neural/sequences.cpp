#include "fill/neural/sequences.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <format>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "core/vectors.h"

namespace halocline {
namespace {

/// The estimates of each date's gaps, in pixel order. Collective.
std::vector<SpillableArray<float>> estimate_gaps(const FillModel& prefill, const Observations& observations) {
  const Targets gaps = Targets::gaps({0, observations.dates()});
  std::vector<SpillableArray<float>> stored(observations.dates());
  Field<std::uint8_t> requested;
  prefill.predict_slabs(observations, gaps, [&](Slab slab, const Field<float>& estimates) {
    gaps.mark(slab, observations, requested);
    for (Index layer = 0; layer < std::ssize(slab); ++layer) {
      std::vector<float> values;
      const std::span<const float> image = estimates.layer(layer);
      const std::span<const std::uint8_t> marks = requested.layer(layer);
      for (std::size_t pixel = 0; pixel < marks.size(); ++pixel) {
        if (marks[pixel] != 0) values.push_back(image[pixel]);
      }
      stored[slab[layer]] = {observations.domain().resources.storage(), std::move(values)};
    }
  });
  return stored;
}

class SequenceFeatureExtractor final : public FeatureExtractor {
 public:
  SequenceFeatureExtractor(Sequences sequences, const FeatureSet& leading, const Observations& observations)
      : sequences_(std::move(sequences)),
        observations_(&observations),
        gaps_(estimate_gaps(*sequences_.prefill, observations)),
        leading_(leading.columns() > 0 ? leading.start(observations) : nullptr),
        first_column_(leading.columns()),
        place_(observations.domain()) {}

  void prepare(Slab slab) override {
    if (leading_) leading_->prepare(slab);
    recent_.erase(recent_.begin(), recent_.lower_bound(slab.front() + 1 - sequences_.steps));
    for (const Index last : slab) {
      for (Index date = std::max<Index>(0, last + 1 - sequences_.steps); date <= last; ++date) {
        if (!recent_.contains(date)) recent_.emplace(date, completed(date));
      }
    }
  }

  void gather(const Segment& segment, ColumnWriter& columns) const override {
    if (leading_) leading_->gather(segment, columns);
    const std::vector<double>& days = observations_->domain().time.days;
    Segment step = segment;
    for (step.date = segment.date + 1 - sequences_.steps; step.date <= segment.date; ++step.date) {
      if (step.date < 0) {
        for (Index channel = 0; channel < sequences_.channels(); ++channel) columns.add_constant(kMissing);
        continue;
      }
      for (const Index layer : {kValue, kObserved}) columns.add(&recent_.at(step.date)(layer, step.y, step.x0));
      columns.add_constant(static_cast<float>(days[segment.date] - days[step.date]));
      if (sequences_.absolute) place_.gather(step, columns);
    }
  }

  void finish(Table& rows, std::span<float> first_guess) const override {
    if (leading_) leading_->finish(rows, first_guess);
    const auto get_values = [&](Index step) { return rows.data(first_column_ + (step * sequences_.channels())); };
    std::copy_n(get_values(sequences_.steps - 1), rows.rows(), first_guess.data());
    for (Index step = 0; step < sequences_.steps && !sequences_.absolute; ++step)
      for_lanes(rows.rows(), [value = get_values(step), guess = first_guess.data()](Index i) { value[i] -= guess[i]; });
  }

 private:
  static constexpr Index kValue = 0;
  static constexpr Index kObserved = 1;

  [[nodiscard]] Field<float> completed(Index date) const {
    const Domain& domain = observations_->domain();
    Field<float> image(domain.tile, 2);
    const std::span<float> values = image.layer(kValue);
    const std::span<float> observed = image.layer(kObserved);
    for (const auto [pixel, value] : observations_->scene(date)) {
      values[pixel] = value;
      observed[pixel] = 1;
    }
    const Loaded<float> estimates = gaps_[date].load();
    const std::span<const std::uint8_t> water = domain.water.values();
    Index next = 0;
    for (std::size_t pixel = 0; pixel < water.size(); ++pixel) {
      if (water[pixel] != 0 && observed[pixel] == 0) values[pixel] = estimates[next++];
    }
    return image;
  }

  Sequences sequences_;
  const Observations* observations_;
  std::vector<SpillableArray<float>> gaps_;
  std::unique_ptr<FeatureExtractor> leading_;
  Index first_column_;
  PlaceAndSeason place_;
  /// The dates that the slab's sequences cover.
  std::map<Index, Field<float>> recent_;
};

}  // namespace

FeatureSet Sequences::after(FeatureSet leading) const {
  FeatureSet features = leading;
  for (Index back = steps - 1; back >= 0; --back) {
    for (Index channel = 0; channel < channels(); ++channel)
      features.names.push_back(std::format("channel {}, {} dates before", channel, back));
  }
  features.needs.cell_bytes += 2 * steps * bytes_of<float>;
  features.start = [sequences = *this, leading = std::move(leading)](const Observations& observations) {
    return std::make_unique<SequenceFeatureExtractor>(sequences, leading, observations);
  };
  return features;
}

}  // namespace halocline
