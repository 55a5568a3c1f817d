#include "decomposition/memory/storage.h"

#include <fcntl.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <string>
#include <system_error>

#include "core/error.h"

namespace halocline {
namespace {

[[noreturn]] void fail_in_scratch(const std::filesystem::path& directory) {
  fail("cannot use the scratch directory {}: {}; name another with --scratch, or raise --memory", directory.string(),
       std::generic_category().message(errno));
}

/// `pread` and `pwrite` may move less than they are asked to.
template <class Byte, class Move>
bool move_all(const Move& move, int file, std::span<Byte> bytes, Index offset) {
  while (!bytes.empty()) {
    const ssize_t moved = move(file, bytes.data(), bytes.size(), offset);
    if (moved <= 0) return false;
    bytes = bytes.subspan(moved);
    offset += moved;
  }
  return true;
}

}  // namespace

Storage::Storage(Index budget, std::filesystem::path scratch_directory)
    : free_bytes_(budget), directory_(std::move(scratch_directory)) {}

Storage::~Storage() {
  if (file_ >= 0) close(file_);
}

int Storage::file() {
  const std::scoped_lock lock(opening_);
  if (file_ < 0) {
    std::string name = directory_ / ".halocline-scratch-XXXXXX";
    file_ = mkstemp(name.data());
    if (file_ < 0) fail_in_scratch(directory_);
    unlink(name.c_str());
  }
  return file_;
}

Storage::Allocation::Allocation(std::shared_ptr<Storage> storage, std::span<const std::byte> bytes)
    : storage_(std::move(storage)), size_(std::ssize(bytes)) {
  if (storage_->free_bytes_.fetch_sub(size_) >= size_) return;
  storage_->free_bytes_ += size_;
  offset_ = storage_->file_end_.fetch_add(size_);
  if (!move_all(pwrite, storage_->file(), bytes, offset_)) fail_in_scratch(storage_->directory_);
}

Storage::Allocation::~Allocation() {
  if (spilled()) {
    // Where the file system has no holes, the room comes back when the run ends.
    fallocate(storage_->file_, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset_, size_);
  } else {
    storage_->free_bytes_ += size_;
  }
}

void Storage::Allocation::read(std::span<std::byte> bytes) const {
  if (!move_all(pread, storage_->file_, bytes, offset_)) fail_in_scratch(storage_->directory_);
}

}  // namespace halocline
