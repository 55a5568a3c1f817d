#include "io/checkpoint/chunk_log.h"

#include <array>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include "core/error.h"
#include "io/fs/checksum.h"
#include "io/fs/paths.h"
#include "io/fs/staged_file.h"

namespace halocline::io {

void ChunkLog::put(std::span<const std::byte> bytes) {
  checksum_ = compute_checksum(bytes, checksum_);
  stream_.write(reinterpret_cast<const char*>(bytes.data()), std::ssize(bytes));
  if (!stream_) fail("cannot write {}: {}", path_.string(), system_cause());
}

void ChunkLog::append(Index variable, std::span<const Chunk> chunks) {
  for (const Chunk& chunk : chunks) {
    const std::array header = {variable, std::ssize(chunk.start), std::ssize(chunk.bytes)};
    put(std::as_bytes(std::span(header)));
    put(std::as_bytes(std::span(chunk.start)));
    put(std::as_bytes(std::span(chunk.count)));
    put(chunk.bytes);
  }
}

Index ChunkLog::close() {
  stream_.close();
  if (!stream_) fail("cannot write {}: {}", path_.string(), system_cause());
  sync_file(path_, path_.string());
  return checksum_;
}

Index checksum_of_log(const std::filesystem::path& path) {
  std::ifstream stream(path, std::ios::binary);
  std::vector<char> buffer(std::size_t{1} << 20U);
  std::uint32_t checksum = 0;
  while (stream) {
    stream.read(buffer.data(), std::ssize(buffer));
    checksum = compute_checksum(std::as_bytes(std::span(buffer).first(stream.gcount())), checksum);
  }
  return stream.eof() ? Index{checksum} : -1;
}

std::optional<std::pair<Index, Chunk>> next_chunk(std::istream& log) {
  const auto take = [&](auto& values) {
    log.read(reinterpret_cast<char*>(values.data()), std::ssize(std::as_bytes(std::span(values))));
  };
  std::array<Index, 3> header{};
  take(header);
  if (!log) return std::nullopt;
  const auto [variable, axes, size] = header;
  Chunk chunk{std::vector<Index>(axes), std::vector<Index>(axes), std::vector<std::byte>(size)};
  take(chunk.start);
  take(chunk.count);
  take(chunk.bytes);
  if (!log) fail("a checkpoint changed while it was read; run again with --resume");
  return std::pair(variable, std::move(chunk));
}

}  // namespace halocline::io
