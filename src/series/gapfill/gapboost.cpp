#include "series/gapfill/gapboost.h"

#include <algorithm>
#include <cstdint>
#include <format>
#include <ranges>
#include <span>
#include <string>

#include "core/parallel.h"
#include "core/text.h"
#include "evaluate/scoring/table_tasks.h"
#include "learn/local_regressor.h"
#include "series/gapfill/gap_correction.h"
#include "series/gapfill/synthetic_gaps.h"

namespace halocline::series {
namespace {

constexpr Index kRowsPerGap = 6;
/// The columns, the target and the fold.
constexpr Index kPackedWidth = GapRow::count + 2;

class GapBoost final : public StationModel {
 public:
  GapBoost(std::vector<Relations> relations, GapCorrection correction)
      : relations_(std::move(relations)), correction_(std::move(correction)) {}

  void save(Archive& archive) const override {
    archive.put_part("correction", correction_.saved());
    for (std::size_t at = 0; at < relations_.size(); ++at)
      archive.put_part(std::format("stations/{}", at), relations_[at].saved());
  }

  [[nodiscard]] std::string get_inputs(const Panel& panel, Index station) const override {
    std::vector<std::string> names;
    for (const auto [channel, lag] : relations_[station].links)
      names.push_back(panel.channels[channel].name() + (lag == 0 ? "" : std::format(" {:+}", lag)));
    return joined(names);
  }

 private:
  [[nodiscard]] std::vector<Estimate> estimate(const Panel& panel, std::span<const Track> tracks, const Cycles& cycles,
                                               Index station) const override;

  std::vector<Relations> relations_;
  GapCorrection correction_;
};

std::vector<Estimate> GapBoost::estimate(const Panel& panel, std::span<const Track> tracks, const Cycles& cycles,
                                         Index station) const {
  constexpr Index kBatch = 2048;
  const Relations& relations = relations_[station];
  const Track& track = tracks[station];
  if (track.observed().empty() && relations.levels() == 0) return {};
  const GapDescriber describer(tracks, cycles, station, relations);
  const std::vector<Index>& requested = panel.channels[station].requested;
  // A saved model may meet values beyond those that it knows.
  float lowest = relations.levels() > 0 ? relations.lowest : HUGE_VALF;
  float highest = relations.levels() > 0 ? relations.highest : -HUGE_VALF;
  for (const Index step : track.observed()) {
    lowest = std::min(lowest, track.value(step));
    highest = std::max(highest, track.value(step));
  }
  // For a record too short to practise on, or one that was constant in training.
  const float rough_margin = highest - lowest;

  std::vector<Estimate> estimates(requested.size());
  parallel_for(ceil_div(std::ssize(requested), kBatch), [&](Index batch) {
    std::vector<GapRow> rows;
    for (const Index step : requested | std::views::drop(batch * kBatch) | std::views::take(kBatch))
      rows.push_back(describer.describe(Gap::around(track.observed(), step), step));
    Table table(GapRow::count, std::ssize(rows));
    table.set_rows(std::ssize(rows));
    for (Index row = 0; row < table.rows(); ++row) {
      for (Index column = 0; column < GapRow::count; ++column) table.data(column)[row] = rows[row].columns[column];
    }
    Estimate* out = &estimates[batch * kBatch];
    for (const auto& [row, result] : std::views::zip(rows, correction_.correct(table))) {
      const Index step = requested[out - estimates.data()];
      const bool unmeasured = relations.levels() == 0 && Gap::around(track.observed(), step).reach(step) > Gap::kNear;
      const float value = row.interpolated + (row.unit * result.departure);
      *out++ = bounded(row.unit > 0 ? Estimate{value, value + (row.unit * result.margins.lower),
                                               value + (row.unit * result.margins.upper), result.extrapolated}
                                    : Estimate{value, value - rough_margin, value + rough_margin, unmeasured},
                       lowest, highest);
    }
  });
  return estimates;
}

/// Makes the practice rows of one station.
class SyntheticGapSampler {
 public:
  SyntheticGapSampler(const Panel& panel, std::span<const Track> tracks, const Cycles& cycles, Index station,
                      std::vector<Link> links)
      : panel_(&panel),
        tracks_(tracks),
        cycles_(&cycles),
        station_(station),
        links_(std::move(links)),
        observed_(tracks[station].observed()) {}

  /// The folds take turns, in blocks of observations. The rows of one are described by the relations of the others.
  void add_rows(const GapShapes& shapes, Index fold, Index count, Random random, std::vector<float>& packed) const {
    std::vector<Index> inside;
    std::vector<Index> outside;
    for (Index at = 0; at < std::ssize(observed_); ++at) {
      if (get_fold(at) == fold) {
        inside.push_back(at);
      } else {
        outside.push_back(observed_[at]);
      }
    }
    if (inside.empty()) return;
    const Relations relations = Relations::measure(tracks_, *cycles_, station_, links_, outside);
    const GapDescriber describer(tracks_, *cycles_, station_, relations);
    const Index longest = std::max<Index>(2, (observed_.back() - observed_.front()) / 4);
    for (Index draw = 0, made = 0; made < count && draw < 4 * count; ++draw) {
      const Random own = random.branch(draw);
      const GapShape shape = shapes.varied(longest, own);
      const Index at = inside[own.below(std::ssize(inside), 3)];
      const Gap gap = shape.cut_at(observed_, at);
      const auto place = [&](Index step) { return std::ranges::lower_bound(observed_, step) - observed_.begin(); };
      const Range hidden = shape.open_before
                               ? Range{place(gap.after - shape.span + 1), at}
                               : Range{at + 1, place(gap.after == Gap::kOpen ? gap.before + shape.span : gap.after)};
      const Index taken = std::min(kRowsPerGap, hidden.size());
      for (Index turn = 0; turn < taken; ++turn) {
        const Index pick = hidden.first + (((turn * hidden.size()) + own.below(hidden.size(), 4)) / taken);
        if (get_fold(pick) != fold) continue;
        const GapRow row = describer.describe(gap, observed_[pick], hidden_links(shape));
        if (row.unit == 0) return;
        packed.insert(packed.end(), row.columns.begin(), row.columns.end());
        packed.insert(packed.end(), {(tracks_[station_].value(observed_[pick]) - row.interpolated) / row.unit,
                                     static_cast<float>(fold)});
        ++made;
      }
    }
  }

