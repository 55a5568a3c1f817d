#include "jobs/cube/preparation.h"

#include <algorithm>
#include <format>
#include <memory>
#include <ranges>
#include <span>
#include <utility>

#include "core/error.h"
#include "core/log.h"
#include "core/phases.h"
#include "core/text.h"
#include "jobs/cube/input_record.h"
#include "prepare/joint_dates.h"
#include "prepare/sensor_calibration.h"

namespace halocline::jobs {
namespace {

/// Puts the first input on the union of all sensors' dates and, without a mask, of their water and a model's.
void widen(io::Cube& cube, std::span<const std::optional<io::Cube>> sensors, bool masked, const Archive* record) {
  const std::shared_ptr<const Domain> own = cube.domain;
  const Regridding in_place(cube.header, cube.header);
  WaterMap water(own->tiling.grid);
  in_place.mark_water(*own, water);
  TimeAxis time = own->time;
  for (const std::optional<io::Cube>& sensor : sensors) {
    if (!sensor) continue;
    add_dates(time, *sensor);
    if (!masked) Regridding(sensor->header, cube.header).mark_water(*sensor->domain, water);
  }
  if (record != nullptr && !masked) mark_recorded_water(*record, own->world, water);

  cube = in_place.moved(cube, std::make_shared<const Domain>(own->world, own->resources, own->grid, time, water),
                        same_dates(time, own->time));
  if (time.size() == own->time.size()) return;
  io::Axis& axis = cube.header.layout.axis(io::Role::time);
  const std::string units = axis.attributes.text("units");
  const TimeUnits parsed = lowercase(units).contains("since") ? TimeUnits::parse(time.calendar, units) : TimeUnits();
  axis.values.resize(time.size());
  std::ranges::transform(time.days, axis.values.begin(), [&](double day) { return parsed.from_days(day); });
  axis.type = io::NumberType::float64;
}

std::string fit_name(std::size_t sensor) { return std::format("sensor_{}", sensor + 2); }

/// A sensor that shares nothing with the first waits until one that it does share cells with is calibrated.
std::vector<SensorCalibration> fit_sensors(const Observations& first, std::span<const Observations> sensors,
                                           const PreparationOptions& options) {
  std::vector<Observations> references = {first};
  std::vector<std::optional<SensorCalibration>> found(sensors.size());
  for (std::size_t reference = 0; reference < references.size(); ++reference) {
    for (std::size_t sensor = 0; sensor < sensors.size(); ++sensor) {
      if (found[sensor]) continue;
      const auto& fit = found[sensor] = SensorCalibration::fit(sensors[sensor], references[reference]);
      if (fit && sensors.size() > 1) references.push_back(fit->apply(sensors[sensor]));
    }
  }
  std::vector<SensorCalibration> fits;
  for (const std::optional<SensorCalibration>& fit : found) {
    const std::string& name = options.sensors[fits.size()];
    if (!fit) fail("{} has almost no overlap with any other sensor to be calibrated on; add one that has", name);
    if (fit->line.slope <= 0)
      fail("{} does not rise and fall with the first input; give another quantity as a --covariate", name);
    fits.push_back(*fit);
  }
  return fits;
}

void add_sensors(PreprocessedInput& preprocessed, std::vector<std::optional<io::Cube>> cubes,
                 const PreparationOptions& options, const Archive* record) {
  const std::shared_ptr<const Domain>& domain = preprocessed.cube.domain;
  std::vector<Observations> sensors;
  for (std::optional<io::Cube>& source : cubes) {
    if (!source) {
      sensors.emplace_back(domain, std::vector<SpillableArray<Observation>>(domain->time.size()));
      continue;
    }
    const std::vector<io::SampledValue>& values = source->value_sample.cells;
    if (preprocessed.space.transform == Transform::log10 && values.size() > 20 && values[values.size() / 5].value < 0) {
      fail("over a fifth of '{}' in {} is negative, as in a logarithm; convert it to the first input's scale",
           source->header.name, source->header.file);
    }
    const io::Cube cube = Regridding(source->header, preprocessed.cube.header)
                              .moved(*source, domain, same_dates(domain->time, source->domain->time));
    source.reset();
    // Its units may differ, so the first input's range does not hold for it.
    sensors.push_back(
        transform_and_screen(cube, {preprocessed.space.transform}, {options.input.screen, options.causal}).trusted);
  }
  std::vector<SensorCalibration> fits;
  if (record == nullptr) fits = fit_sensors(preprocessed.observations, sensors, options);
  for (std::size_t i = 0; i < sensors.size(); ++i) {
    if (record != nullptr) fits.push_back(SensorCalibration::load(*record, fit_name(i)));
    fits[i].save(preprocessed.record, fit_name(i));
    const std::string summary = std::format("{}: {}", options.sensors[i], fits[i].describe());
    log_info("calibrated {}{}", summary, record != nullptr ? ", when the model was trained" : "");
    preprocessed.cube.provenance.set("halocline_" + fit_name(i), summary);
    sensors[i] = fits[i].apply(sensors[i]);
  }
  preprocessed.observations = preprocessed.observations.with(std::move(sensors), {});
}

/// A version 1 model does not store it. Those took log10 of these quantities, unless their names mention a logarithm.
Transform load_covariate_transform(const Archive& record, const std::string& entry, const io::RasterHeader& header) {
  if (record.has(entry)) return parse_transform(record.text(entry));
  const std::string_view label = header.find_quantity().label;
  const bool listed =
      label == "chlorophyll" || label == "attenuation" || label == "suspended matter" || label == "turbidity";
  const bool mentions_log = std::ranges::contains(split_words(header.attributes.text("long_name")), "log");
  return listed && !mentions_log ? Transform::log10 : Transform::none;
}

void add_covariates(PreprocessedInput& preprocessed, const PreparationOptions& options,
                    const io::CubeRequest& first_request, const Archive* record) {
  const std::shared_ptr<const Domain>& domain = preprocessed.cube.domain;
  std::vector<Observations> covariates;
  for (const std::string& source : options.covariates) {
    io::CubeRequest request = first_request.for_other(source);
    request.with_estimates = true;
    // Covariates get no outlier test.
    if (options.input.screen) request.screening = io::CodeScreening::all;
    io::Cube cube = load_cube(domain->world, domain->resources, request);
    cube = Regridding(cube.header, preprocessed.cube.header).moved(cube, domain, nearest_dates(domain->time, cube));
    const std::string entry = std::format("covariate_{}_transform", covariates.size() + 1);
    const Transform transform = record != nullptr
                                    ? load_covariate_transform(*record, entry, cube.header)
                                    : ValueSpace::choose("auto", cube.header, cube.value_sample).transform;
    preprocessed.record.put_text(entry, transform_name(transform));
    if (covariates.emplace_back(transformed(cube, transform)).count() == 0)
      fail("the covariate {} has no value on the dates and the water of the first input", source);
    preprocessed.covariate_names.push_back(cube.header.name);
  }
  if (!covariates.empty()) preprocessed.cube.provenance.set("halocline_covariates", joined(options.covariates));
  const std::vector<Observations> sensors(std::from_range, preprocessed.observations.sensors());
  preprocessed.observations = preprocessed.observations.with(sensors, covariates);
  preprocessed.accepted = preprocessed.accepted.with(sensors, std::move(covariates));
}

struct SensorCubes {
  io::Cube first;
  /// Empty for a sensor without an image.
  std::vector<std::optional<io::Cube>> others;
};

/// With a saved model, any sensor may lack images as long as one has some. Collective.
SensorCubes load_sensors(const mpi::Communicator& world, const Resources& resources, const PreparationOptions& options,
                         const io::CubeRequest& first_request, const Archive* record) {
  std::vector<std::string> absences;
  const auto load = [&](const io::CubeRequest& request, const io::MaskRequest& mask) -> std::optional<io::Cube> {
    try {
      return load_cube(world, resources, request, mask);
    } catch (const io::NoImagesError& error) {
      if (record == nullptr || absences.size() == options.sensors.size()) throw;
      absences.emplace_back(error.what());
      return std::nullopt;
    }
  };
  std::optional<io::Cube> first = load(first_request, options.input.mask);
  if (first && record != nullptr) require_recorded_inputs(*record, first->header, options);
  std::vector<std::optional<io::Cube>> others;
  others.reserve(options.sensors.size());
  for (const std::string& source : options.sensors) others.push_back(load(first_request.for_other(source), {}));
  for (const std::string& absence : absences) log_info("filling without one of the model's sensors: {}", absence);
  for (const std::optional<io::Cube>& other : others) {
    if (first || !other) continue;
    first = make_empty_cube(*record, *other, options.input.mask);
    require_recorded_inputs(*record, first->header, options);
  }
  return {std::move(first).value_or(io::Cube()), std::move(others)};
}

}  // namespace

std::vector<std::filesystem::path> PreparationOptions::files() const {
  std::vector<std::filesystem::path> all = input.files();
  for (const auto* sources : {&sensors, &covariates}) {
    for (const std::string& source : *sources)
      std::ranges::copy(InputOptions{.cube = input.cube.for_other(source)}.files(), std::back_inserter(all));
  }
  return all;
}

PreprocessedInput prepare(const mpi::Communicator& world, const PreparationOptions& options,
                          const std::filesystem::path& output, const Archive* record) {
  const PhaseTimer timer(Phase::read);
  const Resources resources = resources_for(world, options.input.limits, output);
  io::CubeRequest request = options.input.cube;
  if (options.input.screen) request.screening = io::CodeScreening::repeated;
  auto [cube, sensors] = load_sensors(world, resources, options, request, record);
  const ValueSpace space = record != nullptr ? ValueSpace::load(*record, cube.header, cube.value_sample)
                                             : ValueSpace::choose(options.transform, cube.header, cube.value_sample);
  if (!sensors.empty() || record != nullptr) widen(cube, sensors, !options.input.mask.source.empty(), record);
  auto [accepted, trusted, outliers] = transform_and_screen(cube, space, {options.input.screen, options.causal});
  PreprocessedInput preprocessed{
      std::move(cube), space, std::move(trusted), std::move(accepted), std::move(outliers), {}, {}};
  add_sensors(preprocessed, std::move(sensors), options, record);
  add_covariates(preprocessed, options, request, record);
  if (record != nullptr && record->text("covariate_names") != joined(preprocessed.covariate_names)) {
    fail("the model's covariates are {}, in that order, not {}", record->text("covariate_names"),
         joined(preprocessed.covariate_names));
  }
  record_inputs(preprocessed, preprocessed.record);
  return preprocessed;
}

}  // namespace halocline::jobs
