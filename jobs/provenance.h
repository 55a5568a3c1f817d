#pragma once

#include <string>

#include "io/netcdf/attributes.h"

namespace halocline::jobs {

std::string version();

/// What `--version` prints: the version, the vector instructions in use, and the libraries.
std::string describe_build();

/// The global attributes of every file that we write.
io::Attributes provenance(const std::string& command);

}  // namespace halocline::jobs
