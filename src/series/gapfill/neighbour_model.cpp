#include "series/gapfill/neighbour_model.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "evaluate/scoring/table_tasks.h"
#include "learn/correlation.h"
#include "learn/linear/best_subset.h"
#include "learn/local_regressor.h"
#include "series/gapfill/synthetic_gaps.h"
#include "series/margins.h"

namespace halocline::series {
namespace {

constexpr Index kMinRows = 20;
constexpr Index kMaxRows = 20000;
constexpr Index kMaxInputs = 14;
static_assert(kMaxInputs <= kMaxSubsetColumns);
constexpr double kHeldOutShare = 0.15;

/// Each input at each of the last `history` steps, the oldest step first. Their gaps are interpolated.
Table inputs_at(std::span<const Track> tracks, std::span<const Index> inputs, Index history,
                std::span<const Index> steps) {
  Table table(history * std::ssize(inputs), std::ssize(steps));
  table.set_rows(std::ssize(steps));
  for (Index column = 0; column < table.columns(); ++column) {
    const Track& track = tracks[inputs[column % std::ssize(inputs)]];
    const Index back = history - 1 - (column / std::ssize(inputs));
    std::ranges::transform(steps, table.data(column), [&](Index step) {
      return track.observed().empty() ? std::nanf("") : track.value(step - back);
    });
  }
  return table;
}

TrainingSet rows_at(std::span<const Track> tracks, Index station, std::span<const Index> inputs, Index history,
                    std::span<const Index> steps) {
  TrainingSet rows(0, 0);
  rows.features = inputs_at(tracks, inputs, history, steps);
  rows.keys.assign(steps.begin(), steps.end());
  for (const Index step : steps) rows.targets.push_back(tracks[station].value(step));
  return rows;
}

/// The best correlated of the channels that are mostly there, both with the station and in its gaps.
std::vector<Index> candidates_for(const Panel& panel, Index station, std::span<const Index> observed) {
  const Channel& own = panel.channels[station];
  std::vector<std::pair<double, Index>> ranked;
  for (Index channel = 0; channel < std::ssize(panel.channels); ++channel) {
    const std::vector<float>& values = panel.channels[channel].values;
    const auto often_at = [&](std::span<const Index> steps) {
      return 3 * std::ranges::count_if(steps, [&](Index step) { return !std::isnan(values[step]); }) >=
             std::ssize(steps);
    };
    if (channel == station || !often_at(observed) || !often_at(own.requested)) continue;
    if (const double strength = std::abs(pearson(own.values, values)); strength > 0)
      ranked.emplace_back(-strength, channel);
  }
  std::ranges::sort(ranked);
  std::vector<Index> channels;
  std::ranges::copy(ranked | std::views::take(std::min(kMaxInputs, std::ssize(observed) / 5)) | std::views::values,
                    std::back_inserter(channels));
  std::ranges::sort(channels);
  return channels;
}

struct StationFit {
  static StationFit load(const Archive& archive, const Regressor& regressor, Index channels);
  [[nodiscard]] Archive saved() const;
  [[nodiscard]] std::vector<float> values_at(std::span<const Track> tracks, const Track& own,
                                             std::span<const Index> steps) const;

  std::vector<Index> inputs;
  std::unique_ptr<const Predictor> predictor;
  float lowest = 0;
  float highest = 0;
  Margins margins;
  /// Of the best subset, if one was chosen.
  float cp = std::nanf("");
};

std::vector<float> StationFit::values_at(std::span<const Track> tracks, const Track& own,
                                         std::span<const Index> steps) const {
  std::vector<float> values(steps.size());
  if (!predictor) {
    std::ranges::transform(steps, values.begin(), [&](Index step) { return own.value(step); });
    return values;
  }
  predictor->predict(inputs_at(tracks, inputs, predictor->columns() / std::ssize(inputs), steps), values);
  for (float& value : values) value = bounded({value}, lowest, highest).value;
  return values;
}

Archive StationFit::saved() const {
  Archive archive;
  if (predictor) predictor->save(archive);
  archive.put("station/inputs", inputs);
  archive.put("station/numbers", std::array{lowest, highest, margins.lower, margins.upper, cp});
  return archive;
}

StationFit StationFit::load(const Archive& archive, const Regressor& regressor, Index channels) {
  const auto numbers = archive.get<float>("station/numbers");
  Archive::require(numbers.size() == 5, "station/numbers");
  StationFit fit{
      archive.get<Index>("station/inputs"), nullptr, numbers[0], numbers[1], {numbers[2], numbers[3]}, numbers[4]};
  for (const Index input : fit.inputs) Archive::require(input >= 0 && input < channels, "station/inputs");
  if (!fit.inputs.empty()) fit.predictor = regressor.load(archive);
  Archive::require(!fit.predictor || fit.predictor->columns() % std::ssize(fit.inputs) == 0, "station/inputs");
  return fit;
}

class NeighbourModel final : public StationModel {
 public:
  NeighbourModel(const Archive& archive, const Panel& panel, const Regressor& regressor)
      : archive_(archive), fits_(panel.targets) {
    for (Index station = 0; station < panel.targets; ++station) {
      const Archive part = archive.part(std::format("stations/{}", station));
      if (!part.entries().empty()) fits_[station] = StationFit::load(part, regressor, std::ssize(panel.channels));
      if (panel.channels[station].chosen && !part.has("station/inputs") && !panel.channels[station].observed().empty())
        fail("the model was not trained on {}; train it again, or name the others with --target",
             panel.channels[station].name());
    }
  }

