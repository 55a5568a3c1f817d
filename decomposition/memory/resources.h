#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string_view>

#include "decomposition/memory/storage.h"
#include "mpi/communicator.h"

namespace halocline {

/// What the user allows each rank. Whatever is unset becomes the rank's share of its node.
struct Limits {
  std::optional<Index> threads;
  std::optional<Index> memory;
  std::filesystem::path scratch;
};

/// One rank's memory, in three parts: the program itself, arrays that can spill, and working space.
class Resources {
 public:
  /// Also sets the thread count. Collective.
  Resources(const mpi::Communicator& world, const Limits& limits);

  [[nodiscard]] const std::shared_ptr<Storage>& storage() const { return storage_; }
  [[nodiscard]] Index working_bytes() const { return working_bytes_; }

  /// Fails on all ranks, naming the `--memory` that would do, if any lacks this much working space. Collective.
  void require(const mpi::Communicator& world, Index bytes, std::string_view task) const;

 private:
  Index memory_;
  Index working_bytes_;
  std::shared_ptr<Storage> storage_;
};

}  // namespace halocline
