#include "io/fs/deflate.h"

#include <isa-l/igzip_lib.h>
#include <libdeflate.h>

#include <cstdint>
#include <memory>
#include <new>

#include "core/error.h"

namespace halocline::io {
namespace {

template <Index kWidth>
void shuffle(std::span<const std::byte> numbers, std::byte* __restrict planes) {
  const Index count = std::ssize(numbers) / kWidth;
  for (Index i = 0; i < count; ++i) {
    for (Index byte = 0; byte < kWidth; ++byte) planes[(byte * count) + i] = numbers[(i * kWidth) + byte];
  }
}

}  // namespace

std::vector<std::byte> shuffle_and_deflate(std::span<const std::byte> chunk, Index width, int level) {
  thread_local std::vector<std::uint8_t> workspace(ISAL_DEF_LVL1_DEFAULT);
  thread_local isal_zstream stream;
  thread_local std::vector<std::byte> planes;
  thread_local std::vector<std::byte> deflated;
  if (width > 1) {
    planes.resize(chunk.size());
    (width == 4 ? shuffle<4> : shuffle<8>)(chunk, planes.data());
    chunk = planes;
  }
  // What does not compress is stored, in blocks with a few bytes of header each.
  deflated.resize(chunk.size() + (chunk.size() / 1024) + 1024);
  // ISA-L is the fastest at level 1, and libdeflate packs tighter.
  if (level != 1) {
    const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
        libdeflate_alloc_compressor(level), &libdeflate_free_compressor);
    if (!compressor) throw std::bad_alloc();
    return {deflated.data(), deflated.data() + libdeflate_zlib_compress(compressor.get(), chunk.data(), chunk.size(),
                                                                        deflated.data(), deflated.size())};
  }
  isal_deflate_stateless_init(&stream);
  stream.level = 1;
  stream.level_buf = workspace.data();
  stream.level_buf_size = static_cast<std::uint32_t>(workspace.size());
  stream.gzip_flag = IGZIP_ZLIB;
  stream.end_of_stream = 1;
  stream.next_in = reinterpret_cast<std::uint8_t*>(const_cast<std::byte*>(chunk.data()));
  stream.avail_in = static_cast<std::uint32_t>(chunk.size());
  stream.next_out = reinterpret_cast<std::uint8_t*>(deflated.data());
  stream.avail_out = static_cast<std::uint32_t>(deflated.size());
  if (isal_deflate_stateless(&stream) != COMP_OK) fail("cannot compress a chunk of {} bytes", chunk.size());
  return {deflated.data(), deflated.data() + stream.total_out};
}

}  // namespace halocline::io
