#include "io/output/chunk_sink.h"

#include <cstdint>

#include "core/error.h"
#include "io/fs/checksum.h"

namespace halocline::io {

void require_checksum(std::span<const std::byte> bytes, std::uint32_t checksum, const StagedFile& file) {
  if (compute_checksum(bytes) != checksum) {
    fail("cannot write {}: it does not read back as it was written; check that the disk has room", file.name());
  }
}

}  // namespace halocline::io
