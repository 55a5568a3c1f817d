#pragma once

#include <filesystem>
#include <string_view>

#include "core/archive.h"
#include "io/fs/staged_file.h"

namespace halocline::io {

/// The first rank's archive is written, and the file published. `kind` is a word such as "model". Collective.
void write_archive(const mpi::Communicator& world, StagedFile& file, std::string_view kind, const Archive& archive);

/// Refuses a file of another kind, of a later format, or whose checksum is wrong.
Archive read_archive(const std::filesystem::path& path, std::string_view kind);

}  // namespace halocline::io
