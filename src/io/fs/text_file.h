#pragma once

#include <string_view>

#include "io/fs/staged_file.h"

namespace halocline::io {

/// Makes the first rank's text the whole of the file, and publishes it. Collective.
void publish_text(const mpi::Communicator& world, StagedFile& file, std::string_view text);

}  // namespace halocline::io
