#include "fill/dineof/mode_search.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <span>
#include <string>
#include <string_view>

#include "core/error.h"
#include "core/log.h"
#include "core/text.h"

namespace halocline {
namespace {

bool stopped_falling(std::span<const Stage> stages, bool impatient) {
  constexpr Index kPatience = 3;
  if (std::ssize(stages) <= kPatience || std::isnan(stages.back().error)) return false;
  if (impatient) return &stages.back() - &find_best(stages) >= kPatience;
  return std::ranges::adjacent_find(stages.last(kPatience + 1), std::greater_equal(), &Stage::error) == stages.end();
}

}  // namespace

ModeSearch::ModeSearch(const MatrixLayout& layout, RowMatrix& matrix, const Schedule& schedule, TimeFilter filter)
    : layout_(&layout), matrix_(&matrix), schedule_(schedule), svd_(matrix, schedule.solver, std::move(filter)) {
  make_room(schedule.neini);
  matrix.clear_estimate();
  iterate(1);
}

void ModeSearch::make_room(Index modes) {
  Index pixels = 0;
  for (const MatrixLayout::Part& part : layout_->parts) pixels += std::ssize(part.rows);
  // Beside the solver there are the best estimate so far, and in the end its maps.
  const auto bytes_for = [&](Index count) {
    return svd_.working_bytes(count) +
           (((matrix_->rows() * round_up(count, kPanel)) + (pixels * (count + 1))) * bytes_of<double>);
  };
  const Domain& domain = layout_->domain();
  // Most searches end long before `nev`, so only the modes at hand must fit. The advice covers all.
  if (domain.world.max(bytes_for(modes)) > domain.resources.working_bytes())
    domain.resources.require(domain.world, bytes_for(schedule_.nev), std::format("dineof with nev={}", schedule_.nev));
  matrix_->limit_memory(domain.resources.working_bytes() - bytes_for(modes));
}

RowMatrix::Squares ModeSearch::iterate(Index modes) {
  svd_.decompose(modes, spare_);
  matrix_->show_withheld(false);
  return matrix_->exchange_estimate(spare_);
}

Stage ModeSearch::converge(Index modes, Pass pass) {
  make_room(modes);
  const Index withheld = matrix_->withheld_entries();
  const Index gaps = layout_->cells - matrix_->known_entries() - (pass == Pass::last ? withheld : 0);
  Stage stage{.modes = modes};
  while (!stage.converged && std::ssize(stage.changes) < schedule_.nitemax) {
    RowMatrix::Squares moved = iterate(modes);
    // The Fortran program measures these from zero.
    if (pass != Pass::later && stage.changes.empty()) moved = matrix_->estimate_squares();
    const double squares = moved.everywhere - moved.known - (pass == Pass::last ? moved.withheld : 0);
    const double change = gaps == 0 ? 0 : std::sqrt(std::max(squares, 0.0) / static_cast<double>(gaps));
    if (!std::isfinite(change)) fail("dineof diverged with {} modes; lower alpha or nev", modes);
    stage.changes.push_back(change / layout_->deviation);
    stage.converged = stage.changes.back() < schedule_.toliter;
  }
  stage.error = std::sqrt(matrix_->residual_squares().withheld / static_cast<double>(withheld));
  return stage;
}

std::vector<Stage> ModeSearch::climb(const std::function<void(const Stage&, bool)>& reached) {
  std::vector<Stage> stages;
  for (Index modes = schedule_.neini; modes <= schedule_.nev && !stopped_falling(stages, schedule_.impatient);
       ++modes) {
    stages.push_back(converge(modes, stages.empty() ? Pass::first : Pass::later));
    if (reached) reached(stages.back(), &find_best(stages) == &stages.back());
  }
  return stages;
}

Stage ModeSearch::finish(LowRank estimate) {
  const Index modes = estimate.right.columns();
  matrix_->exchange_estimate(estimate);
  estimate = {};
  matrix_->show_withheld(true);
  return converge(modes, Pass::last);
}

void report_unconverged(std::span<const Stage> stages, const Schedule& schedule, std::string_view task) {
  std::vector<std::string> counts;
  double change = 0;
  for (const Stage& stage : stages) {
    if (stage.converged) continue;
    counts.push_back(std::to_string(stage.modes));
    change = std::max(change, stage.changes.back());
  }
  if (counts.empty()) return;
  log_info(
      "warning: dineof did not converge with {} modes in {}: after nitemax={} iterations the change is {:.3g}, and "
      "toliter is {}",
      joined(counts), task, schedule.nitemax, change, schedule.toliter);
}

const Stage& find_best(std::span<const Stage> stages) { return *std::ranges::min_element(stages, {}, &Stage::error); }

}  // namespace halocline
