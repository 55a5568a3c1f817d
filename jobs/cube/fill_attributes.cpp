#include "jobs/cube/fill_attributes.h"

#include <cmath>
#include <format>
#include <string>
#include <vector>

#include "core/log.h"

namespace halocline::jobs {

io::Attributes fill_attributes(const FillOptions& options, const ModelConfiguration& configuration,
                               const PreprocessedInput& preprocessed, const CalibratedModel& model) {
  io::Attributes attributes =
      record_of_reading(options.command, options.preparation.input, preprocessed.cube.provenance);
  if (!options.model.empty()) attributes.set("halocline_model", options.model.string());
  attributes.set("halocline_method", configuration.method->name);
  attributes.set("halocline_settings", configuration.settings.describe());
  attributes.set("halocline_transform", std::string(transform_name(preprocessed.space.transform)));
  attributes.set("halocline_seed", std::to_string(configuration.seed));
  attributes.set("halocline_screen", options.preparation.input.screen ? "auto" : "none");
  if (options.max_gap) attributes.set("halocline_max_gap", std::vector{*options.max_gap});
  if (configuration.causal) attributes.set("halocline_causal", "true");

  const auto set_measured = [&](const std::string& name, double value) {
    if (!std::isnan(value)) attributes.set("halocline_" + name, std::vector{value});
  };
  if (!model.has_intervals()) return attributes;
  const HoldOut hold_out = model.hold_out(options.level);
  set_measured("interval_level", options.level);
  if (!options.model.empty()) attributes.set("halocline_holdout_source", "the model's training run, not this input");
  set_measured("holdout_rmse", hold_out.rmse);
  set_measured("holdout_rmse_in_real_gaps", hold_out.rmse_in_real_gaps);
  for (std::size_t kind = 0; kind < hold_out.kinds.size(); ++kind) {
    const HoldOut::Score& score = hold_out.kinds.at(kind);
    const std::string name(kGapKindNames.at(kind));
    set_measured("holdout_cells_" + name, static_cast<double>(score.cells));
    set_measured("holdout_rmse_" + name, score.rmse);
    set_measured("holdout_coverage_" + name, score.coverage);
    set_measured("share_of_gaps_" + name, score.share_of_gaps);
  }
  return attributes;
}

void log_hold_out(const HoldOut& hold_out, double level, Transform transform, bool from_saved_model) {
  if (std::isnan(hold_out.rmse)) return;
  if (from_saved_model) {
    log_info("no error is measured with --model; the intervals are those that it was saved with");
    return;
  }
  log_info("error on hidden observations: {:.4g}{}{}", hold_out.rmse,
           transform == Transform::none ? "" : std::format(" in {}", transform_name(transform)),
           std::isnan(hold_out.rmse_in_real_gaps)
               ? ""
               : std::format("; weighted to the real gaps: {:.4g}", hold_out.rmse_in_real_gaps));
  for (std::size_t kind = 0; kind < hold_out.kinds.size(); ++kind) {
    const auto [cells, rmse, coverage, share] = hold_out.kinds.at(kind);
    if (cells == 0) continue;
    log_info("  {:<11}{:3.0f}% of the gaps: error {:.4g}, and the {:g}% intervals held {:.1f}%", kGapKindNames.at(kind),
             100 * share, rmse, 100 * level, 100 * coverage);
  }
}

}  // namespace halocline::jobs
