#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/erddap/erddap_client.h"
#include "io/ingest/cube_request.h"
#include "io/raster/cube_layout.h"

namespace halocline::io {

/// A run of one axis, in the server's own order.
struct ErddapRun {
  Range indices;
  /// Where it starts in the output.
  Index offset = 0;
};

struct ErddapAxis {
  std::string name;
  Role role = Role::other;
  /// All of the server's.
  std::vector<double> values;
  /// What is wanted of them. Only longitudes across the seam have several runs.
  std::vector<ErddapRun> runs;
  /// The output's.
  std::vector<double> kept;
};

/// The part of a griddap dataset that a user wants.
struct ErddapQuery {
  std::string dataset;
  std::vector<std::string> variables;
  std::vector<ErddapAxis> axes;

  /// Asks the server about the dataset. The request's variable may be a list; empty means all. `scratch` is a file that
  /// the replies pass through.
  static ErddapQuery of(ErddapClient& server, const std::string& dataset, const CubeRequest& request,
                        const std::filesystem::path& scratch);

  /// The request for one run of each axis.
  [[nodiscard]] std::string text(const std::vector<ErddapRun>& runs) const;
};

}  // namespace halocline::io
