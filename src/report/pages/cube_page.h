#pragma once

#include <optional>
#include <vector>

#include "io/netcdf/attributes.h"
#include "report/pages/cube_sections.h"

namespace halocline::report {

/// A cube as `report` shows it. A cloudy one has only observations.
struct CubeContents {
  std::vector<Index> frame_dates;
  Digest observed;
  std::optional<Digest> filled;
  /// The expected values, where `filled` holds medians.
  std::optional<Digest> means;
  std::optional<Digest> lower;
  std::optional<Digest> upper;
  /// Those of the file, and of the variable.
  io::Attributes file_attributes;
  io::Attributes attributes;
};

Page cube_page(const Subject& subject, const CubeContents& cube);

}  // namespace halocline::report
