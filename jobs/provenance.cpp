#include "jobs/provenance.h"

#include <format>

#include "core/text.h"
#include "core/vectors.h"
#include "mpi/library.h"

namespace halocline::jobs {

std::string version() { return HALOCLINE_VERSION; }

std::string describe_build() {
  std::string text = std::format("halocline {}\nvectors: {}\nMPI: {}\ncompiler: {}\nbuilt with:", version(),
                                 vector_set_name(), mpi::library_name(), __VERSION__);
  for (const std::string& library : split(HALOCLINE_LIBRARIES, ",")) text += std::format("\n  {}", trimmed(library));
  return text;
}

io::Attributes provenance(const std::string& command) {
  return {{"Conventions", "CF-1.11"},
          {"source", "Halocline " + version()},
          {"halocline_version", version()},
          {"history", command}};
}

}  // namespace halocline::jobs
