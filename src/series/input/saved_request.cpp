#include "series/input/saved_request.h"

#include <optional>
#include <string>

#include "core/error.h"
#include "core/text.h"

namespace halocline::series {
namespace {

constexpr double kVersion = 1;

template <class Number>
void put_optional(const std::string& name, const std::optional<Number>& number, Archive& archive) {
  if (number) archive.put_number(name, static_cast<double>(*number));
}

template <class Number>
void take_optional(const std::string& name, const Archive& archive, std::optional<Number>& number) {
  if (!number && archive.has(name)) number = static_cast<Number>(archive.number(name));
}

}  // namespace

void save_request(const SeriesRequest& request, Archive& archive) {
  archive.put_number("version", kVersion);
  archive.put_text("variable", request.variable);
  archive.put_text("features", joined(request.features, "\n"));
  archive.put_text("station_columns", joined(request.station_columns, "\n"));
  archive.put_text("missing", joined(request.table.missing, "\n"));
  archive.put_text("zone", request.table.time_zone);
  archive.put_number("daily", request.daily ? 1 : 0);
  put_optional("min_coverage", request.min_coverage, archive);
  const QualityRules& rules = request.quality;
  archive.put_text("flag_column", rules.flag_column);
  archive.put_text("rejected_flags", joined(rules.rejected_flags, "\n"));
  put_optional("lowest", rules.lowest, archive);
  put_optional("highest", rules.highest, archive);
  put_optional("spike", rules.spike, archive);
  put_optional("flat", rules.flat, archive);
}

SeriesRequest with_saved_request(SeriesRequest request, const Archive& archive) {
  Archive::require(archive.number("version") == kVersion, "version");
  const std::string variable = archive.text("variable");
  if (!request.variable.empty() && lowercase(request.variable) != lowercase(variable))
    fail("the model is for '{}', and not for '{}'", variable, request.variable);
  request.variable = variable;
  request.features = split(archive.text("features"), "\n");
  request.features_optional = true;
  request.daily |= archive.number("daily") != 0;
  QualityRules& rules = request.quality;
  if (request.station_columns.empty()) request.station_columns = split(archive.text("station_columns"), "\n");
  if (request.table.missing.empty()) request.table.missing = split(archive.text("missing"), "\n");
  if (request.table.time_zone.empty()) request.table.time_zone = archive.text("zone");
  if (rules.flag_column.empty()) rules.flag_column = archive.text("flag_column");
  if (rules.rejected_flags.empty()) rules.rejected_flags = split(archive.text("rejected_flags"), "\n");
  take_optional("min_coverage", archive, request.min_coverage);
  take_optional("lowest", archive, rules.lowest);
  take_optional("highest", archive, rules.highest);
  take_optional("spike", archive, rules.spike);
  take_optional("flat", archive, rules.flat);
  return request;
}

}  // namespace halocline::series
