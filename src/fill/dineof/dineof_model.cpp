#include "fill/dineof/dineof_model.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <string>

#include "core/error.h"
#include "core/parallel.h"

namespace halocline {
namespace {

/// A hash of every cell and value on this rank.
std::uint64_t compute_digest(std::span<const Observations> variables) {
  std::vector<std::uint64_t> sums(variables.front().dates());
  parallel_for(std::ssize(sums), [&](Index date) {
    for (Index variable = 0; variable < std::ssize(variables); ++variable) {
      const Random hash = Random(variable).branch(date);
      for (const Observation& cell : variables[variable].scene(date))
        sums[date] += hash.bits(std::bit_cast<Index>(cell));
    }
  });
  return std::reduce(sums.begin(), sums.end(), variables.size());
}

}  // namespace

std::vector<Observations> DineofRecipe::get_variables(const Observations& observations) {
  if (observations.causal()) fail("dineof draws on later dates, so it cannot fill from the past alone; use cloudboost");
  std::vector<Observations> variables = {observations.alone()};
  variables.insert(variables.end(), observations.covariates().begin(), observations.covariates().end());
  return variables;
}

MatrixLayout DineofRecipe::layout(std::span<const Observations> variables) const {
  // A variable alone keeps its units: scaling it would change no estimate.
  return {variables, normalise && variables.size() > 1, coverage};
}

TimeFilter DineofRecipe::filter(const MatrixLayout& layout, double alpha) const {
  const std::vector<double>& days = layout.domain().time.days;
  std::vector<double> fitted;
  fitted.reserve(layout.dates.size());
  for (const Index date : layout.dates) fitted.push_back(days[date]);
  // The stable limit is half the square of the smallest step.
  return {fitted, alpha * 2 * TimeFilter::largest_stable_alpha(days), numit};
}

DineofModel::DineofModel(const DineofRecipe& recipe, DineofTrial chosen, std::vector<DineofTrial> trials,
                         const Observations* fitted)
    : recipe_(recipe), chosen_(chosen), trials_(std::move(trials)) {
  if (fitted == nullptr) return;
  fitted_ = decompose(*fitted);
  fitted_digest_ = compute_digest(DineofRecipe::get_variables(*fitted));
}

std::shared_ptr<const DineofModel::Decomposition> DineofModel::decompose(const Observations& observations) const {
  const std::vector<Observations> variables = DineofRecipe::get_variables(observations);
  const bool same = fitted_ && &fitted_->eofs.layout.domain() == &observations.domain() &&
                    compute_digest(variables) == fitted_digest_;
  if (observations.domain().world.max(same ? 0 : 1) == 0) return fitted_;

  const MatrixLayout layout = recipe_.layout(variables);
  RowMatrix matrix = layout.matrix(variables, {});
  Schedule schedule = recipe_.schedule;
  // A saved model may meet a shorter record.
  schedule.nev = std::min(chosen_.modes, std::max<Index>(1, matrix.columns() - 1));
  schedule.neini = std::min(schedule.neini, schedule.nev);
  ModeSearch search(layout, matrix, schedule, recipe_.filter(layout, chosen_.alpha));
  Stage last = search.climb().back();
  report_unconverged({&last, 1}, schedule, "the fill");
  auto result = std::make_shared<Decomposition>(Eofs(layout, matrix), std::move(last), search.spectrum());
  result->eofs.extend();
  return result;
}

void DineofModel::predict_slabs(const Observations& observations, const Targets& targets,
                                const SlabConsumer& consume) const {
  const std::shared_ptr<const Decomposition> decomposition = decompose(observations);
  const Eofs& eofs = decomposition->eofs;
  const MemoryNeeds needs{.bytes = 0,
                          .pixel_bytes = std::ssize(eofs.maps) * (eofs.modes() + 1) * bytes_of<double>,
                          .cell_bytes = bytes_of<float>};
  Field<float> estimates;
  for (const Slab slab :
       cut_into_slabs(targets.dates(), slab_length(observations.domain(), needs + kConsumerNeeds, "dineof"))) {
    eofs.reconstruct(0, slab, estimates);
    consume(slab, estimates);
  }
}

void DineofModel::save(Archive& archive) const {
  const auto get_numbers = [](std::span<const DineofTrial> trials) {
    std::vector<double> numbers;
    for (const auto [modes, alpha, error] : trials)
      numbers.insert(numbers.end(), {static_cast<double>(modes), alpha, error});
    return numbers;
  };
  archive.put("chosen", get_numbers({&chosen_, 1}));
  archive.put("trials", get_numbers(trials_));
}

std::unique_ptr<const FillModel> DineofModel::load(const DineofRecipe& recipe, const Archive& archive) {
  const auto trials_in = [&](const std::string& name) {
    const std::vector<double> numbers = archive.get<double>(name);
    std::vector<DineofTrial> trials;
    for (std::size_t i = 0; i + 2 < numbers.size(); i += 3) {
      Archive::require(numbers[i] >= 1 && numbers[i] <= 1e6 && numbers[i + 1] >= 0 && numbers[i + 1] <= 0.5, name);
      trials.push_back({std::lround(numbers[i]), numbers[i + 1], numbers[i + 2]});
    }
    return trials;
  };
  const std::vector<DineofTrial> chosen = trials_in("chosen");
  Archive::require(chosen.size() == 1, "chosen");
  return std::make_unique<DineofModel>(recipe, chosen.front(), trials_in("trials"), nullptr);
}

}  // namespace halocline
