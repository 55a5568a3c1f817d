#include "jobs/series/stations.h"

#include <algorithm>
#include <memory>
#include <string_view>

#include "core/error.h"
#include "core/log.h"
#include "io/checkpoint/archive_file.h"
#include "io/fs/text_file.h"
#include "jobs/analysis/report.h"
#include "jobs/series/station_trial.h"
#include "series/gapfill/filled_table.h"
#include "series/input/reader.h"
#include "series/input/saved_request.h"

namespace halocline::jobs {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kModelKind = "stations";

std::vector<std::string> model_names(const StationsOptions& options) {
  const std::vector<std::string> own = {std::string(series::kGapBoost), std::string(series::kInterpolation)};
  std::vector<std::string> names;
  for (const std::string& given : options.models.empty() ? std::vector{own.front()} : options.models) {
    std::string name = series::checked_model_name(given, own);
    if (!std::ranges::contains(names, name)) names.push_back(std::move(name));
  }
  return names;
}

series::FilledTable read_table(const StationsOptions& options, const series::SeriesRequest& request,
                               const std::optional<Archive>& saved) {
  series::Record record = series::read_record(request);
  const double step = saved ? saved->number("step") : series::step_for(record);
  if (saved && record.series.front().dated && step < series::kDay)
    fail("the model is for steps of {:g} s, and the tables are daily; train another", step);
  if (saved && !record.series.front().dated && series::step_for(record) < 0.7 * step)
    fail("the model is for steps of {:g} s, and the tables have finer ones; use --daily, or train another", step);
  series::FilledTable table(std::move(record), options.targets, options.whole_span, step);
  const series::Panel& panel = table.panel();
  log_info("{} stations and {} other series; {} steps of {:g} s; {} values to fill", panel.targets,
           std::ssize(panel.channels) - panel.targets, panel.steps, step, table.missing());
  return table;
}

/// The files that a run may write. None is another, or an input.
struct Outputs {
  Outputs(const mpi::Communicator& world, const StationsOptions& options, bool compares) {
    std::vector<fs::path> taken = options.reading.files();
    taken.push_back(options.model);
    std::vector<fs::path> own;
    const auto stage = [&](std::unique_ptr<io::StagedFile>& file, const fs::path& path) {
      if (std::ranges::contains(own, fs::weakly_canonical(fs::absolute(path))))
        fail("two outputs are both {}; give each its own name", path.string());
      own.push_back(fs::weakly_canonical(fs::absolute(path)));
      file = std::make_unique<io::StagedFile>(world, path, taken);
    };
    stage(table, options.output);
    if (compares) stage(metrics, fs::path(options.output).replace_extension(".metrics.csv"));
    if (options.report)
      stage(page, options.report->empty() ? fs::path(options.output).replace_extension(".html") : *options.report);
    if (!options.save_model.empty()) stage(model, options.save_model);
  }

  std::unique_ptr<io::StagedFile> table;
  std::unique_ptr<io::StagedFile> metrics;
  std::unique_ptr<io::StagedFile> page;
  std::unique_ptr<io::StagedFile> model;
};

}  // namespace

void stations(const mpi::Communicator& world, const StationsOptions& options) {
  const Resources resources = resources_for(world, options.limits, "");
  const std::vector<std::string> names = model_names(options);
  series::StationModels models(options.best_subset);
  for (const std::string& assignment : options.assignments) models.assign(assignment);
  const auto saved = options.model.empty() ? std::nullopt : std::optional(io::read_archive(options.model, kModelKind));
  if (!saved && options.reading.variable.empty()) fail("--var is required: it names the column to fill");
  const series::SeriesRequest request = saved ? series::with_saved_request(options.reading, *saved) : options.reading;
  Outputs outputs(world, options, !saved && (options.report || names.size() > 1));

  const series::FilledTable table = read_table(options, request, saved);
  const std::optional<series::Panel> arranged =
      saved.transform([&](const Archive& layout) { return table.panel().arranged_as(layout); });
  const series::Panel& panel = arranged ? *arranged : table.panel();
  const Random random(options.seed);
  report::StationResults results{.subject = make_subject(table.record()),
                                 .best = saved ? saved->text("kind") : names.front(),
                                 .random_split = options.random_split};
  if (outputs.metrics) compare_models(world, panel, names, models, random.branch(0), results);

  const std::unique_ptr<const series::StationModel> model =
      saved ? series::StationModels::load(results.best, saved->part("model"), panel)
            : models.fit(world, results.best, panel, random.branch(1));
  const series::Estimates estimates = model->fill(world, panel);
  io::publish_text(world, *outputs.table, world.is_root() ? table.csv(panel, estimates) : "");
  log_info("{} filled them; see {}", results.best, outputs.table->name());

  if (outputs.metrics || outputs.page) summarise_stations(panel, *model, estimates, results);
  if (outputs.metrics) io::publish_text(world, *outputs.metrics, report::station_metrics(results).csv());
  if (outputs.page) publish_page(world, *outputs.page, options.command, [&] { return report::stations_page(results); });
  if (outputs.model) {
    Archive part;
    model->save(part);
    Archive archive;
    archive.put_part("model", part);
    archive.put_text("kind", results.best);
    panel.save_layout(archive);
    series::save_request(request, archive);
    io::write_archive(world, *outputs.model, kModelKind, archive);
  }
}

}  // namespace halocline::jobs
