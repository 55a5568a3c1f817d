#include "mpi/library.h"

#include <mpi.h>

#include <array>

#include "core/text.h"

namespace halocline::mpi {

std::string library_name() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  // The details of the build follow a comma or a line break.
  return joined(split(split(text.data(), ",\n").front(), " \t"), " ");
}

}  // namespace halocline::mpi
