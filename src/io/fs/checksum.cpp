#include "io/fs/checksum.h"

#include <libdeflate.h>

namespace halocline::io {

std::uint32_t compute_checksum(std::span<const std::byte> bytes, std::uint32_t before) {
  return bytes.empty() ? before : libdeflate_crc32(before, bytes.data(), bytes.size());
}

}  // namespace halocline::io
