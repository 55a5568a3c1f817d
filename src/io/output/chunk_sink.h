#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "io/fs/staged_file.h"
#include "io/netcdf/netcdf_file.h"

namespace halocline::io {

/// One chunk of a variable, in the file's own order.
struct Chunk {
  std::vector<Index> start;
  std::vector<Index> count;
  /// At the far edges of a netCDF-4 variable these are padded to a whole chunk.
  std::vector<std::byte> bytes;
};

/// Puts chunks into a file whose variables are already defined.
class ChunkSink {
 public:
  ChunkSink() = default;
  ChunkSink(const ChunkSink&) = delete;
  ChunkSink& operator=(const ChunkSink&) = delete;
  virtual ~ChunkSink() = default;

  /// Turns chunks into what the file stores.
  virtual void encode(const Variable& /*variable*/, std::span<Chunk> /*chunks*/) {}
  /// Takes the encoded chunks that this rank owns. Collective.
  virtual void write(const Variable& variable, std::span<const Chunk> chunks) = 0;
  /// Closes and syncs the file, reads it back, and compares checksums. Collective.
  virtual void finish() = 0;
};

/// Every rank and thread deflates its own chunks. The first rank appends them to the file as they are.
std::unique_ptr<ChunkSink> netcdf4_sink(const mpi::Communicator& world, const StagedFile& file, int compression);

/// Every rank writes its own chunks, through PnetCDF.
std::unique_ptr<ChunkSink> cdf5_sink(const mpi::Communicator& world, const StagedFile& file);

/// Fails unless `bytes`, as read back from `file`, have this CRC-32.
void require_checksum(std::span<const std::byte> bytes, std::uint32_t checksum, const StagedFile& file);

}  // namespace halocline::io
