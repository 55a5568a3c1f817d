#pragma once

#include <filesystem>
#include <vector>

#include "mpi/communicator.h"

namespace halocline::io {

/// A directory for several outputs. What had to be made of it is removed again if it stays empty.
class OutputDirectory {
 public:
  /// Collective.
  OutputDirectory(const mpi::Communicator& world, std::filesystem::path path);
  OutputDirectory(const OutputDirectory&) = delete;
  OutputDirectory& operator=(const OutputDirectory&) = delete;
  ~OutputDirectory();

  [[nodiscard]] std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
  /// The innermost first.
  std::vector<std::filesystem::path> made_;
};

}  // namespace halocline::io
