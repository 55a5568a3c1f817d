#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

namespace halocline::io {

/// CRC-32. It goes on from the checksum of the bytes before these.
std::uint32_t compute_checksum(std::span<const std::byte> bytes, std::uint32_t before = 0);

}  // namespace halocline::io
