#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "core/grid.h"
#include "core/time_axis.h"
#include "io/netcdf/companion.h"

namespace halocline::io {

enum class Role : std::uint8_t { time, y, x, other };

/// One dimension of a cube in a file.
struct Axis {
  std::string name;
  Role role = Role::other;
  /// Ascending, in the file's units. Plain indices where the file has no coordinate.
  std::vector<double> values;
  /// Whether the file holds the values in reverse.
  bool descending = false;
  /// Empty where the file has no coordinate.
  std::optional<NumberType> type;
  Attributes attributes;

  [[nodiscard]] Index size() const { return std::ssize(values); }
  /// Turns ascending indices into the file's, and back.
  [[nodiscard]] Range mirrored(Range range) const {
    return descending ? Range{size() - range.last, size() - range.first} : range;
  }
};

/// The shape and coordinates of a cube, as its file has them and as an output repeats them.
struct CubeLayout {
  /// In the file's order. There is one each of time, y and x; the others have one value.
  std::vector<Axis> axes;
  /// The grid mapping, and latitudes and longitudes that need both axes.
  std::vector<Companion> companions;

  /// Time, latitude and longitude in the usual order.
  static CubeLayout geographic(const TimeAxis& time, const Grid& grid);

  [[nodiscard]] const Axis& axis(Role role) const;
  [[nodiscard]] Axis& axis(Role role);
  [[nodiscard]] Grid grid() const;
  [[nodiscard]] TimeAxis time() const;
  /// Whether the time axis holds dates, and not just numbers.
  [[nodiscard]] bool dated() const;

  /// The attributes that tie a variable to the companions.
  [[nodiscard]] Attributes placement() const;

  /// The coordinate variables and the companions, ready to be written.
  [[nodiscard]] std::vector<Companion> coordinates() const;
};

/// A time axis in days since 1970.
Axis make_time_axis(const TimeAxis& time, const std::string& name = "time");

bool is_grid_mapping(const Attributes& attributes);

}  // namespace halocline::io
