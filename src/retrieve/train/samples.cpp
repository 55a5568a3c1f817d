#include "retrieve/train/samples.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <optional>
#include <string_view>

#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "io/table/table_flags.h"
#include "io/table/table_places.h"
#include "learn/local_regressor.h"

namespace halocline {
namespace {

void count_left_out(const io::DataTable& table, std::span<const Index> rows, const std::string& reason) {
  if (rows.empty()) return;
  log_info("{}: {} of {} rows are left out, because {}; the first is on line {}", table.file(), rows.size(),
           table.rows(), reason, table.line(rows.front()));
}

/// As a sample does that found no image.
bool lacks_measurements(std::span<const std::string> names, const Table& inputs, Index row) {
  for (Index input = 0; input < inputs.columns(); ++input) {
    if (!is_place_or_time(names[input]) && !std::isnan(inputs.data(input)[row])) return false;
  }
  return !std::ranges::all_of(names, is_place_or_time);
}

}  // namespace

Target Target::of(const io::DataTable& table, const std::string& name, const std::string& transform) {
  const Index column = table.require(name);
  const io::TableColumn& described = table.column(column);
  const io::RasterHeader header{.name = described.name, .attributes = {{"units", described.units}}};
  Target target{.name = name, .units = described.units, .transform = choose_transform(transform, header)};
  if (header.find_quantity().minimum == 0) target.floor = 0;
  return target;
}

float time_input(std::string_view name, Calendar calendar, double days) {
  if (std::isnan(days)) return kMissing;
  // A time that is meant to be midnight may fall just short of it.
  const auto day = static_cast<Index>(std::floor(days + 1e-6));
  return static_cast<float>(name == kDayNumber ? day
                                               : 1 + day - day_number(calendar, {civil_date(calendar, day).year}));
}

Table read_inputs(const io::DataTable& table, std::span<const std::string> names) {
  Table inputs(std::ssize(names), table.rows());
  inputs.set_rows(table.rows());
  std::vector<double> days;
  for (Index input = 0; input < std::ssize(names); ++input) {
    const std::string& name = names[input];
    if ((name == kDayOfYear || name == kDayNumber) && !table.find(name)) {
      if (days.empty()) days = io::get_times(table).days;
      std::ranges::transform(days, inputs.data(input), [&](double day) { return time_input(name, {}, day); });
      continue;
    }
    const bool placed = (name == kLatitude || name == kLongitude) && io::position_columns(table);
    const std::vector<double> values = !placed             ? table.numbers(table.require(name))
                                       : name == kLatitude ? io::get_positions(table).latitudes
                                                           : io::get_positions(table).longitudes;
    std::ranges::transform(values, inputs.data(input), [](double value) { return forward(Transform::none, value); });
  }
  return inputs;
}

std::vector<Index> Samples::add(const io::DataTable& table) {
  const Index column = table.require(target.name);
  std::vector<double> values = table.numbers(column);
  const std::optional<Index> flags = io::find_flags(table, column);
  const Index flagged = flags ? io::remove_flagged(table, *flags, {}, values) : 0;
  std::vector<Index> taken;
  std::vector<Index> empty;
  std::vector<Index> refused;
  std::vector<Index> unseen;
  const Table given = read_inputs(table, input_names);
  for (Index row = 0; row < table.rows(); ++row) {
    std::vector<Index>& kind = std::isnan(values[row])                                  ? empty
                               : !std::isfinite(forward(target.transform, values[row])) ? refused
                               : lacks_measurements(input_names, given, row)            ? unseen
                                                                                        : taken;
    kind.push_back(row);
  }
  count_left_out(table, empty, std::format("their '{}' is empty{}", target.name, flagged > 0 ? " or flagged" : ""));
  count_left_out(table, refused,
                 std::format("the transform {} cannot take their '{}'", transform_name(target.transform), target.name));
  count_left_out(table, unseen, "all their features are empty");

  const Table added = get_rows(given, taken);
  Table all(added.columns(), size() + added.rows());
  all.set_rows(size() + added.rows());
  for (Index input = 0; input < all.columns(); ++input) {
    if (size() > 0) std::ranges::copy(inputs.column(input), all.data(input));
    std::ranges::copy(added.column(input), all.data(input) + size());
  }
  inputs = std::move(all);
  for (const Index row : taken) {
    observed.push_back(values[row]);
    lines.push_back(table.line(row));
  }
  return taken;
}

TrainingSet Samples::training_set(std::span<const Feature> features, std::span<const Index> rows,
                                  Transform transform) const {
  TrainingSet set(0, 0);
  for (const Index row : rows) {
    const float value = forward(transform, observed[row]);
    if (!std::isfinite(value)) continue;
    set.keys.push_back(row);
    set.targets.push_back(value);
  }
  set.features = get_features(features, get_rows(inputs, set.keys));
  return set;
}

}  // namespace halocline
