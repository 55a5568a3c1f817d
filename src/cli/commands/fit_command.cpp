#include <format>
#include <memory>
#include <string>

#include "cli/commands/table_commands.h"
#include "cli/options.h"
#include "jobs/retrieval/fit.h"
#include "retrieve/models.h"

namespace halocline::cli {
namespace {

void add_feature_options(CLI::App& command, FeatureRequest& request, SelectionOptions& selection) {
  const std::string group = "Features";
  add_list(command, "--features", request.features,
           "Columns to predict from; * matches any text; by default all numbers")
      ->group(group);
  add_list(command, "--bands", request.bands, "Reflectances; their normalised differences are features too")
      ->group(group);
  add_list(command, "--exclude", request.excluded, "Columns to leave out")->group(group);
  command.add_option("--lag", request.lag, "Of the columns named like chl_lag14, only those with this lag")
      ->group(group);
  const auto set_method = [&](const std::string& name) {
    using enum SelectionOptions::Method;
    selection.method = name == "pearson" ? pearson : name == "spearman" ? spearman : name == "genetic" ? genetic : none;
  };
  CLI::Option* select =
      add_parsed(command, "--select", set_method, "How to choose among the features, within each fold")
          ->check(CLI::IsMember({"none", "pearson", "spearman", "genetic"}))
          ->group(group);
  const auto add_count = [&](const char* name, Index& count, int least, const char* help) {
    command.add_option(name, count, help)
        ->check(CLI::Range(least, 10000))
        ->capture_default_str()
        ->needs(select)
        ->group(group);
  };
  add_count("--keep", selection.keep, 1, "How many of the best correlated to keep");
  add_count("--population", selection.population, 2, "The individuals of the genetic search");
  add_count("--generations", selection.generations, 0, "Its generations");
}

void add_split_options(CLI::App& command, jobs::FitOptions& options) {
  const std::string group = "Scoring";
  SplitOptions& split = options.split;
  command.add_option("--split", split.kind, "Folds of rows, groups or blocks; or one random or latest part")
      ->check(CLI::IsMember({"kfold", "group", "block", "random", "time"}))
      ->capture_default_str()
      ->group(group);
  command.add_option("--folds", split.folds, "The number of folds")
      ->check(CLI::Range(2, 1000))
      ->capture_default_str()
      ->group(group);
  command.add_option("--test-share", split.test_share, "The part that random and time hold out")
      ->check(CLI::Range(0.01, 0.9))
      ->capture_default_str()
      ->group(group);
  command.add_option("--repeats", split.repeats, "Split this many times")
      ->check(CLI::Range(1, 1000))
      ->capture_default_str()
      ->group(group);
  command.add_option("--group", split.group_column, "Rows with the same value here stay together")
      ->type_name("COL")
      ->group(group);
  command.add_option("--block-size", split.block_degrees, "The width of a block")
      ->check(CLI::PositiveNumber)
      ->type_name("DEGREES")
      ->group(group);
  command.add_option("--test", options.test, "Also score on this table, which takes no part in any choice")
      ->type_name("TABLE")
      ->group(group);
  command.add_flag("--rank-lags", options.rank_lags, "Rank the lags with every model, and not only xgboost")
      ->group(group);
  command.add_option("--ranges", options.ranges, "The values that part the scores by range; by default thirds")
      ->type_name("A,B")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->group(group);
}

std::string describe_models() {
  std::string text = "Models and their settings:\n";
  for (const ModelKind& kind : model_kinds()) {
    text += std::format("  {}: {}\n", kind.name, kind.summary);
    if (!kind.settings.empty()) text += std::format("    {}\n", Settings(kind.settings).describe());
  }
  return text;
}

}  // namespace

void add_fit(CLI::App& app, Invocation& invocation) {
  const auto options = std::make_shared<jobs::FitOptions>();
  CLI::App& command = *app.add_subcommand("fit", "Train and compare regressors on a table, and save the best");
  command.add_option("TABLE", options->table, "The samples")->type_name("FILE")->required();
  command.add_option("--target", options->target, "The column to predict")->type_name("COL")->required();
  command.add_option("-o,--output", options->output, "The directory for the model, metrics.csv and report.html")
      ->type_name("DIR")
      ->required();
  add_list(command, "--models", options->models, "Some of the models below; by default all that suit the table");
  add_set_option(command, options->assignments);
  add_transform_option(command, options->transform);
  command.add_option("--units", options->units, "The target's units, where the table gives none");
  command.add_option("--rules", options->rules, "The rules that matchup wrote, if they are not beside the table")
      ->type_name("FILE");
  add_seed_option(command, options->seed);
  add_feature_options(command, options->features, options->selection);
  add_split_options(command, *options);
  add_table_options(command, options->reading);
  add_limit_options(command, options->limits);
  command.footer(describe_models() + "\nExample:\n  halocline fit pairs.csv --target chl --bands 'rrs_*' -o chl");
  run_on_all_ranks(command, invocation, options, jobs::fit);
}

}  // namespace halocline::cli
