#include "jobs/retrieval/fit.h"

#include <list>

#include "core/log.h"
#include "io/checkpoint/archive_file.h"
#include "io/fs/output_directory.h"
#include "io/fs/text_file.h"
#include "jobs/analysis/report.h"
#include "jobs/input.h"
#include "jobs/retrieval/apply.h"
#include "jobs/retrieval/fit_study.h"
#include "report/pages/fit_page.h"
#include "report/tables/fit_sheets.h"
#include "retrieve/matchup/sampling.h"

namespace halocline::jobs {
namespace {

void log_scores(const report::FitResults& results) {
  for (const report::SplitResults& split : results.splits) {
    log_info("{} split, transform {}:", split.name, transform_name(results.transform));
    for (const report::ModelResult& model : split.models)
      log_info("  {:<14} rmse {:<8.4g} r2 {:.3f}", model.name, model.scores.rmse, model.scores.r2);
  }
  if (results.splits.front().models.front().name == kPlaceAndTime)
    log_info("position and time alone predict better than any model");
  if (!results.lags.empty()) log_info("the best single lag is {} days", results.lags.front().name);
}

}  // namespace

void fit(const mpi::Communicator& world, const FitOptions& options) {
  const Resources resources = resources_for(world, options.limits, "");
  const std::filesystem::path rules_file = options.rules.empty() ? rules_path(options.table) : options.rules;
  const std::string rules = !options.rules.empty() || exists(rules_file) ? io::read_table_text(rules_file) : "";
  std::vector<std::string> matched;
  for (const Sampling& sampling : parse_rules(rules_file, rules)) matched.push_back(sampling.column);

  const std::vector<std::filesystem::path> inputs = {options.table, options.test, rules_file};
  const io::OutputDirectory directory(world, options.output);
  io::StagedFile model(world, directory / "model", inputs);
  io::StagedFile page(world, directory / "report.html", inputs);
  std::list<io::StagedFile> sheets;
  for (const report::SheetKind& kind : report::kFitSheets) sheets.emplace_back(world, directory / kind.file, inputs);

  const FitStudy study(world, options, matched);
  report::FitResults results = study.compare();
  log_scores(results);
  Archive archive;
  archive.put_text("rules", rules);
  world.run_and_propagate_errors([&] {
    if (world.is_root()) study.refit(results).save(archive);
  });

  auto file = sheets.begin();
  for (const report::SheetKind& kind : report::kFitSheets)
    io::publish_text(world, *file++, world.is_root() ? kind.make(results).csv() : "");
  publish_page(world, page, options.command, [&] { return report::fit_page(results); });
  io::write_archive(world, model, kRetrievalKind, archive);
  log_info("{} has the least error; it is refitted on all rows as {}; see {}", results.best, model.name(), page.name());
}

}  // namespace halocline::jobs
