#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include "decomposition/memory/resources.h"
#include "io/output/cube_writer.h"
#include "io/raster/mask.h"
#include "io/table/table_reader.h"
#include "retrieve/apply/raster_inputs.h"

namespace halocline::jobs {

/// The kind of archive that `fit` saves.
constexpr std::string_view kRetrievalKind = "retrieval";

struct ApplyOptions {
  /// The file, or the directory that `fit` wrote.
  std::filesystem::path model;
  /// Its sources may also be one table.
  RasterRequest rasters;
  io::TableOptions table;
  io::MaskRequest mask;
  /// What the outputs are named after, in place of the target.
  std::string name;
  Limits limits;
  io::Format format = io::Format::netcdf4;
  std::filesystem::path output;
  std::string command;
};

void apply(const mpi::Communicator& world, const ApplyOptions& options);

}  // namespace halocline::jobs
