#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "core/checkpoints.h"
#include "mpi/communicator.h"

namespace halocline::io {

struct CheckpointOptions {
  /// Go on from what is there, and keep checkpoints from the start.
  bool resume = false;
  /// The time between checkpoints. Without `resume`, also the time before the first.
  double seconds = 60;
};

/// The checkpoints of one output, in a directory beside it that one run at a time may use. While it lives, it is what
/// `checkpoints()` gives. Every call is collective.
class CheckpointDirectory final : public Checkpoints {
 public:
  /// `fingerprint` stands for the inputs and settings. It is collective, and called only if it is needed.
  CheckpointDirectory(const mpi::Communicator& world, const std::filesystem::path& output,
                      const CheckpointOptions& options, std::chrono::steady_clock::time_point start,
                      std::function<std::string()> fingerprint);
  ~CheckpointDirectory() override;

  [[nodiscard]] bool is_checkpoint_due() override;
  void save_checkpoint(const std::string& name, const Archive& archive) override;
  [[nodiscard]] std::optional<Archive> find(const std::string& name) override;

  /// True once checkpoints are being kept. Not collective.
  [[nodiscard]] bool active() const { return lock_held_; }
  /// Not collective. The name must end in `.chunks`.
  [[nodiscard]] std::filesystem::path get_path(const std::string& name) const { return directory_ / name; }
  /// After success: removes the directory, unless another run is using it.
  void remove();

 private:
  bool lock();
  void activate();
  void clear() const;
  [[nodiscard]] std::optional<Archive> read(const std::string& name) const;
  void write(const std::string& name, const Archive& archive) const;

  mpi::Communicator world_;
  std::filesystem::path directory_;
  CheckpointOptions options_;
  std::function<std::string()> fingerprint_;
  std::chrono::steady_clock::time_point last_saved_;
  /// Open on the first rank alone.
  int lock_file_ = -1;
  bool lock_held_ = false;
  bool resumed_ = false;
  bool deferring_ = false;
  bool stopping_ = false;
};

}  // namespace halocline::io
