#include "io/output/output_variables.h"

#include <format>
#include <string>

#include "core/text.h"
#include "io/ingest/flag.h"

namespace halocline::io {

OutputVariable decoded_variable(const RasterHeader& header) {
  const NumberType type = header.packing.double_precision ? NumberType::float64 : NumberType::float32;
  OutputVariable values{header.name, type, without_packing(header.attributes)};
  Attributes& attributes = values.attributes;
  for (const char* reference : {"coordinates", "grid_mapping", "cell_measures", "ancillary_variables"})
    attributes.erase(reference);
  const Attributes placement = header.layout.placement();
  for (const Attribute& attribute : placement.all()) attributes.set(attribute);
  attributes.set("_FillValue", {kFillValue}, type);
  const ValidRange& range = header.packing.range;
  if (range.lowest > -kFillValue) attributes.set("valid_min", {range.lowest}, type);
  if (range.highest < kFillValue) attributes.set("valid_max", {range.highest}, type);
  return values;
}

OutputVariable describe_ancillary(const RasterHeader& header, Ancillary ancillary, double interval_level) {
  const auto index = std::to_underlying(ancillary);
  OutputVariable variable{header.name + std::string(kAncillarySuffixes.at(index)), decoded_variable(header).type,
                          header.layout.placement()};
  const std::string interval = std::format("end of the {:g}% interval of {}", 100 * interval_level, header.name);
  const std::array<std::string, kAncillarySuffixes.size()> long_names = {
      "lower " + interval, "upper " + interval, std::format("expected value of {}, for averages", header.name),
      std::format("values of {} that were rejected as outliers", header.name),
      "share of the values that are estimates"};
  variable.attributes.set("long_name", long_names.at(index));
  if (ancillary == Ancillary::filled_share) {
    variable.attributes.set("units", "1");
  } else if (header.attributes.has("units")) {
    variable.attributes.set("units", header.attributes.text("units"));
  }
  variable.attributes.set("_FillValue", {kFillValue}, variable.type);
  return variable;
}

void link_ancillary_variables(std::span<OutputVariable> variables) {
  std::vector<std::string> names;
  for (const OutputVariable& variable : variables.subspan(1)) names.push_back(variable.name);
  if (!names.empty()) variables.front().attributes.set("ancillary_variables", joined(names, " "));
}

OutputVariable flag_variable(const RasterHeader& header) {
  OutputVariable flags{header.name + "_flag", NumberType::int8, header.layout.placement()};
  flags.attributes.set("long_name", "origin of each value of " + header.name);
  flags.attributes.set("standard_name", "status_flag");
  flags.attributes.set("flag_values", {0, 1, 2, 3, 4, 5, 6, 7}, NumberType::int8);
  flags.attributes.set("flag_meanings", std::string(kFlagMeanings));
  return flags;
}

OutputVariable mask_variable(const CubeLayout& layout) {
  OutputVariable mask{"mask", NumberType::int8, layout.placement(), false};
  mask.attributes.set("long_name", "water mask");
  mask.attributes.set("flag_values", {0, 1}, NumberType::int8);
  mask.attributes.set("flag_meanings", "land water");
  return mask;
}

}  // namespace halocline::io
