#include "fill/features/tabular.h"

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/error.h"
#include "core/log.h"
#include "core/phases.h"
#include "fill/blackouts.h"
#include "fill/features/row_extractor.h"

namespace halocline {
namespace {

/// For each date, the factor on the regressor's corrections.
std::vector<float> compute_correction_weights(const FeatureSet& features, const Observations& observations) {
  return features.has_background ? compute_model_weights(observations) : std::vector<float>(observations.dates(), 1);
}

class TabularModel final : public FillModel {
 public:
  /// Without a predictor, estimates are the first guess.
  TabularModel(FeatureChoice choose_features, std::unique_ptr<const Predictor> predictor,
               std::vector<std::string> names = {})
      : choose_features_(std::move(choose_features)), predictor_(std::move(predictor)), names_(std::move(names)) {}

  void save(Archive& archive) const override {
    archive.put_number("trained", predictor_ ? 1 : 0);
    if (predictor_) predictor_->save(archive);
  }

  [[nodiscard]] std::vector<Importance> importance() const override {
    std::vector<Importance> shares;
    const std::vector<double> gains = predictor_ ? predictor_->importance() : std::vector<double>();
    const double total = std::reduce(gains.begin(), gains.end());
    for (std::size_t i = 0; i < std::min(gains.size(), names_.size()) && total > 0; ++i)
      shares.push_back({names_[i], gains[i] / total});
    return shares;
  }

  void predict_slabs(const Observations& observations, const Targets& targets,
                     const SlabConsumer& consume) const override {
    const FeatureSet features = choose_features_(observations);
    if (predictor_ && predictor_->columns() != features.columns()) {
      fail("the model takes {} features, but these inputs give {}", predictor_->columns(), features.columns());
    }
    const Index length =
        RowExtractor::slab_dates(observations, RowExtractor::needs(features) + kConsumerNeeds, "filling");
    RowExtractor rows(features, observations);
    const std::vector<float> weights = compute_correction_weights(features, observations);
    const Index area = observations.domain().tile.area();
    Field<float> estimates;
    for (const Slab slab : cut_into_slabs(targets.dates(), length)) {
      estimates.resize(observations.domain().tile, std::ssize(slab));
      rows.move_to(slab);
      const bool fading = std::ranges::any_of(slab, [&](Index date) { return weights[date] < 1; });
      rows.gather(targets, [&, out = estimates.values()](RowBlock& block) {
        const PhaseTimer timer(Phase::predict);
        correct(block.rows, block.predictions);
        for (Index i = 0; fading && i < block.rows.rows(); ++i)
          block.predictions[i] *= weights[slab[block.cells[i] / area]];
        for (Index i = 0; i < block.rows.rows(); ++i) out[block.cells[i]] = block.first_guess[i] + block.predictions[i];
      });
      consume(slab, estimates);
    }
  }

  /// What is to be added to the rows' first guesses. `corrections` starts as zeros.
  void correct(const Table& rows, std::span<float> corrections) const {
    if (predictor_ && rows.rows() > 0) predictor_->predict(rows, corrections);
  }

 private:
  FeatureChoice choose_features_;
  std::unique_ptr<const Predictor> predictor_;
  std::vector<std::string> names_;
};

/// Rows that several threads add at once, in no order.
class RowCollector {
 public:
  RowCollector(Index columns, Index rows) : set_(columns, rows) {
    set_.targets.resize(rows);
    set_.keys.resize(rows);
  }

  /// `describe(i)` gives the target and the key of the block's row `i`.
  template <class Describe>
  void add(const RowBlock& block, const Describe& describe) {
    const Index first = rows_.fetch_add(block.rows.rows());
    for (Index column = 0; column < block.rows.columns(); ++column)
      std::ranges::copy(block.rows.column(column), set_.features.data(column) + first);
    for (Index i = 0; i < block.rows.rows(); ++i) std::tie(set_.targets[first + i], set_.keys[first + i]) = describe(i);
  }

  TrainingSet take() {
    set_.features.set_rows(rows_);
    return std::move(set_);
  }

