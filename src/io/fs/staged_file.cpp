#include "io/fs/staged_file.h"

#include <fcntl.h>
#include <unistd.h>

#include <format>
#include <random>

#include "core/error.h"
#include "io/fs/paths.h"
#include "io/fs/signals.h"

namespace halocline::io {
namespace {

namespace fs = std::filesystem;

}  // namespace

void sync_file(const fs::path& path, const std::string& shown_name) {
  const int file = open(path.c_str(), O_WRONLY);
  const bool synced = file >= 0 && fsync(file) == 0;
  const std::string cause = system_cause();
  if (file >= 0) close(file);
  if (!synced) fail("cannot write {}: {}", shown_name, cause);
}

StagedFile::StagedFile(const mpi::Communicator& world, const fs::path& target, std::span<const fs::path> inputs)
    : world_(world), name_(target.string()) {
  world.run_and_propagate_errors([&] {
    if (!world.is_root()) return;
    std::error_code ignored;
    for (const fs::path& input : inputs) {
      if (fs::equivalent(input, target, ignored)) fail("the output {} is also an input; choose another name", name_);
    }
    if (!target.has_filename() || (fs::exists(target, ignored) && !fs::is_regular_file(target, ignored))) {
      fail("cannot write {}: it is not a plain file; choose another name", name_);
    }
    if (fs::exists(target, ignored) && access(target.c_str(), W_OK) != 0)
      fail("cannot write {}: {}", name_, system_cause());
    target_ = fs::exists(target, ignored) ? fs::canonical(target) : fs::absolute(target);
    staged_ = target_.parent_path() /
              std::format(".{}.{:08x}.partial", target_.filename().string().substr(0, 200), std::random_device()());
    const int file = open(staged_.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0666);
    if (file < 0)
      fail("cannot write {} in the directory {}: {}", name_, target_.parent_path().string(), system_cause());
    close(file);
    if (fs::exists(target_, ignored)) fs::permissions(staged_, fs::status(target_).permissions(), ignored);
  });
  // Every rank knows the name, so whichever fails first removes the file.
  world.broadcast(staged_);
  remove_on_signal(staged_.c_str());
}

StagedFile::~StagedFile() {
  unlink(staged_.c_str());
  forget_removal(staged_.c_str());
}

void StagedFile::sync() const { sync_file(staged_, name_); }

void StagedFile::publish() {
  world_.run_and_propagate_errors([&] {
    if (!world_.is_root()) return;
    sync();
    if (rename(staged_.c_str(), target_.c_str()) != 0) fail("cannot write {}: {}", name_, system_cause());
  });
}

}  // namespace halocline::io
