#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <span>
#include <utility>

#include "io/output/chunk_sink.h"

// One rank's encoded chunks, kept so that a resumed run can put them into a new file. They are in the output's own
// coordinates, so any number of ranks can read them back.
namespace halocline::io {

class ChunkLog {
 public:
  explicit ChunkLog(std::filesystem::path path) : path_(std::move(path)), stream_(path_, std::ios::binary) {}

  void append(Index variable, std::span<const Chunk> chunks);
  /// Syncs. Returns the checksum of the whole file.
  [[nodiscard]] Index close();

 private:
  void put(std::span<const std::byte> bytes);

  std::filesystem::path path_;
  std::ofstream stream_;
  std::uint32_t checksum_ = 0;
};

/// -1 if it cannot be read.
Index checksum_of_log(const std::filesystem::path& path);

/// The next chunk of a log whose checksum is right, with the number of its variable. Empty at the end.
std::optional<std::pair<Index, Chunk>> next_chunk(std::istream& log);

}  // namespace halocline::io
