#pragma once

#include <cstddef>
#include <span>

#include "core/index.h"

namespace halocline::io {

/// Undoes HDF5's deflate filter, and its shuffle of numbers that have `width` bytes. False unless `deflated` is sound,
/// and fills `chunk` exactly. Any thread may call it.
bool inflate_and_unshuffle(std::span<const std::byte> deflated, Index width, std::span<std::byte> chunk);

}  // namespace halocline::io
