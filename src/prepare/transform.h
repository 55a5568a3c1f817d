#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "decomposition/grid/observations.h"
#include "io/ingest/cube_reader.h"

namespace halocline {

/// The space in which methods work and errors are measured.
enum class Transform : std::uint8_t { none, log10, log1p };

std::string_view transform_name(Transform transform);

Transform parse_transform(std::string_view name);

/// Takes a transform's name, or `auto`: log10 for a log-normal quantity. `ValueSpace` also checks the data.
Transform choose_transform(std::string_view choice, const io::RasterHeader& header);

/// The natural logarithm of the ratio that one transformed unit stands for; 0 without a logarithm.
double get_log_base(Transform transform);

/// Not finite for a value that the transform cannot take.
float forward(Transform transform, double value);
void invert(Transform transform, std::span<float> values);

/// Leaves out the values that the transform cannot take. An exact zero counts as `zero_value`. Collective.
Observations transformed(const io::Cube& cube, Transform transform, double zero_value = 0);

}  // namespace halocline
