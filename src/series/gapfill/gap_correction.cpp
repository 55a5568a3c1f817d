#include "series/gapfill/gap_correction.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <numeric>
#include <optional>
#include <ranges>

#include "evaluate/scoring/table_tasks.h"
#include "learn/linear/least_squares.h"
#include "learn/local_regressor.h"
#include "learn/trees/tree_predictor.h"
#include "series/gapfill/linear_terms.h"

namespace halocline::series {
namespace {

constexpr Index kMinCorrectionRows = 60;
constexpr Index kSpreadTerms = 9;
/// The logarithms of the reaches that part the classes of intervals.
constexpr std::array kClassEdges = {0.5F, 1.2F, 2.3F, 3.7F};

Index get_class(const Table& rows, Index row) {
  return std::ranges::upper_bound(kClassEdges, rows.data(GapRow::log_reach)[row]) - kClassEdges.begin();
}

/// What the logarithm of an error's size is taken to be linear in.
void spread_terms(const Table& rows, Index row, std::span<double> terms) {
  const auto at = [&](Index column) { return rows.data(column)[row]; };
  const auto size = [&](Index column) { return std::log(0.5F + std::min(std::abs(at(column)), 20.0F)); };
  const float reach = std::min(at(GapRow::log_reach), 5.0F);
  const std::array<float, kSpreadTerms> values = {1,
                                                  reach,
                                                  at(GapRow::sides) < 2 ? 1.0F : 0.0F,
                                                  at(GapRow::explained),
                                                  at(GapRow::log_roughness),
                                                  at(GapRow::log_roughness) * reach,
                                                  size(GapRow::linear),
                                                  size(GapRow::rise),
                                                  std::clamp(at(GapRow::level), -2.0F, 2.0F)};
  std::ranges::copy(values, terms.begin());
}

std::vector<Index> rows_in(const SyntheticGapRows& synthetic_gaps, Index fold, bool inside) {
  std::vector<Index> rows;
  for (Index row = 0; row < std::ssize(synthetic_gaps.folds); ++row) {
    if ((synthetic_gaps.folds[row] == fold) == inside) rows.push_back(row);
  }
  return rows;
}

Archive fit_member(TrainingSet rows, double repeats, const BoostingOptions& boosting, Random random) {
  Archive archive;
  const std::vector<float> weights = fit_linear_terms(rows, repeats);
  archive.put("weights", weights);
  apply_linear_terms(weights, rows.features);
  // One wild value must not steer a leaf.
  constexpr float kWildest = 5;
  for (Index row = 0; row < rows.features.rows(); ++row)
    rows.targets[row] = std::clamp(rows.targets[row] - rows.features.data(GapRow::linear)[row], -kWildest, kWildest);
  Archive trees;
  Boosting(boosting).fit({}, std::move(rows), random)->save(trees);
  archive.put_part("trees", trees);
  return archive;
}

}  // namespace

GapCorrection::Member GapCorrection::Member::load(const Archive& archive) {
  Member member{archive.get<float>("weights"), TreePredictor::load(archive.part("trees"))};
  Archive::require(std::ssize(member.weights) == kLinearWeights && member.trees->columns() == GapRow::count, "weights");
  return member;
}

std::vector<float> GapCorrection::Member::predict(Table& rows) const {
  apply_linear_terms(weights, rows);
  std::vector<float> added(rows.rows());
  trees->predict(rows, added);
  return added;
}

GapCorrection::GapCorrection(const mpi::Communicator& world, const SyntheticGapRows& synthetic_gaps,
                             const std::optional<BoostingOptions>& boosting, Random random) {
  Table rows = synthetic_gaps.rows.features;
  std::vector<float> errors = synthetic_gaps.rows.targets;
  const auto large = [&](Index fold) { return std::ssize(rows_in(synthetic_gaps, fold, false)) >= kMinCorrectionRows; };
  if (boosting && std::ranges::all_of(std::views::iota(Index{0}, SyntheticGapRows::kFolds), large)) {
    std::vector<float> added(errors.size());
    for (const Archive& archive : spread_fits(world, SyntheticGapRows::kFolds, [&](Index fold) {
           return fit_member(get_rows(synthetic_gaps.rows, rows_in(synthetic_gaps, fold, false)),
                             synthetic_gaps.repeats, *boosting, random.branch(fold));
         })) {
      const std::vector<Index> unseen = rows_in(synthetic_gaps, std::ssize(members_), true);
      Table part = get_rows(rows, unseen);
      const std::vector<float> own = members_.emplace_back(Member::load(archive)).predict(part);
      for (Index at = 0; at < std::ssize(unseen); ++at) {
        rows.data(GapRow::linear)[unseen[at]] = part.data(GapRow::linear)[at];
        added[unseen[at]] = own[at];
      }
    }
    const float* linear = rows.data(GapRow::linear);
    const std::vector<double> shares = least_squares(rows.rows(), 2, [&](Index row, std::span<double> terms) {
      terms[0] = linear[row];
      terms[1] = added[row];
      return errors[row];
    });
    shares_ = {static_cast<float>(std::clamp(shares[0], 0.0, 1.0)),
               static_cast<float>(std::clamp(shares[1], 0.0, 1.2))};
    for (Index row = 0; row < rows.rows(); ++row) errors[row] -= (shares_[0] * linear[row]) + (shares_[1] * added[row]);
  }
  calibrate(rows, errors);
  // The margins of a short record are themselves uncertain.
  const double observations = static_cast<double>(rows.rows()) / std::max(1.0, synthetic_gaps.repeats);
  for (float& margin : margins_) margin *= static_cast<float>(1 + (1.5 / std::sqrt(observations + 4)));
}

float GapCorrection::compute_spread(const Table& rows, Index row) const {
  std::array<double, kSpreadTerms> terms{};
  spread_terms(rows, row, terms);
  const double exponent = std::inner_product(terms.begin(), terms.end(), spread_weights_.begin(), 0.0);
  return static_cast<float>(std::exp(std::clamp(exponent, -4.0, 3.0)));
}

void GapCorrection::calibrate(const Table& rows, std::span<const float> errors) {
  furthest_ = std::log(Gap::kNear);
  constexpr Index kMinToShape = 300;
  spread_weights_.assign(kSpreadTerms, 0);
  if (rows.rows() >= kMinToShape) {
    spread_weights_ = least_squares(rows.rows(), kSpreadTerms, [&](Index row, std::span<double> terms) {
      spread_terms(rows, row, terms);
      return std::log(std::abs(errors[row]) + 0.05F);
    });
  }
  std::vector<float> all;
  std::vector<std::vector<float>> by_class(kClassEdges.size() + 1);
  for (Index row = 0; row < rows.rows(); ++row) {
    all.push_back(errors[row] / compute_spread(rows, row));
    by_class[get_class(rows, row)].push_back(all.back());
    furthest_ = std::max(furthest_, rows.data(GapRow::log_reach)[row]);
  }
  const Margins overall = Margins::of(all, 1);
  for (const std::vector<float>& own : by_class) {
    const Margins margins = std::ssize(own) >= 3 * kMinToShape ? Margins::of(own, 1) : overall;
    margins_.insert(margins_.end(), {margins.lower, margins.upper});
  }
}

std::vector<GapCorrection::Result> GapCorrection::correct(Table& rows) const {
  std::vector<Result> results(rows.rows());
  std::vector<float> linear(rows.rows());
  const auto count = static_cast<float>(members_.size());
  for (const Member& member : members_) {
    const std::vector<float> added = member.predict(rows);
    for (Index row = 0; row < rows.rows(); ++row) {
      linear[row] += rows.data(GapRow::linear)[row] / count;
      results[row].departure += shares_[1] * added[row] / count;
    }
  }
  std::ranges::copy(linear, rows.data(GapRow::linear));
  for (Index row = 0; row < rows.rows(); ++row) {
    const float spread = compute_spread(rows, row);
    const float* margins = &margins_[2 * get_class(rows, row)];
    results[row] = {results[row].departure + (shares_[0] * linear[row]),
                    {spread * margins[0], spread * margins[1]},
                    rows.data(GapRow::log_reach)[row] > furthest_};
  }
  return results;
}

Archive GapCorrection::saved() const {
  Archive archive;
  for (std::size_t at = 0; at < members_.size(); ++at) {
    Archive trees;
    members_[at].trees->save(trees);
    archive.put_part(std::format("members/{}/trees", at), trees);
    archive.put(std::format("members/{}/weights", at), members_[at].weights);
  }
  archive.put("shares", shares_);
  archive.put("spread", spread_weights_);
  archive.put("margins", margins_);
  archive.put_number("furthest", furthest_);
  return archive;
}

GapCorrection::GapCorrection(const Archive& archive)
    : shares_(archive.get<float>("shares")),
      spread_weights_(archive.get<double>("spread")),
      margins_(archive.get<float>("margins")),
      furthest_(static_cast<float>(archive.number("furthest"))) {
  Archive::require(shares_.size() == 2 && std::ssize(spread_weights_) == kSpreadTerms &&
                       margins_.size() == 2 * (kClassEdges.size() + 1),
                   "margins");
  while (archive.has(std::format("members/{}/weights", members_.size())))
    members_.push_back(Member::load(archive.part(std::format("members/{}", members_.size()))));
}

}  // namespace halocline::series
