#include "io/checkpoint/checkpoint_directory.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "core/error.h"
#include "core/log.h"
#include "io/checkpoint/archive_file.h"
#include "io/fs/paths.h"
#include "io/fs/signals.h"

namespace halocline::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kKind = "checkpoint";

}  // namespace

CheckpointDirectory::CheckpointDirectory(const mpi::Communicator& world, const fs::path& output,
                                         const CheckpointOptions& options, std::chrono::steady_clock::time_point start,
                                         std::function<std::string()> fingerprint)
    : world_(world),
      directory_(fs::absolute(output).string() + ".checkpoint"),
      options_(options),
      fingerprint_(std::move(fingerprint)),
      last_saved_(start) {
  if (options.resume) {
    if (!lock()) fail("another run is using {}; wait for it to end, or choose another output", directory_.string());
    activate();
  }
  use_checkpoints(this);
}

CheckpointDirectory::~CheckpointDirectory() {
  use_checkpoints(nullptr);
  defer_termination(false);
  if (lock_file_ >= 0) close(lock_file_);
}

bool CheckpointDirectory::lock() {
  world_.run_and_propagate_errors([&] {
    if (!world_.is_root()) return;
    std::error_code ignored;
    fs::create_directory(directory_, ignored);
    lock_file_ = open((directory_ / "lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
    if (lock_file_ < 0) fail("cannot keep checkpoints in {}: {}", directory_.string(), system_cause());
    // Some parallel file systems have no locks. A file with no name was locked by a run that has just finished.
    const bool taken = flock(lock_file_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (struct stat status{}; taken || fstat(lock_file_, &status) != 0 || status.st_nlink == 0)
      close(std::exchange(lock_file_, -1));
  });
  return lock_held_ = world_.max(lock_file_) >= 0;
}

void CheckpointDirectory::activate() {
  const std::string fingerprint = fingerprint_();
  const std::optional<Archive> earlier = options_.resume ? read("run") : std::nullopt;
  resumed_ = earlier && earlier->text("fingerprint") == fingerprint;
  if (resumed_) {
    log_info("resuming from {}", directory_.string());
    return;
  }
  if (earlier)
    log_info("the inputs or settings have changed since {} was kept, so this run starts afresh", directory_.string());
  world_.run_and_propagate_errors([&] { clear(); });
  Archive run;
  run.put_text("fingerprint", fingerprint);
  write("run", run);
}

void CheckpointDirectory::clear() const {
  if (!world_.is_root()) return;
  for (const fs::directory_entry& entry : fs::directory_iterator(directory_)) {
    const fs::path extension = entry.path().extension();
    if (extension == ".kept" || extension == ".chunks" || extension == ".partial") fs::remove(entry);
  }
}

bool CheckpointDirectory::is_checkpoint_due() {
  const auto now = std::chrono::steady_clock::now();
  std::array<Index, 2> reasons = {std::chrono::duration<double>(now - last_saved_).count() >= options_.seconds ? 1 : 0,
                                  asked_to_stop() ? 1 : 0};
  world_.reduce(reasons, mpi::Reduction::max);
  stopping_ = reasons[1] != 0;
  if (reasons[0] != 0) {
    last_saved_ = now;
    if (!lock_held_ && lock()) activate();
  }
  if (lock_held_ && !std::exchange(deferring_, true)) defer_termination(true);
  return lock_held_ && (reasons[0] != 0 || stopping_);
}

void CheckpointDirectory::write(const std::string& name, const Archive& archive) const {
  StagedFile file(world_, directory_ / (name + ".kept"), {});
  write_archive(world_, file, kKind, archive);
}

void CheckpointDirectory::save_checkpoint(const std::string& name, const Archive& archive) {
  if (!lock_held_) return;
  write(name, archive);
  if (stopping_)
    fail("stopped by a signal; the work so far is kept in {}, and the same command with --resume goes on from there",
         directory_.string());
}

std::optional<Archive> CheckpointDirectory::read(const std::string& name) const {
  std::optional<Archive> archive;
  try {
    const fs::path path = directory_ / (name + ".kept");
    if (world_.max(fs::exists(path) ? 1 : 0) != 0)
      world_.run_and_propagate_errors([&] { archive = read_archive(path, kKind); });
  } catch (const Error& error) {
    log_info("that work is done again: {}", error.what());
    archive.reset();
  }
  return archive;
}

std::optional<Archive> CheckpointDirectory::find(const std::string& name) {
  return resumed_ ? read(name) : std::nullopt;
}

void CheckpointDirectory::remove() {
  std::error_code ignored;
  if (!lock_held_ && (world_.max(fs::exists(directory_ / "lock", ignored) ? 1 : 0) == 0 || !lock())) return;
  world_.run_and_propagate_errors([&] {
    if (!world_.is_root()) return;
    clear();
    fs::remove(directory_ / "lock", ignored);
    fs::remove(directory_, ignored);
  });
}

}  // namespace halocline::io
