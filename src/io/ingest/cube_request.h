#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/error.h"
#include "io/ingest/periods.h"
#include "io/ingest/reading.h"
#include "io/netcdf/packing.h"
#include "io/raster/bounds.h"

namespace halocline::io {

/// Which level of a vertical axis to read. By default, the one nearest the surface.
struct Depth {
  /// In the units of the axis.
  std::optional<double> level;
  /// The deepest level that has a value, cell by cell.
  bool bottom = false;
  /// Whether a variable without levels is refused when one is asked for.
  bool strict = true;
};

/// Which cells to distrust.
struct QualityRequest {
  /// Whether the product's own advice on flags, quality and ice applies.
  bool advised = true;
  /// `NAME` replaces the advised flags, `+NAME` and `-NAME` edit them, and `none` clears them.
  std::vector<std::string> flags;
  /// From 0 to 5, the best.
  std::optional<int> min_quality;
  /// `FILES[#VAR]` of sea ice cover, or `none`. Empty for the product's own.
  std::string ice;
};

/// How values that the file does not declare as missing are screened.
enum class CodeScreening : std::uint8_t {
  none,
  /// Repeated missing-value codes, and jumps in scale. An outlier test follows for single values.
  repeated,
  /// Also a single occurrence of a conventional code such as -32767.
  all,
};

/// An input has no file, no date in the period, or no observation. All ranks throw it together.
class NoImagesError : public Error {
 public:
  using Error::Error;
};

/// Which cube the user means.
struct CubeRequest {
  /// Files, directories, globs or `@LIST`, each perhaps with `#VAR`.
  std::vector<std::string> inputs;
  std::string variable;
  /// In one of our own outputs, take the estimates as well as the observations.
  bool with_estimates = false;
  /// Give those that were made in a logarithm as means, and not as medians.
  bool as_means = false;
  /// Read where the files have them.
  AncillarySet ancillaries;
  CodeScreening screening = CodeScreening::none;
  /// Decoded values that count as missing, beyond those that the files declare.
  std::vector<double> missing_codes;

  /// In degrees.
  std::optional<Bounds> box;
  DateSpan dates;
  Depth depth;
  /// The size of the cells to average into, in the units of the grid.
  std::optional<double> resolution;
  /// The period to average over. Swaths are averaged by day unless `keep_passes` is set.
  std::optional<Period> composite;
  bool keep_passes = false;
  /// Leave a lone swath as its lines and pixels.
  bool unbinned = false;
  bool skip_bad_files = false;
  QualityRequest quality;

  /// These replace what the files say.
  std::string name;
  std::string units;
  std::optional<ValidRange> valid_range;

  /// The same place and time in another product, without what describes this one's variable.
  [[nodiscard]] CubeRequest for_other(const std::string& source) const {
    return {.inputs = {source},
            .screening = screening,
            .box = box,
            .dates = dates,
            .depth = {depth.level, depth.bottom, false},
            .resolution = resolution,
            .composite = composite,
            .keep_passes = keep_passes,
            .skip_bad_files = skip_bad_files};
  }
};

}  // namespace halocline::io