 private:
  [[nodiscard]] Index get_fold(Index at) const {
    constexpr Index kBlocks = 5 * SyntheticGapRows::kFolds;
    return at * kBlocks / std::ssize(observed_) % SyntheticGapRows::kFolds;
  }

  [[nodiscard]] std::uint32_t hidden_links(const GapShape& shape) const {
    std::uint32_t bits = 0;
    for (std::size_t at = 0; at < links_.size() && !shape.also_missing.empty(); ++at) {
      const Channel& linked = panel_->channels[links_[at].channel];
      if (linked.station == panel_->channels[station_].station &&
          std::ranges::contains(shape.also_missing, linked.variable))
        bits |= 1U << at;
    }
    return bits;
  }

  const Panel* panel_;
  std::span<const Track> tracks_;
  const Cycles* cycles_;
  Index station_;
  std::vector<Link> links_;
  std::span<const Index> observed_;
};

SyntheticGapRows unpacked(std::span<const Archive> stations, Index observations) {
  std::vector<float> packed;
  for (const Archive& station : stations) std::ranges::copy(station.get<float>("practice"), std::back_inserter(packed));
  const Index count = std::ssize(packed) / kPackedWidth;
  SyntheticGapRows synthetic_gaps{.rows = TrainingSet(GapRow::count, count),
                                  .repeats = static_cast<double>(count) / static_cast<double>(observations)};
  synthetic_gaps.rows.features.set_rows(count);
  for (Index row = 0; row < count; ++row) {
    const float* numbers = &packed[row * kPackedWidth];
    for (Index column = 0; column < GapRow::count; ++column)
      synthetic_gaps.rows.features.data(column)[row] = numbers[column];
    synthetic_gaps.rows.targets.push_back(numbers[GapRow::count]);
    synthetic_gaps.rows.keys.push_back(row);
    synthetic_gaps.folds.push_back(static_cast<Index>(numbers[GapRow::count + 1]));
  }
  return synthetic_gaps;
}

}  // namespace

std::vector<Setting> GapBoostOptions::declared() const {
  std::vector<Setting> settings = {
      Setting::integer("neighbours", neighbours, 0, kMaxLinks - 6, "The most series that inform a station"),
      Setting::integer("practice_rows", rows, 1000, 10000000, "The most rows to practise on")};
  std::ranges::copy(boosting.value_or(BoostingOptions()).declared(), std::back_inserter(settings));
  return settings;
}

GapBoostOptions GapBoostOptions::from(const Settings& settings) {
  return {settings.integer("neighbours"), settings.integer("practice_rows"), BoostingOptions::from(settings)};
}

std::unique_ptr<const StationModel> fit_gapboost(const mpi::Communicator& world, const Panel& panel,
                                                 const GapBoostOptions& options, Random random) {
  constexpr Index kMaxRepeats = 10;
  const std::vector<Track> tracks = make_tracks(panel);
  const Cycles cycles(panel);
  const GapShapes shapes(panel, tracks);
  const LinkFinder finder(panel, tracks);
  Index observations = 1;
  for (const Track& track : tracks | std::views::take(panel.targets)) observations += std::ssize(track.observed());
  const Index rows = std::min(options.rows, kMaxRepeats * observations);

  const std::vector<Archive> stations = spread_fits(world, panel.targets, [&](Index station) {
    const std::vector<Index>& observed = tracks[station].observed();
    const std::vector<Link> links =
        options.boosting ? finder.make_links(station, options.neighbours) : std::vector<Link>();
    const SyntheticGapSampler coach(panel, tracks, cycles, station, links);
    std::vector<float> packed;
    for (Index fold = 0; fold < SyntheticGapRows::kFolds; ++fold) {
      coach.add_rows(shapes, fold, ceil_div(rows * std::ssize(observed), observations * SyntheticGapRows::kFolds),
                     random.branch(station).branch(fold), packed);
    }
    Archive archive = Relations::measure(tracks, cycles, station, links, observed).saved();
    archive.put("practice", packed);
    return archive;
  });
  std::vector<Relations> relations;
  relations.reserve(stations.size());
  for (const Archive& station : stations) relations.push_back(Relations::load(station, std::ssize(tracks)));
  return std::make_unique<GapBoost>(std::move(relations), GapCorrection(world, unpacked(stations, observations),
                                                                        options.boosting, random.branch(-1)));
}

std::unique_ptr<const StationModel> load_gapboost(const Archive& archive, const Panel& panel) {
  std::vector<Relations> relations;
  relations.reserve(panel.targets);
  for (Index station = 0; station < panel.targets; ++station)
    relations.push_back(Relations::load(archive.part(std::format("stations/{}", station)), std::ssize(panel.channels)));
  return std::make_unique<GapBoost>(std::move(relations), GapCorrection(archive.part("correction")));
}

}  // namespace halocline::series
