#include "jobs/cube/fill.h"

#include <algorithm>
#include <chrono>
#include <format>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "io/checkpoint/archive_file.h"
#include "io/output/cube_append.h"
#include "jobs/cube/eofs.h"
#include "jobs/cube/fill_attributes.h"
#include "jobs/cube/filled_product.h"
#include "jobs/cube/fingerprint.h"
#include "jobs/cube/input_record.h"
#include "jobs/provenance.h"

namespace halocline::jobs {
namespace {

constexpr std::string_view kModelKind = "model";

/// All files of a run are staged at its start, so that a bad name costs no work.
struct Outputs {
  Outputs(const mpi::Communicator& world, const FillOptions& options) : inputs(options.preparation.files()) {
    inputs.insert(inputs.end(), {options.configuration.settings_file, options.model});
    if (io::is_pattern(options.output)) {
      // If this fails, staging says why.
      std::error_code ignored;
      std::filesystem::create_directories(io::output_stem(options.output).parent_path(), ignored);
    }
    // The cube's own files are staged once its dates are known.
    std::unique_ptr<io::StagedFile> cube;
    std::set<std::filesystem::path> names;
    for (const auto& [file, path] :
         {std::pair{&cube, io::output_stem(options.output)}, {&model, options.save_model}, {&eofs, options.eofs}}) {
      if (path.empty() && file != &cube) continue;
      *file = std::make_unique<io::StagedFile>(world, path, inputs);
      if (!names.insert(std::filesystem::weakly_canonical(std::filesystem::absolute(path))).second)
        fail("{} is named for two outputs; choose another name", path.string());
    }
  }

