#pragma once

#include <string>

namespace halocline::mpi {

/// The name and version of the MPI library that is loaded. It does not start MPI.
std::string library_name();

}  // namespace halocline::mpi
