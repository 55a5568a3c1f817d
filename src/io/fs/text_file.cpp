#include "io/fs/text_file.h"

#include <fstream>

#include "core/error.h"
#include "io/fs/paths.h"

namespace halocline::io {

void publish_text(const mpi::Communicator& world, StagedFile& file, std::string_view text) {
  world.run_and_propagate_errors([&] {
    if (!world.is_root()) return;
    std::ofstream stream(file.path(), std::ios::binary);
    stream << text;
    stream.close();
    if (!stream) fail("cannot write {}: {}", file.name(), system_cause());
  });
  file.publish();
}

}  // namespace halocline::io
