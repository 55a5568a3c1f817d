#pragma once

#include <filesystem>
#include <span>

namespace halocline::io {

/// Fails if a netCDF-3 file is shorter than its header says. The library does not tell where variables start, and
/// reads zeros past the end. Other formats pass. `image` has the file's bytes, if they have been read.
void require_whole_classic_file(const std::filesystem::path& path, std::span<const char> image = {});

}  // namespace halocline::io
