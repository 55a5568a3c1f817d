#pragma once

#include <optional>
#include <vector>

#include "io/ingest/header_scan.h"

namespace halocline::io {

/// The dates of a cube, and which of them each record belongs to.
struct Series {
  TimeAxis time;
  /// In the first file's units.
  Axis axis;
  /// For each of the survey's records, so ascending.
  std::vector<Index> dates;
  /// The period that records are averaged over, if any.
  std::optional<Period> composite;

  /// Refuses mixed periods, and two records for one date.
  static Series of(const HeaderScan& header_scan, const CubeRequest& request, bool binned_swaths);
};

}  // namespace halocline::io
