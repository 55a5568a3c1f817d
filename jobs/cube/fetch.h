#pragma once

#include <filesystem>
#include <string>

#include "io/erddap/erddap_client.h"
#include "io/ingest/cube_request.h"
#include "mpi/communicator.h"

namespace halocline::jobs {

struct FetchOptions {
  std::string server;
  std::string dataset;
  /// Its variables, box, period and depth.
  io::CubeRequest selection;
  std::filesystem::path output;
  /// Empty for the user's cache directory.
  std::filesystem::path cache;
  io::RetryPolicy retry_policy;
  /// For the output's history.
  std::string command;
};

/// Downloads part of an ERDDAP griddap dataset. Only the first rank speaks to the server. Collective.
void fetch(const mpi::Communicator& world, const FetchOptions& options);

}  // namespace halocline::jobs