  std::vector<std::filesystem::path> inputs;
  std::unique_ptr<io::StagedFile> model;
  std::unique_ptr<io::StagedFile> eofs;
};

/// All that decides the output's bytes. Collective.
std::string fingerprint(const FillOptions& options, const ModelConfiguration& configuration,
                        const PreprocessedInput& preprocessed, const std::optional<Archive>& saved) {
  Archive method = saved.value_or(Archive());
  configuration.save(method);
  return std::format("{} {:x} {:x} {} {} {} {} {} {} {} {}", version(), compute_fingerprint(preprocessed),
                     compute_fingerprint(method), options.write_time, options.level, options.intervals,
                     std::to_underlying(options.format), options.chunks.side, options.chunks.compression,
                     options.max_gap.value_or(-1), options.preparation.input.screen);
}

CalibratedModel train_model(const ModelConfiguration& configuration, const Observations& observations,
                            Transform transform, bool intervals) {
  if (observations.count() == 0) fail("there is no observation to train on up to the first date of --write-time");
  const std::unique_ptr<const GapFiller> filler = configuration.method->make(configuration.settings);
  if (const std::optional<Archive> kept = checkpoints().find("model"))
    return CalibratedModel::load(*filler, *kept, get_log_base(transform));
  return intervals ? fit_with_intervals(*filler, observations, Random(configuration.seed), get_log_base(transform))
                   : CalibratedModel(filler->fit(observations, Random(configuration.seed)), nullptr);
}

void require_known_water(const FillOptions& options, const PreprocessedInput& preprocessed) {
  const Domain& domain = *preprocessed.cube.domain;
  const std::vector<Index> dates = dates_in({0, domain.time.size()});
  const auto is_observed = [&](Index date) { return preprocessed.accepted.count_with_sensors(date) > 0; };
  if (!options.preparation.input.mask.source.empty() || !preprocessed.accepted.sensors().empty() ||
      std::ranges::count_if(dates, is_observed) > 1 || domain.water_pixels == domain.tiling.grid.area())
    return;
  fail("{} has observations on one date only, so its gaps cannot be told from land; give --mask, or more dates",
       preprocessed.cube.header.file);
}

/// A part of a product must not replace the whole. Only the first and the last file can be written in part.
void require_no_lost_dates(const FillOptions& options, std::span<const io::OutputFile> files, const TimeAxis& time) {
  const bool by_period = io::is_pattern(options.output);
  if (options.append || (options.write_time.empty() && !by_period)) return;
  for (const auto& [path, dates] : {files.front(), files.back()}) {
    const TimeAxis existing = io::read_product_dates(path);
    const Index lost_count = io::count_other_dates(existing, std::span(time.days).subspan(dates.first, dates.size()));
    // A file such as today.nc is meant to be replaced by as many other dates.
    if (lost_count == 0 || (!by_period && existing.size() <= dates.size())) continue;
    fail("{} has {} dates that this run does not write; give --append to keep them, or choose another output",
         path.string(), lost_count);
  }
}

void log_coverage(const PreprocessedInput& preprocessed, const ModelConfiguration& configuration) {
  const Index observed = preprocessed.accepted.count();
  const Index water_cells = preprocessed.cube.domain->water_pixels * preprocessed.accepted.dates();
  log_info("{} of {} water cells are observed ({:.1f}% missing); filling with {}", observed, water_cells,
           100 - (100 * static_cast<double>(observed) / static_cast<double>(water_cells)), configuration.method->name);
}

/// Keeps the model as soon as checkpoints are kept at all. Collective.
void save_model_checkpoint_once(const CalibratedModel& model, io::CheckpointDirectory& store, bool& kept) {
  if (!store.active() || std::exchange(kept, true)) return;
  Archive archive;
  model.save(archive);
  store.save_checkpoint("model", archive);
}

void save_model(const ModelConfiguration& configuration, const PreprocessedInput& preprocessed,
                const CalibratedModel& model, io::StagedFile& file) {
  Archive archive;
  configuration.save(archive);
  archive.put_part("inputs", record_with_water(preprocessed));
  model.save(archive);
  io::write_archive(preprocessed.cube.domain->world, file, kModelKind, archive);
  log_info("wrote {}", file.name());
}

}  // namespace

void fill(const mpi::Communicator& world, const FillOptions& options) {
  const auto start = std::chrono::steady_clock::now();
  std::optional<Archive> saved;
  if (!options.model.empty())
    world.run_and_propagate_errors([&] { saved = io::read_archive(options.model, kModelKind); });
  const ModelConfiguration configuration = saved ? ModelConfiguration::saved_in(*saved, options.configuration)
                                                 : ModelConfiguration::from(options.configuration);
  if (!options.eofs.empty() && configuration.method->name != "dineof") fail("--eofs needs --method dineof");
  const Outputs outputs(world, options);

  const Archive saved_inputs = saved ? saved->part("inputs") : Archive();
  PreparationOptions preparation = options.preparation;
  preparation.causal = configuration.causal;
  const PreprocessedInput preprocessed =
      prepare(world, preparation, io::output_stem(options.output), saved ? &saved_inputs : nullptr);
  if (!saved) require_known_water(options, preprocessed);
  const TimeAxis& time = preprocessed.cube.domain->time;
  const Range dates =
      options.write_time.empty() ? Range{0, time.size()} : dates_within(time, options.write_time, "--write-time");
  const Observations observations =
      configuration.causal ? preprocessed.observations.as_causal() : preprocessed.observations;
  log_coverage(preprocessed, configuration);

  std::vector<io::OutputFile> files;
  world.run_and_propagate_errors([&] {
    files = io::output_files(options.output, time, dates, outputs.inputs);
    if (world.is_root()) require_no_lost_dates(options, files, time);
  });
  io::CheckpointDirectory store(world, io::output_stem(options.output), options.checkpoints, start,
                                [&] { return fingerprint(options, configuration, preprocessed, saved); });
  const bool from_the_past = configuration.causal && !options.write_time.empty();
  const CalibratedModel model =
      saved ? CalibratedModel::load(*configuration.method->make(configuration.settings), *saved,
                                    get_log_base(preprocessed.space.transform))
            : train_model(configuration, from_the_past ? observations.before(dates.first + 1) : observations,
                          preprocessed.space.transform, options.intervals);
  if (saved && options.intervals && !model.has_intervals())
    log_info("{} was trained with --no-intervals, so none are written", options.model.string());
  bool model_saved = saved.has_value();
  std::ignore = store.is_checkpoint_due();
  save_model_checkpoint_once(model, store, model_saved);
  log_hold_out(model.hold_out(options.level), options.level, preprocessed.space.transform, saved.has_value());
  if (outputs.model) save_model(configuration, preprocessed, model, *outputs.model);

  const io::Attributes attributes = fill_attributes(options, configuration, preprocessed, model);
  FilledProduct product(preprocessed,
                        {files, options.format, options.chunks, attributes,
                         options.intervals && model.has_intervals() ? options.level : 0, options.max_gap,
                         options.append, configuration.causal},
                        store);
  const Targets targets = Targets::gaps_on(product.pending());
  Progress progress("filling", std::ssize(targets.dates()));
  model.predict_slabs(observations, targets, options.level, [&](Slab slab, const BoundedEstimates& estimates) {
    progress.advance(std::ssize(slab));
    product.write(slab, estimates);
    save_model_checkpoint_once(model, store, model_saved);
  });
  product.commit();
  if (outputs.eofs) write_eofs(model.model().get_innermost(), preprocessed, *outputs.eofs, attributes);
  store.remove();
}

}  // namespace halocline::jobs
