#include "io/fs/inflate.h"

#include <libdeflate.h>

#include <memory>
#include <new>
#include <vector>

namespace halocline::io {
namespace {

template <Index kWidth>
void unshuffle(std::span<const std::byte> planes, std::byte* __restrict numbers) {
  const Index count = std::ssize(planes) / kWidth;
  for (Index i = 0; i < count; ++i) {
    for (Index byte = 0; byte < kWidth; ++byte) numbers[(i * kWidth) + byte] = planes[(byte * count) + i];
  }
}

}  // namespace

bool inflate_and_unshuffle(std::span<const std::byte> deflated, Index width, std::span<std::byte> chunk) {
  thread_local const std::unique_ptr<libdeflate_decompressor, decltype(&libdeflate_free_decompressor)> decompressor(
      libdeflate_alloc_decompressor(), &libdeflate_free_decompressor);
  if (!decompressor) throw std::bad_alloc();
  std::vector<std::byte> planes(width > 1 ? chunk.size() : 0);
  if (libdeflate_zlib_decompress(decompressor.get(), deflated.data(), deflated.size(),
                                 width > 1 ? planes.data() : chunk.data(), chunk.size(),
                                 nullptr) != LIBDEFLATE_SUCCESS) {
    return false;
  }
  if (width == 2) unshuffle<2>(planes, chunk.data());
  if (width == 4) unshuffle<4>(planes, chunk.data());
  if (width == 8) unshuffle<8>(planes, chunk.data());
  return true;
}

}  // namespace halocline::io
