#pragma once

#include "io/ingest/cube_reader.h"
#include "prepare/outliers.h"
#include "prepare/value_space.h"

namespace halocline {

/// A cube in transformed space, with the verdicts on its values.
struct ScreenedCube {
  /// Without the outliers, and the values that the transform cannot take. Errors are scored against these.
  Observations accepted;
  /// Without the suspects as well. Methods see these.
  Observations trusted;
  CellList outliers;
};

struct ScreeningOptions {
  bool enabled = true;
  /// Whether a date is judged by the dates up to it alone.
  bool causal = false;
};

/// Logs the count of each kind of value that is left out. Collective.
ScreenedCube transform_and_screen(const io::Cube& cube, const ValueSpace& space, ScreeningOptions options);

}  // namespace halocline
