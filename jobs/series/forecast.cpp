#include "jobs/series/forecast.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <ranges>
#include <string_view>

#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "io/checkpoint/archive_file.h"
#include "io/fs/output_directory.h"
#include "io/fs/text_file.h"
#include "io/table/table_output.h"
#include "jobs/analysis/report.h"
#include "jobs/series/forecast_trials.h"
#include "jobs/series/station_trial.h"
#include "series/input/reader.h"
#include "series/input/saved_request.h"

namespace halocline::jobs {
namespace {

constexpr std::string_view kForecastModelKind = "forecast";
/// In µg/L: the buoy study's limit of high chlorophyll.
constexpr double kBloom = 5;
constexpr Index kRecentDays = 60;

series::ForecastDesign make_design(const ForecastOptions& options) {
  series::ForecastDesign design{.models = series::checked_forecast_models(options.models),
                                .runs = options.runs,
                                .change = options.change,
                                .impute = options.impute};
  for (const std::string& assignment : options.assignments) design.settings.assign(assignment);
  if (design.change == "auto" && design.models == std::vector<std::string>{"lstm"}) design.change = "relative";
  const Index horizon = options.horizon.value_or(1);
  for (Index lead = options.test_from ? horizon : 1; lead <= horizon; ++lead) design.leads.push_back(lead);
  return design;
}

series::SeriesRequest make_request(const ForecastOptions& options, const std::optional<Archive>& saved) {
  if (saved) return series::with_saved_request(options.reading, *saved);
  if (options.reading.variable.empty()) fail("--target is required: it names the column to forecast");
  series::SeriesRequest request = options.reading;
  if (request.features.empty()) request.features = {"all"};
  return request;
}

/// A saved model may forecast only days that lie a whole lead after all that it learned from.
void check_saved(const ForecastOptions& options, const series::ForecastSystem& system, const series::Panel& panel,
                 Index first_day) {
  const Index lead = system.lead_comparisons().back().lead;
  if (options.horizon.value_or(lead) != lead)
    fail("{} has a horizon of {}; train another for {}", options.model.string(), lead, options.horizon.value_or(lead));
  const Index first_origin = options.test_from ? *options.test_from - lead : first_day + panel.steps - 1;
  if (first_origin < first_day)
    fail("--test-from: the tables begin on {}, which leaves nothing to forecast from", series::get_date(first_day));
  if (first_origin < system.last_trained_day()) {
    fail("{} learned from the days up to {}, so it cannot forecast from {}; give later days", options.model.string(),
         series::get_date(system.last_trained_day()), series::get_date(first_origin));
  }
}

void describe(const series::Panel& panel, const series::ForecastSystem& system, report::ForecastResults& results) {
  results.change = system.change().name();
  for (const series::Channel& channel : panel.channels) results.inputs.push_back(channel.name());
  results.recent.name = "observed";
  for (Index step = std::max<Index>(0, panel.steps - kRecentDays); step < panel.steps; ++step) {
    results.recent.x.push_back(panel.days_at(step));
    results.recent.y.push_back(panel.channels.front().values[step]);
  }
  for (const series::LeadComparison& comparison : system.lead_comparisons()) {
    if (!comparison.days.empty())
      results.trials.push_back({"training", comparison.lead, training_trial(panel, comparison)});
  }
  log_info("inputs: {}; the change is of the kind '{}'", joined(results.inputs), results.change);
  for (const auto& [period, lead, trial] : results.trials) {
    log_info("{}, {} days, lead {}:", period, trial.rows().size(), lead);
    const double naive = trial.scores(trial.model(std::string(series::kPersistence))).rmse;
    for (const report::Answers& answers : trial.models) {
      const double rmse = trial.scores(answers).rmse;
      log_info("  {:<16} rmse {:<8.4g} skill {:.1f}%", answers.name, rmse, naive > 0 ? 100 * (1 - (rmse / naive)) : 0);
    }
  }
}

/// With the chosen model's interval, or with every model's forecast. Observations keep all their digits.
std::string forecasts_csv(const report::SeriesTrial& trial, const series::Series& target, bool all_models) {
  std::vector<std::string> header = {"time", "observed"};
  std::vector<const std::vector<float>*> columns;
  if (const report::Answers& chosen = trial.models.front(); !all_models) {
    header.insert(header.end(), {"forecast", "lower", "upper"});
    columns = {&chosen.values, &chosen.lower, &chosen.upper};
  }
  for (const report::Answers& answers : trial.models | std::views::take(all_models ? trial.models.size() : 0)) {
    header.push_back(answers.name);
    columns.push_back(&answers.values);
  }
  io::CsvWriter csv(header);
  for (std::size_t row = 0; row < trial.days.size(); ++row) {
    const Index day = std::llround(trial.days[row]);
    const auto place = std::ranges::lower_bound(target.times, day * series::kDay) - target.times.begin();
    std::vector<io::CsvWriter::Cell> cells = {
        series::get_date(day), std::isnan(trial.observed[row]) ? "" : std::format("{}", target.values[place])};
    for (const std::vector<float>* column : columns) cells.push_back(io::float_cell((*column)[row]));
    csv.add_row(cells);
  }
  return csv.text();
}

}  // namespace

void forecast(const mpi::Communicator& world, const ForecastOptions& options) {
  const Resources resources = resources_for(world, options.limits, "");
  const series::ForecastDesign design = make_design(options);
  const auto saved =
      options.model.empty() ? std::nullopt : std::optional(io::read_archive(options.model, kForecastModelKind));
  const series::SeriesRequest request = make_request(options, saved);
  std::vector<std::filesystem::path> inputs = request.files();
  inputs.push_back(options.model);
  const io::OutputDirectory directory(world, options.output);
  std::map<std::string, io::StagedFile> files;
  for (const char* name : {"forecast.csv", "predictions.csv", "metrics.csv", "experiments.csv", "report.html"})
    files.try_emplace(name, world, directory / name, inputs);
  if (!saved) files.try_emplace("model", world, directory / "model", inputs);

  const std::string station = saved && options.station.empty() ? saved->text("station") : options.station;
  const series::Record record = series::get_one_station(series::read_record(request), station);
  series::Panel panel = series::Panel::of(record, series::kDay);
  const Index first_day = std::llround(panel.days_at(0));
  const Index first_test = options.test_from ? *options.test_from - first_day : panel.steps;
  if (options.test_from && first_test >= panel.steps)
    fail("--test-from: the record ends on {}; leave it out to forecast the days after that",
         series::get_date(first_day + panel.steps - 1));
  const Index last_trained = options.test_from ? first_test - design.leads.back() : panel.steps - 1;
  panel = saved ? panel.arranged_as(*saved) : series::with_useful_inputs(std::move(panel), last_trained);
  const series::ForecastSystem system =
      saved ? series::ForecastSystem(saved->part("system"))
            : series::ForecastSystem(world, panel, design, last_trained, Random(options.seed));
  if (saved) check_saved(options, system, panel, first_day);

  const bool chlorophyll =
      lowercase(request.variable).starts_with("chl") && !lowercase(request.variable).starts_with("chlori");
  report::ForecastResults results{.subject = make_subject(record),
                                  .threshold = chlorophyll && !options.threshold ? kBloom : options.threshold};
  results.forecasts = options.test_from ? back_test(panel, system, first_test) : days_ahead(panel, system);
  if (options.test_from) {
    results.trials.push_back({"test", system.lead_comparisons().back().lead, results.forecasts});
    results.experiments = run_experiments(world, options, panel, design, system, first_test);
  }
  describe(panel, system, results);

  io::publish_text(world, files.at("forecast.csv"), forecasts_csv(results.forecasts, record.series.front(), false));
  io::publish_text(world, files.at("predictions.csv"), forecasts_csv(results.forecasts, record.series.front(), true));
  io::publish_text(world, files.at("metrics.csv"), report::forecast_metrics(results).csv());
  io::publish_text(world, files.at("experiments.csv"), report::experiments_sheet(results).csv());
  publish_page(world, files.at("report.html"), options.command, [&] { return report::forecast_page(results); });
  if (!saved) {
    Archive archive;
    archive.put_part("system", system.saved());
    archive.put_text("station", station);
    panel.save_layout(archive);
    series::save_request(request, archive);
    io::write_archive(world, files.at("model"), kForecastModelKind, archive);
  }
  log_info("the forecast is by {}; see {}", results.forecasts.models.front().name, files.at("forecast.csv").name());
}

}  // namespace halocline::jobs
