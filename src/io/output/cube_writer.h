#pragma once

#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/field.h"
#include "decomposition/grid/slabs.h"
#include "decomposition/grid/tiling.h"
#include "io/checkpoint/chunk_log.h"
#include "io/raster/cube_layout.h"

namespace halocline::io {

struct OutputVariable {
  std::string name;
  /// Bytes, floats or doubles.
  NumberType type = NumberType::float32;
  /// Pixels outside every tile get the `_FillValue`, or else 0.
  Attributes attributes;
  /// False for a single map.
  bool timed = true;
};

struct ChunkOptions {
  /// A chunk holds one date, and about the square of this many pixels.
  Index side = 256;
  /// From 0 to 9.
  int compression = 1;
};

struct OutputCube {
  CubeLayout layout;
  Attributes attributes;
  std::vector<OutputVariable> variables;
  Format format = Format::netcdf4;
  ChunkOptions chunks;
};

/// Writes fields that are spread over the tiles, in the axis order and direction of a layout. Each chunk has one
/// owner, who gathers its pieces.
class CubeWriter {
 public:
  /// Collective.
  CubeWriter(const mpi::Communicator& world, Tiling tiling, StagedFile& file, OutputCube cube);

  /// From `first_layer` on, `field` has a layer for each date, on this rank's tile. Collective.
  template <class T>
  void write(const std::string& variable, Slab dates, const Field<T>& field, Index first_layer = 0);

  /// What is written from now on also goes to this log, unless it is null.
  void log_to(ChunkLog* log) { log_ = log; }
  /// Writes the chunks of this rank's share of some logs. Collective.
  void replay(std::span<const std::filesystem::path> logs);

  /// Closes and checks the file. Collective.
  void finish();
  /// Also gives it its name. Collective.
  void commit();

 private:
  template <class T>
  [[nodiscard]] Chunk in_file_order(const Variable& variable, Index date, const Field<T>& image) const;

  mpi::Communicator world_;
  Tiling tiling_;
  StagedFile* file_;
  OutputCube cube_;
  std::vector<Variable> variables_;
  std::vector<Box> chunk_boxes_;
  Index chunks_written_ = 0;
  std::unique_ptr<ChunkSink> sink_;
  ChunkLog* log_ = nullptr;
};

}  // namespace halocline::io
