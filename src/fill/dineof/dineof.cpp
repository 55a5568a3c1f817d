#include "fill/dineof/dineof.h"

#include <algorithm>
#include <format>
#include <span>

#include "core/error.h"
#include "core/log.h"
#include "evaluate/masking/masking.h"
#include "fill/dineof/dineof_model.h"
#include "fill/dineof/withheld_points.h"

namespace halocline {
namespace {

/// What `nev=auto` stands for, where the dates allow it.
constexpr Index kDefaultMaxModes = 20;

Setting automatic(Setting setting) {
  setting.value = "auto";
  setting.words = {"auto"};
  return setting;
}

class Dineof final : public GapFiller {
 public:
  explicit Dineof(const Settings& settings)
      : automatic_nev_(settings.text("nev") == "auto"),
        cloud_shaped_(settings.text("clouds") == "borrowed"),
        alphas_(settings.text("alpha") == "auto" ? std::vector{0.0, 0.01, 0.1} : std::vector{settings.real("alpha")}),
        recipe_{.schedule = {.neini = settings.integer("neini"),
                             .nev = automatic_nev_ ? std::max(kDefaultMaxModes, settings.integer("neini"))
                                                   : settings.integer("nev"),
                             .nitemax = settings.integer("nitemax"),
                             .toliter = settings.real("toliter"),
                             .solver = settings.text("solver") == "exact" ? Solver::exact : Solver::subspace,
                             .impatient = true},
                .numit = settings.integer("numit"),
                .normalise = settings.integer("norm") == 1,
                .coverage = settings.real("coverage")} {
    if (recipe_.schedule.neini > recipe_.schedule.nev)
      fail("the setting neini is {}, but must not be above nev, which is {}", recipe_.schedule.neini,
           recipe_.schedule.nev);
  }

  [[nodiscard]] std::unique_ptr<const FillModel> fit(const Observations& observations, Random random) const override {
    const Schedule& schedule = recipe_.schedule;
    const Index dates = observations.dates();
    if (dates < 2) fail("dineof needs several dates, and this cube has one; use another method");
    if (const Index asked = automatic_nev_ ? schedule.neini : schedule.nev; asked >= dates) {
      fail("the setting {} is {}, but {} dates allow at most {} modes", automatic_nev_ ? "neini" : "nev", asked, dates,
           dates - 1);
    }
    std::vector<DineofTrial> trials;
    if (schedule.neini < schedule.nev || alphas_.size() > 1) {
      if (cloud_shaped_) trials = cross_validate(under_clouds(observations, random));
      if (trials.empty()) trials = cross_validate(at_random(observations, random));
    }
    const DineofTrial chosen = trials.empty() ? DineofTrial{schedule.neini, alphas_.front(), kMissing}
                                              : std::ranges::min(trials, {}, &DineofTrial::error);
    if (!trials.empty())
      log_info("dineof keeps {} modes with alpha={}; its cross-validation error is {:.4g}", chosen.modes, chosen.alpha,
               chosen.error);
    return std::make_unique<DineofModel>(recipe_, chosen, std::move(trials), &observations);
  }

  [[nodiscard]] std::unique_ptr<const FillModel> load(const Archive& archive) const override {
    return DineofModel::load(recipe_, archive);
  }

 private:
  static Withheld under_clouds(const Observations& observations, Random random) {
    // With fewer clouds, or on fewer dates, the choice of modes follows the seed.
    const Split split = hide_under_clouds(observations, {.share = 0.2, .band = 0.3}, random);
    return {DineofRecipe::get_variables(split.visible), {split.hidden}};
  }

  /// Only the target is scored, so covariates keep all their observations.
  static Withheld at_random(const Observations& observations, Random random) {
    const std::span target(&observations, 1);
    const Index count =
        usual_point_count(observations.domain().water_pixels * observations.dates(), observations.count());
    Withheld parts = withhold(target, draw_points(target, count, random));
    parts.visible.insert(parts.visible.end(), observations.covariates().begin(), observations.covariates().end());
    return parts;
  }

  /// Empty if the parts leave nothing to fit or to score.
  [[nodiscard]] std::vector<DineofTrial> cross_validate(const Withheld& parts) const {
    if (parts.visible.front().count() == 0) return {};
    const MatrixLayout layout = recipe_.layout(parts.visible);
    RowMatrix matrix = layout.matrix(parts.visible, parts.hidden);
    Schedule schedule = recipe_.schedule;
    schedule.nev = std::min(schedule.nev, matrix.columns() - 1);
    if (matrix.withheld_entries() == 0 || schedule.nev < schedule.neini) return {};
    std::vector<DineofTrial> trials;
    for (const double alpha : alphas_) {
      const std::vector<Stage> stages = ModeSearch(layout, matrix, schedule, recipe_.filter(layout, alpha)).climb();
      report_unconverged(stages, schedule, std::format("cross-validation at alpha={}", alpha));
      for (const Stage& stage : stages)
        trials.push_back({stage.modes, alpha, stage.error * layout.parts.front().scale});
    }
    return trials;
  }

  bool automatic_nev_;
  bool cloud_shaped_;
  std::vector<double> alphas_;
  DineofRecipe recipe_;
};

}  // namespace

std::vector<Setting> dineof_settings() {
  const Schedule usual;
  return {
      Setting::integer("neini", usual.neini, 1, 1000, "The first number of modes to try"),
      automatic(Setting::integer(
          "nev", 1, 1, 1000, std::format("The most modes to try; auto is {}, if the dates allow", kDefaultMaxModes))),
      automatic(Setting::real("alpha", 0, 0, 0.5,
                              "The time filter's strength, in smallest steps squared; auto tries 0, 0.01, 0.1")),
      Setting::integer("numit", 3, 0, 1000, "The time filter's number of steps"),
      Setting::integer("nitemax", usual.nitemax, 1, 100000, "The most iterations for each number of modes"),
      Setting::real("toliter", usual.toliter, 0, 1,
                    "Iterations end at this change, as a share of the data's deviation"),
      Setting::integer("norm", 1, 0, 1, "1 gives the variable and each covariate the same deviation"),
      Setting::choice("clouds", "borrowed", {"borrowed", "random"},
                      "Cross-validate under other dates' clouds, or at random points"),
      Setting::real("coverage", 0.05, 0, 1,
                    "Dates and pixels seen less than this, relative to the average, stay out of the fit"),
      Setting::choice("solver", "subspace", {"subspace", "exact"},
                      "exact uses ScaLAPACK, and gives the whole spectrum")};
}

std::unique_ptr<const GapFiller> dineof(const Settings& settings) { return std::make_unique<Dineof>(settings); }

}  // namespace halocline
