#pragma once

#include <span>

#include "io/ingest/reading.h"
#include "io/output/cube_writer.h"
#include "io/raster/raster.h"

namespace halocline::io {

/// netCDF's own default, which no measurement reaches.
constexpr double kFillValue = 9.9692099683868690e+36;

/// A variable for an input's decoded values, with its name, units, range and place.
OutputVariable decoded_variable(const RasterHeader& header);

/// `interval_level` is a fraction, and matters only to the bounds.
OutputVariable describe_ancillary(const RasterHeader& header, Ancillary ancillary, double interval_level = 0);

/// Lists the other variables in the `ancillary_variables` of the first.
void link_ancillary_variables(std::span<OutputVariable> variables);

/// The variable that holds a `Flag` for each of those values.
OutputVariable flag_variable(const RasterHeader& header);

/// A single map, with 1 for water.
OutputVariable mask_variable(const CubeLayout& layout);

}  // namespace halocline::io
