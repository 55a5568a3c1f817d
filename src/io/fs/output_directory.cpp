#include "io/fs/output_directory.h"

#include <unistd.h>

#include "core/error.h"

namespace halocline::io {

OutputDirectory::OutputDirectory(const mpi::Communicator& world, std::filesystem::path path) : path_(std::move(path)) {
  world.run_and_propagate_errors([&] {
    if (!world.is_root()) return;
    std::error_code error;
    for (auto directory = path_; directory.has_relative_path() && !std::filesystem::exists(directory, error);
         directory = directory.parent_path())
      made_.push_back(directory);
    std::filesystem::create_directories(path_, error);
    if (error) fail("cannot make the directory {}: {}", path_.string(), error.message());
  });
}

OutputDirectory::~OutputDirectory() {
  for (const std::filesystem::path& directory : made_) rmdir(directory.c_str());
}

}  // namespace halocline::io
