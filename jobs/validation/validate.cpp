#include "jobs/validation/validate.h"

#include <limits>
#include <optional>

#include "core/error.h"
#include "core/log.h"
#include "io/fs/output_directory.h"
#include "io/fs/paths.h"
#include "io/fs/text_file.h"
#include "jobs/analysis/report.h"
#include "jobs/validation/method_choice.h"
#include "report/pages/validation_page.h"
#include "report/tables/metric_tables.h"

namespace halocline::jobs {
namespace {

MethodChoice choose_methods(const ValidateOptions& options) {
  std::vector<std::string> names = options.methods;
  names.emplace_back(report::kBaseline);
  MethodChoice choice(names);
  for (const std::string& file : options.settings_files) choice.read(file);
  for (const std::string& assignment : options.assignments) choice.assign(assignment);
  return choice;
}

ScoredCandidate evaluate_method(const TestSet& test_set, const MethodChoice::Entry& entry,
                                const ValidateOptions& options) try {
  const Random random(options.seed);
  const auto fit = [&](const Observations& training) {
    if (entry.variant == nullptr)
      return fit_candidate(*entry.method->make(entry.settings), training, options.level, random);
    const auto [estimate, lower, upper] = entry.variant->fit(entry.settings, training, options.level, random);
    return bounded_by(estimate, lower, upper);
  };
  ScoredCandidate scored = evaluate_candidate(test_set, fit, random);
  scored.result.name = entry.name;
  scored.result.settings = entry.settings.describe();
  const Metrics& metrics = scored.result.score().value;
  log_info("{}: rmse {:.4f}, coverage {:.1f}%, in {:.2f} s", entry.name, metrics.rmse, 100 * metrics.coverage,
           scored.result.seconds);
  return scored;
} catch (const Error& error) {
  fail("{}: {}", entry.name, error.what());
}

}  // namespace

void validate(const mpi::Communicator& world, const ValidateOptions& options) {
  const MethodChoice choice = choose_methods(options);
  std::vector<std::filesystem::path> inputs = options.preparation.files();
  for (const std::string& file : options.settings_files) inputs.push_back(io::VariablePath::parse(file).file);
  const io::OutputDirectory directory(world, options.output);
  io::StagedFile metrics(world, directory / "metrics.csv", inputs);
  io::StagedFile groups(world, directory / "metrics_by_group.csv", inputs);
  io::StagedFile page(world, directory / "report.html", inputs);
  std::optional<io::StagedFile> steps;
  if (!options.preparation.sensors.empty()) steps.emplace(world, directory / "sensor_steps.csv", inputs);

  const PreprocessedInput preprocessed = prepare(world, options.preparation, directory / "metrics.csv");
  const Observations& observations = preprocessed.accepted;
  const TimeAxis& time = observations.domain().time;
  const SplitDesign design = make_design(options.masking, time);
  const TestSet test_set = make_test_set(preprocessed, test_split(observations, design, options.seed));
  report::Validation validation{.subject = {preprocessed.cube.header, time, preprocessed.space.transform},
                                .test_set = &test_set,
                                .masking = describe(design, time),
                                .level = options.level,
                                .sensors = options.preparation.sensors};
  log_info("{} of {} observations are {}", test_set.split.hidden.count(), observations.count(), validation.masking);

  FittedCandidate best;
  double min_error = std::numeric_limits<double>::infinity();
  for (const MethodChoice::Entry& entry : choice.all()) {
    auto [result, candidate] = evaluate_method(test_set, entry, options);
    if (result.score().value.rmse < min_error) {
      min_error = result.score().value.rmse;
      best = std::move(candidate);
    }
    validation.results.push_back(std::move(result));
  }
  rank_methods(validation.results, Random(options.seed));
  io::publish_text(world, metrics, report::metrics_csv(validation));
  io::publish_text(world, groups, report::groups_csv(validation));
  if (steps) io::publish_text(world, *steps, report::sensor_steps_csv(validation));

  const report::ValidationMaps maps = report::map_validation(validation.subject.map, test_set, best);
  publish_page(world, page, options.command, [&] { return report::validation_page(validation, maps); });
  log_info("{} has the least error; wrote {} and {}", validation.results.front().name, metrics.name(), page.name());
}

}  // namespace halocline::jobs
