#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "core/index.h"

namespace halocline::io {

/// What HDF5's shuffle and deflate filters make of a chunk whose numbers have `width` bytes, at a level from 0 to 9.
/// Any thread may call it.
std::vector<std::byte> shuffle_and_deflate(std::span<const std::byte> chunk, Index width, int level);

}  // namespace halocline::io