  void save(Archive& archive) const override { archive = archive_; }

  [[nodiscard]] std::string get_inputs(const Panel& panel, Index station) const override {
    std::vector<std::string> names;
    for (const Index input : fits_[station].inputs) names.push_back(panel.channels[input].name());
    return joined(names) + (std::isnan(fits_[station].cp) ? "" : std::format(" (Cp {:.1f})", fits_[station].cp));
  }

 private:
  [[nodiscard]] std::vector<Estimate> estimate(const Panel& panel, std::span<const Track> tracks,
                                               const Cycles& /*cycles*/, Index station) const override {
    const StationFit& fit = fits_[station];
    std::vector<Estimate> estimates;
    if (!fit.predictor && tracks[station].observed().empty()) return estimates;
    const std::vector<Index>& requested = panel.channels[station].requested;
    for (const auto [step, value] : std::views::zip(requested, fit.values_at(tracks, tracks[station], requested))) {
      const bool blind = fit.predictor && std::ranges::none_of(fit.inputs, [&](Index input) {
                           return tracks[input].interpolation_uncertainty(step) == 0;
                         });
      estimates.push_back(
          bounded({value, value + fit.margins.lower, value + fit.margins.upper, blind}, fit.lowest, fit.highest));
    }
    return estimates;
  }

  Archive archive_;
  std::vector<StationFit> fits_;
};

}  // namespace

std::unique_ptr<const StationModel> fit_neighbour_model(const mpi::Communicator& world, const Panel& panel,
                                                        const std::string& kind, const ModelSettings& settings,
                                                        bool best_subset, Random random) {
  const std::vector<Track> tracks = make_tracks(panel);
  // Each station's errors are measured in gaps that its regressor does not learn from.
  const Panel parted = with_hidden_gaps(panel, kHeldOutShare, random.branch(-1));
  const std::shared_ptr<const Regressor> regressor = settings.make(kind);
  const std::vector<Archive> fits = spread_fits(world, panel.targets, [&](Index station) {
    const Channel& own = parted.channels[station];
    std::vector<Index> steps = own.observed();
    if (!own.chosen || steps.empty()) return Archive();
    StationFit fit{.lowest = std::ranges::fold_left(panel.channels[station].values, HUGE_VALF, std::fminf),
                   .highest = std::ranges::fold_left(panel.channels[station].values, -HUGE_VALF, std::fmaxf)};
    if (std::ssize(steps) >= kMinRows) fit.inputs = candidates_for(panel, station, steps);
    const double share = static_cast<double>(kMaxRows) / static_cast<double>(steps.size());
    std::erase_if(steps, [&](Index step) { return random.uniform(step) >= share; });
    if (best_subset && !fit.inputs.empty()) {
      Subset subset = halocline::best_subset(rows_at(tracks, station, fit.inputs, 1, steps));
      for (Index& column : subset.columns) column = fit.inputs[column];
      fit.inputs = subset.columns;
      fit.cp = static_cast<float>(subset.cp);
    }
    if (!fit.inputs.empty()) {
      const Index history = std::max<Index>(1, settings.get_steps(kind));
      fit.predictor = regressor->fit({}, rows_at(tracks, station, fit.inputs, history, steps), random.branch(station));
    }
    std::vector<float> errors = fit.values_at(tracks, Track(own.values), own.requested);
    for (auto [step, error] : std::views::zip(own.requested, errors)) error = tracks[station].value(step) - error;
    fit.margins = Margins::of(errors, Standardiser::of(own.values).deviation);
    return fit.saved();
  });
  const auto alone = std::ranges::count_if(
      fits, [](const Archive& fit) { return fit.has("station/inputs") && fit.get<Index>("station/inputs").empty(); });
  if (alone > 0) log_info("{}: {} stations have no other series to learn from, and are interpolated", kind, alone);
  Archive archive;
  for (std::size_t station = 0; station < fits.size(); ++station)
    archive.put_part(std::format("stations/{}", station), fits[station]);
  return load_neighbour_model(archive, panel, kind);
}

std::unique_ptr<const StationModel> load_neighbour_model(const Archive& archive, const Panel& panel,
                                                         const std::string& kind) {
  return std::make_unique<NeighbourModel>(archive, panel, *ModelSettings().make(kind));
}

}  // namespace halocline::series
