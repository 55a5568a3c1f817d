#include "jobs/cube/eofs.h"

#include <algorithm>
#include <cstdint>
#include <format>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include "fill/dineof/dineof_model.h"
#include "fill/merged.h"
#include "io/output/cube_writer.h"
#include "io/output/output_variables.h"

namespace halocline::jobs {
namespace {

using io::NumberType;

using io::kFillValue;

io::Array make_array(std::string name, std::vector<io::Dimension> dimensions, std::string meaning,
                     std::vector<double> values, NumberType type = NumberType::float64) {
  return {{std::move(name), std::move(dimensions), type, {{"long_name", std::move(meaning)}}, {}}, std::move(values)};
}

std::vector<double> numbers_to(Index last) {
  std::vector<double> numbers(last);
  std::ranges::iota(numbers, 1);
  return numbers;
}

/// Everything on the axes of modes and time.
std::vector<io::Array> make_series(const Eofs& eofs, const io::Axis& time_axis, const std::string& quantity) {
  const io::Dimension mode{"mode", eofs.modes()};
  const io::Dimension time{time_axis.name, time_axis.size()};

  std::vector<double> in_fit(time.length);
  for (const Index date : eofs.layout.dates) in_fit[date] = 1;
  const MatrixLayout::Part& part = eofs.layout.parts.front();
  std::vector<io::Array> arrays = {
      make_array("temporal_modes", {mode, time}, "temporal modes of " + quantity, eofs.series_by_mode()),
      make_array("date_in_fit", {time}, "1 for dates in the fit, 0 for interpolated ones", in_fit, NumberType::int8),
      make_array("singular_values", {mode}, "singular values", eofs.singular_values),
      make_array("explained_variance", {mode}, "share of the filled anomalies' variance", eofs.explained_variance),
      make_array("offset", {}, "mean of " + quantity, {part.offset}),
      make_array("scale", {}, "factor from the sum of the modes to anomalies of " + quantity, {part.scale})};
  arrays[3].variable.attributes.set("units", "percent");
  if (time_axis.type)
    arrays.push_back({{time.name, {time}, time_axis.type, time_axis.attributes, {}}, time_axis.values});
  return arrays;
}

std::vector<io::Array> make_curve(std::span<const DineofTrial> trials) {
  if (trials.empty()) return {};
  std::vector<double> alphas;
  for (const DineofTrial& trial : trials) {
    if (!std::ranges::contains(alphas, trial.alpha)) alphas.push_back(trial.alpha);
  }
  const io::Dimension alpha{"cv_alpha", std::ssize(alphas)};
  const io::Dimension modes{"cv_modes", std::ranges::max(trials, {}, &DineofTrial::modes).modes};
  std::vector<double> errors(alpha.length * modes.length, kFillValue);
  for (const DineofTrial& trial : trials)
    errors[((std::ranges::find(alphas, trial.alpha) - alphas.begin()) * modes.length) + trial.modes - 1] = trial.error;
  io::Array curve = make_array("cv_error", {alpha, modes}, "root mean square error in cross-validation", errors);
  curve.variable.attributes.set("_FillValue", std::vector{kFillValue});
  return {make_array(alpha.name, {alpha}, "strength of the time filter", alphas),
          make_array(modes.name, {modes}, "number of modes", numbers_to(modes.length), NumberType::int32), curve};
}

/// The cube's own layout, with modes in place of dates. The small arrays travel as its companions.
io::OutputCube describe_modes(const DineofModel& model, const DineofModel::Decomposition& decomposition,
                              const PreprocessedInput& preprocessed, io::Attributes attributes) {
  const io::RasterHeader& header = preprocessed.cube.header;
  const std::string quantity = preprocessed.space.transform == Transform::none
                                   ? header.name
                                   : std::format("{}({})", transform_name(preprocessed.space.transform), header.name);
  io::OutputVariable maps{"spatial_modes", NumberType::float64, header.layout.placement()};
  maps.attributes.set("long_name", "spatial modes of " + quantity);
  maps.attributes.set("_FillValue", std::vector{kFillValue});
  io::OutputVariable in_fit{"pixel_in_fit", NumberType::int8, header.layout.placement(), false};
  in_fit.attributes.set("long_name", "1 for pixels in the fit, 0 for interpolated ones and land");

  io::CubeLayout layout = header.layout;
  io::Axis& axis = layout.axis(io::Role::time);
  const auto add = [&](const std::vector<io::Array>& arrays) {
    std::ranges::transform(arrays, std::back_inserter(layout.companions), io::Companion::of);
  };
  add(make_series(decomposition.eofs, axis, quantity));
  add(make_curve(model.trials()));
  if (const std::vector<double>& spectrum = decomposition.spectrum; !spectrum.empty())
    add({make_array("spectrum", {{"rank", std::ssize(spectrum)}}, "every singular value", spectrum)});
  axis = {"mode", io::Role::time,    numbers_to(decomposition.eofs.modes()),
          false,  NumberType::int32, {{"long_name", "mode"}}};

  attributes.set("comment",
                 quantity + " = offset + scale * sum over modes of spatial_modes * singular_values * temporal_modes");
  attributes.set("dineof_alpha", std::vector{model.chosen().alpha});
  attributes.set("dineof_converged", decomposition.last_stage.converged ? "yes" : "no");
  return {std::move(layout), std::move(attributes), {maps, in_fit}, io::Format::netcdf4};
}

}  // namespace

void write_eofs(const FillModel& model, const PreprocessedInput& preprocessed, io::StagedFile& file,
                const io::Attributes& attributes) {
  const auto& dineof = dynamic_cast<const DineofModel&>(model);
  const auto decomposition = dineof.decompose(merged(preprocessed.observations));
  const Eofs& eofs = decomposition->eofs;
  const Domain& domain = preprocessed.observations.domain();
  io::CubeWriter writer(domain.world, domain.tiling, file,
                        describe_modes(dineof, *decomposition, preprocessed, attributes));

  Field<double> map(domain.tile);
  for (Index mode = 0; mode < eofs.modes(); ++mode) {
    std::ranges::transform(eofs.maps.front().layer(mode), domain.water.values(), map.values().begin(),
                           [](double weight, std::uint8_t water) { return water != 0 ? weight : kFillValue; });
    writer.write("spatial_modes", {&mode, 1}, map);
  }
  Field<std::int8_t> in_fit(domain.tile);
  std::ranges::transform(eofs.layout.parts.front().rows, in_fit.values().begin(),
                         [](Index row) { return static_cast<std::int8_t>(row != MatrixLayout::kLeftOut); });
  writer.write("pixel_in_fit", dates_in({0, 1}), in_fit);
  writer.commit();
}

}  // namespace halocline::jobs