 private:
  TrainingSet set_;
  std::atomic<Index> rows_ = 0;
};

/// Adds a row to `training_rows` for each hidden cell; `key_offset` tells this training split's from those of others.
/// The rows of `query_cells` go to `query_rows`, with the first guess for a target and the place in the tile's cube for
/// a key. Collective.
void collect_rows(const FeatureSet& features, const Split& training_split, Index slab_length, Index key_offset,
                  RowCollector& training_rows, const Targets& query_cells, RowCollector& query_rows) {
  const Domain& domain = training_split.visible.domain();
  const Index area = domain.tile.area();
  const Targets hidden = Targets::make_cells(training_split.hidden);
  std::vector<Index> dates;
  std::ranges::set_union(hidden.dates(), query_cells.dates(), std::back_inserter(dates));
  RowExtractor rows(features, training_split.visible);
  Field<float> truth;
  for (const Slab slab : cut_into_slabs(dates, slab_length)) {
    truth.resize(domain.tile, std::ssize(slab));
    for (Index layer = 0; layer < std::ssize(slab); ++layer) {
      for (const Observation& cell : training_split.hidden.scene(slab[layer]))
        truth.layer(layer)[cell.pixel] = cell.value;
    }
    rows.move_to(slab);
    rows.gather(hidden, [&](const RowBlock& block) {
      training_rows.add(block, [&](Index i) {
        const Index cell = block.cells[i];
        return std::pair(truth.values()[cell] - block.first_guess[i],
                         key_offset + domain.cell_key(slab[cell / area], cell % area));
      });
    });
    if (query_cells.listed_cells() == 0) continue;
    rows.gather(query_cells, [&](const RowBlock& block) {
      query_rows.add(block, [&](Index i) {
        return std::pair(block.first_guess[i], (slab[block.cells[i] / area] * area) + (block.cells[i] % area));
      });
    });
  }
}

struct TrainedModel {
  std::unique_ptr<const TabularModel> model;
  /// As `collect_rows` gives them.
  TrainingSet query_rows;
};

TrainedModel train_tabular_model(const FeatureChoice& choose_features, const Regressor& regressor,
                                 std::vector<Split> training_splits, const Targets& query_cells, Random random) {
  const FeatureSet features = choose_features(training_splits.front().visible);
  const std::shared_ptr<const Domain> domain = training_splits.front().visible.shared_domain();
  const Index local_rows = std::ranges::fold_left(
      training_splits, Index{0},
      [](Index sum, const Split& training_split) { return sum + training_split.hidden.local_count(); });
  const Index rows = domain->world.sum(local_rows);

  // One check for the largest need of all stages, so that a run that cannot end does not begin.
  const Index row_bytes = (features.columns() + 3) * bytes_of<float>;
  const MemoryNeeds collecting =
      RowExtractor::needs(features) + MemoryNeeds{.bytes = (local_rows + query_cells.listed_cells()) * row_bytes};
  const Index fit_bytes =
      (query_cells.listed_cells() * row_bytes) +
      regressor.fit_bytes(std::max(local_rows, rows / domain->world.size()), rows, features.columns());
  domain->resources.require(domain->world,
                            std::max({fit_bytes, min_bytes(*domain, collecting),
                                      min_bytes(*domain, RowExtractor::needs(features) + kConsumerNeeds)}),
                            "this method");
  const Index length = RowExtractor::slab_dates(training_splits.front().visible, collecting, "this method");

  RowCollector training_rows(features.columns(), local_rows);
  RowCollector query_rows(features.columns(), query_cells.listed_cells());
  {
    Progress progress("features", std::ssize(training_splits));
    const Index cells = domain->time.size() * domain->tiling.grid.area();
    for (; !training_splits.empty(); training_splits.pop_back()) {
      collect_rows(features, training_splits.back(), length, std::ssize(training_splits) * cells, training_rows,
                   training_splits.size() == 1 ? query_cells : Targets(), query_rows);
      progress.advance();
    }
  }
  const PhaseTimer timer(Phase::train);
  return {std::make_unique<TabularModel>(choose_features, regressor.fit(domain->world, training_rows.take(), random),
                                         features.names),
          query_rows.take()};
}

bool is_useless(const Split& training_split) {
  return training_split.visible.count() == 0 || training_split.hidden.count() == 0;
}

/// Leaves out the useless training splits, and counts the hidden cells of the rest.
Index useful_rows(std::vector<Split>& training_splits) {
  std::erase_if(training_splits, is_useless);
  return std::ranges::fold_left(training_splits, Index{0}, [](Index sum, const Split& training_split) {
    return sum + training_split.hidden.count();
  });
}

}  // namespace

std::unique_ptr<const FillModel> fit_tabular(const FeatureChoice& choose_features, const Regressor& regressor,
                                             std::vector<Split> training_splits, Index min_rows, Random random) {
  if (const Index rows = useful_rows(training_splits); rows < min_rows) {
    log_info("only {} rows to train on, so the fill is the first guess alone", rows);
    return first_guess_model(choose_features);
  }
  return train_tabular_model(choose_features, regressor, std::move(training_splits), {}, random).model;
}

std::optional<HoldoutPredictions> fit_tabular_with_holdout(const FeatureChoice& choose_features,
                                                           const Regressor& regressor,
                                                           std::vector<Split> training_splits,
                                                           const Targets& query_cells, Index min_rows, Random random) {
  if (is_useless(training_splits.front()) || useful_rows(training_splits) < min_rows) return std::nullopt;
  const Observations evidence = training_splits.front().visible;
  auto [model, query_rows] =
      train_tabular_model(choose_features, regressor, std::move(training_splits), query_cells, random);
  std::vector<float> corrections(round_up(query_rows.features.rows(), RowBlock::kFull));
  model->correct(query_rows.features, corrections);

  const Domain& domain = evidence.domain();
  const std::vector<float> weights = compute_correction_weights(choose_features(evidence), evidence);
  std::vector<Scene> scenes(evidence.dates());
  for (Index row = 0; row < query_rows.features.rows(); ++row) {
    const auto [date, pixel] = std::div(query_rows.keys[row], domain.tile.area());
    scenes[date].push_back(
        {static_cast<std::int32_t>(pixel), query_rows.targets[row] + (weights[date] * corrections[row])});
  }
  std::vector<SpillableArray<Observation>> estimates;
  for (Scene& scene : scenes) {
    std::ranges::sort(scene, {}, &Observation::pixel);
    estimates.emplace_back(domain.resources.storage(), std::move(scene));
  }
  return HoldoutPredictions{std::move(model), evidence, {evidence.shared_domain(), std::move(estimates)}};
}

std::unique_ptr<const FillModel> first_guess_model(const FeatureChoice& choose_features) {
  return std::make_unique<TabularModel>(choose_features, nullptr);
}

std::unique_ptr<const FillModel> load_tabular(const FeatureChoice& choose_features, const Regressor& regressor,
                                              const Archive& archive) {
  return std::make_unique<TabularModel>(choose_features,
                                        archive.number("trained") == 1 ? regressor.load(archive) : nullptr);
}

}  // namespace halocline
