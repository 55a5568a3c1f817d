#include <algorithm>
#include <string>
#include <vector>

#include "io/erddap/erddap_download.h"
#include "io/netcdf/cf_variables.h"

namespace halocline::io {
namespace {

/// Without those that describe the extent of one reply.
Attributes lasting(const Attributes& attributes) {
  Attributes kept;
  for (const Attribute& attribute : attributes.all()) {
    const std::string& name = attribute.name;
    const bool of_extent = name == "actual_range" || name == "bounds" || name.starts_with("_Chunk") ||
                           name.contains("most_") || name == "time_coverage_start" || name == "time_coverage_end" ||
                           (name.starts_with("geospatial_") && (name.ends_with("_min") || name.ends_with("_max")));
    if (!of_extent) kept.set(attribute);
  }
  return kept;
}

/// Returns the data variables.
std::vector<Variable> write_header(const ErddapQuery& query, const NetcdfFile& first, const Attributes& attributes,
                                   NetcdfFile& output) {
  const CfVariables stored(first);
  Attributes globals = lasting(first.global_attributes());
  for (const Attribute& attribute : attributes.all()) globals.set(attribute);
  output.define_global(globals);
  std::vector<Array> coordinates;
  Variable image;
  for (const ErddapAxis& axis : query.axes) {
    const Dimension dimension{axis.name, std::ssize(axis.kept)};
    Variable coordinate{
        axis.name, {dimension}, stored.find(axis.name)->type, lasting(stored.find(axis.name)->attributes)};
    if (axis.runs.size() > 1) {
      // Longitudes across the seam go past their old range.
      coordinate.type = NumberType::float64;
      coordinate.attributes = without_packing(coordinate.attributes);
    }
    output.define(coordinates.emplace_back(coordinate, axis.kept).variable);
    image.dimensions.push_back(dimension);
    image.chunks.push_back(axis.role == Role::y || axis.role == Role::x ? std::min<Index>(dimension.length, 512) : 1);
  }
  std::vector<Variable> variables;
  for (const std::string& name : query.variables) {
    output.define(variables.emplace_back(name, image.dimensions, stored.find(name)->type,
                                         lasting(stored.find(name)->attributes), image.chunks));
  }
  output.end_definitions();
  for (const auto& [variable, values] : coordinates) output.write_rows(variable, variable.rows(), values);
  return variables;
}

/// How the bytes of a variable are to be understood.
auto make_coding(const Variable& variable) {
  const Packing packing = Packing::of(variable.type.value_or(NumberType::int8), variable.attributes);
  return std::tuple(variable.type, packing.scale, packing.offset, variable.attributes.text("units"));
}

}  // namespace

void join_pieces(const ErddapQuery& query, const std::vector<ErddapPiece>& pieces, const Attributes& attributes,
                 NetcdfFile output) {
  const std::vector<Variable> variables =
      write_header(query, NetcdfFile::open(pieces.front().file), attributes, output);
  std::vector<std::byte> bytes;
  for (const auto& [path, runs] : pieces) {
    const NetcdfFile file = NetcdfFile::open(path);
    const CfVariables stored(file);
    std::vector<Index> start;
    std::vector<Index> count;
    Index cells = 1;
    for (const ErddapRun& run : runs) {
      start.push_back(run.offset);
      cells *= count.emplace_back(run.indices.size());
    }
    for (const Variable& variable : variables) {
      const Variable& source = *stored.find(variable.path);
      if (!source.type) fail("'{}' of {} is text; choose the variables with --var", variable.path, query.dataset);
      if (make_coding(source) != make_coding(variable))
        fail("'{}' of {} has changed its coding since part of it was fetched; empty {}", variable.path, query.dataset,
             path.parent_path().string());
      bytes.resize(cells * get_size(*source.type));
      file.read(source, std::vector<Index>(runs.size()), count, bytes);
      output.write(variable, start, count, bytes);
    }
  }
  output.close();
}

}  // namespace halocline::io
