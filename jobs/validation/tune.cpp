#include "jobs/validation/tune.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <optional>
#include <span>
#include <string_view>

#include "core/error.h"
#include "core/log.h"
#include "core/parallel.h"
#include "core/text.h"
#include "evaluate/search.h"
#include "io/fs/output_directory.h"
#include "io/fs/text_file.h"
#include "io/table/csv_writer.h"
#include "jobs/cube/fingerprint.h"
#include "jobs/validation/trials.h"

namespace halocline::jobs {
namespace {

std::vector<SearchRange> free_ranges(const TuneOptions& options) {
  std::vector<SearchRange> ranges = search_ranges(options.method);
  for (const std::string_view assignment : options.assignments) {
    std::erase_if(ranges, [&](const SearchRange& range) {
      return range.setting == trimmed(assignment.substr(0, assignment.find('=')));
    });
  }
  if (ranges.empty()) fail("{} has no setting left to search", options.method);
  return ranges;
}

/// Hides cells of its own among those that the test leaves for training. Collective.
TestSet make_search_test_set(const PreprocessedInput& preprocessed, const TuneOptions& options) {
  constexpr Index kSearchStream = 7002;
  const Observations& observations = preprocessed.accepted;
  const TimeAxis& time = observations.domain().time;
  SplitDesign design = make_design(options.masking, time);
  const Observations allowed = test_split(observations, design, options.seed).training;
  design.period.reset();
  if (!options.validation_time.empty())
    design.period = dates_within(time, options.validation_time, "--validation-time");
  ValidationSplit split = split_for_validation(allowed, design, Random(options.seed).branch(kSearchStream));
  log_info("the trials are scored on {} observations {}", split.hidden.count(), describe(design, time));
  return make_test_set(preprocessed, std::move(split));
}

/// True if one rank has room to spare for the whole cube. Trials then run side by side, and wait for no messages.
bool fits_each_rank(const Observations& observations) {
  const Domain& domain = observations.domain();
  Index cells = observations.count();
  for (const auto others : {observations.sensors(), observations.covariates()}) {
    for (const Observations& other : others) cells += other.count();
  }
  return (Index{400} << 20) + (2048 * domain.tiling.grid.area()) + (128 * cells) <= domain.resources.working_bytes();
}

std::string trials_csv(std::span<const TrialResult> results, std::span<const Settings> trials,
                       std::span<const SearchRange> ranges) {
  std::vector<std::string> header = {"trial", "rmse", "mae", "bias", "r2", "seconds"};
  for (const SearchRange& range : ranges) header.push_back(range.setting);
  io::CsvWriter csv(header);
  for (const auto& [number, metrics, seconds] : results) {
    std::vector<io::CsvWriter::Cell> row = {number,       metrics.rmse, metrics.mae,
                                            metrics.bias, metrics.r2,   std::round(seconds * 1e4) / 1e4};
    for (const SearchRange& range : ranges) row.emplace_back(trials[number].text(range.setting));
    csv.add_row(row);
  }
  return csv.text();
}

std::string as_toml(const std::string& method, const Settings& settings) {
  std::string text = std::format("# Settings of {}, for --settings.\n", method);
  for (const Setting& setting : settings.all()) {
    const std::optional<double> number = parse_number(setting.value);
    text += number ? std::format("{} = {}\n", setting.name, *number)
                   : std::format("{} = \"{}\"\n", setting.name, setting.value);
  }
  return text;
}

/// Every rank's results, in the order of the trials. Collective.
std::vector<TrialResult> run_trials(const mpi::Communicator& world, const TuneOptions& options,
                                    std::span<const Settings> trials, const std::filesystem::path& records) {
  const std::filesystem::path beside = options.output / "trials.csv";
  PreprocessedInput preprocessed = prepare(world, options.preparation, beside);
  const bool side_by_side =
      world.size() > 1 && std::ssize(trials) >= world.size() && fits_each_rank(preprocessed.observations);
  if (side_by_side) {
    log_info("each rank reads the whole cube, and runs trials of its own");
    PreparationOptions own = options.preparation;
    own.input.limits.threads = thread_count();
    own.input.limits.memory = preprocessed.observations.domain().resources.working_bytes();
    world.run_and_propagate_errors([&] { preprocessed = prepare({}, own, beside); });
  }
  const auto& [hide, share, test_time] = options.masking;
  const std::string identity = std::format("{} {} {} test {} validation {}", compute_fingerprint(preprocessed), hide,
                                           share.value_or(0), test_time, options.validation_time);
  const Trials bench(make_search_test_set(preprocessed, options), identity, find_method(options.method), options.seed,
                     records);

  const Index groups = side_by_side ? world.size() : 1;
  std::vector<TrialResult> results;
  Index cached_count = 0;
  Progress progress("trials", ceil_div(std::ssize(trials), groups));
  for (Index number = world.rank() % groups; number < std::ssize(trials); number += groups) {
    const std::optional<TrialResult> known = bench.load_cached_result(number, trials[number]);
    results.push_back(known ? *known : bench.run(number, trials[number]));
    cached_count += known ? 1 : 0;
    progress.advance();
  }
  if (side_by_side) {
    results = world.all_gather(results);
    cached_count = world.sum(cached_count);
  }
  if (cached_count > 0) log_info("{} of the {} trials were done before", cached_count, trials.size());
  std::ranges::sort(results, {}, &TrialResult::number);
  return results;
}

}  // namespace

void tune(const mpi::Communicator& world, const TuneOptions& options) {
  const Settings start = resolve_settings(find_method(options.method), "", options.assignments);
  const std::vector<SearchRange> ranges = free_ranges(options);
  const std::vector<Settings> trials = draw_trials(start, ranges, options.trials, Random(options.seed));
  const io::OutputDirectory directory(world, options.output);
  const io::OutputDirectory records(world, directory / ".trials");
  io::StagedFile table(world, directory / "trials.csv", options.preparation.files());
  io::StagedFile settings(world, directory / "best.toml", options.preparation.files());

  const std::vector<TrialResult> results = run_trials(world, options, trials, directory / ".trials");
  const TrialResult best = std::ranges::min(results, {}, [](const TrialResult& result) { return result.metrics.rmse; });
  io::publish_text(world, table, trials_csv(results, trials, ranges));
  io::publish_text(world, settings, as_toml(options.method, trials[best.number]));
  log_info("trial {} is the best, with rmse {:.4f} against {:.4f} at the start; wrote {} and {}", best.number,
           best.metrics.rmse, results.front().metrics.rmse, table.name(), settings.name());
}

}  // namespace halocline::jobs
