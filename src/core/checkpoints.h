#pragma once

#include <optional>
#include <string>

#include "core/archive.h"

namespace halocline {

/// Where long work keeps what a later run can go on from. This base keeps nothing. Every call is collective.
class Checkpoints {
 public:
  Checkpoints() = default;
  Checkpoints(const Checkpoints&) = delete;
  Checkpoints& operator=(const Checkpoints&) = delete;
  virtual ~Checkpoints() = default;

  /// True when it is time to `save_checkpoint`.
  [[nodiscard]] virtual bool is_checkpoint_due() { return false; }
  /// Takes the first rank's archive. It throws afterwards if the run has been told to stop.
  virtual void save_checkpoint(const std::string& /*name*/, const Archive& /*archive*/) {}
  /// What a run with the same inputs and settings kept, if this one resumes it.
  [[nodiscard]] virtual std::optional<Archive> find(const std::string& /*name*/) { return std::nullopt; }
};

/// Those of the job that is running.
Checkpoints& checkpoints();
/// Null goes back to keeping nothing.
void use_checkpoints(Checkpoints* store);

}  // namespace halocline
