#pragma once

#include <string_view>

#include "core/archive.h"
#include "io/ingest/cube_reader.h"
#include "prepare/transform.h"

namespace halocline {

/// The space in which a cube is filled, and the limits of its estimates.
struct ValueSpace {
  Transform transform = Transform::none;
  /// In the variable's units: its physical range, from the detection limit if there is one.
  io::ValidRange physical_range;

  /// Takes a transform's name, or `auto`. The table of quantities decides, as far as the data bear it out. Logs the
  /// choice.
  static ValueSpace choose(std::string_view transform_choice, const io::RasterHeader& header,
                           const io::ValueSample& sample);
  /// Fails if `sample` is in another scale than the record's. Version 1 stores no range, so it comes from `header` and
  /// `sample`. Logs the choice.
  static ValueSpace load(const Archive& record, const io::RasterHeader& header, const io::ValueSample& sample);
  void save(Archive& record, const io::ValueSample& sample) const;

  /// The physical range within the header's valid range.
  [[nodiscard]] io::ValidRange get_estimate_range(const io::RasterHeader& header) const;
};

}  // namespace halocline
