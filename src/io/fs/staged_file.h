#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "mpi/communicator.h"

namespace halocline::io {

/// Waits until what this node has written to a file is on the disk.
void sync_file(const std::filesystem::path& path, const std::string& shown_name);

/// An output that appears under its name only when it is complete. Until then it is a hidden file beside it, which
/// failure, interruption or termination removes.
class StagedFile {
 public:
  /// Fails at once if the target cannot be written, or is one of the inputs. Collective.
  StagedFile(const mpi::Communicator& world, const std::filesystem::path& target,
             std::span<const std::filesystem::path> inputs);
  StagedFile(const StagedFile&) = delete;
  StagedFile& operator=(const StagedFile&) = delete;
  ~StagedFile();

  /// Where to write.
  [[nodiscard]] std::filesystem::path path() const { return staged_; }
  /// The target, for messages.
  [[nodiscard]] const std::string& name() const { return name_; }

  /// Waits until what this node has written is on the disk.
  void sync() const;
  /// Syncs, and renames. Collective.
  void publish();

 private:
  mpi::Communicator world_;
  std::string name_;
  std::filesystem::path target_;
  std::string staged_;
};

}  // namespace halocline::io
