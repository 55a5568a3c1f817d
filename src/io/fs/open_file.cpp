#include "io/fs/open_file.h"

#include "core/error.h"
#include "io/fs/paths.h"

namespace halocline::io {

OpenFile::OpenFile(const std::filesystem::path& path) : path_(path), start_(4, '\0') {
  require_readable_file(path);
  stream_.rdbuf()->pubsetbuf(nullptr, 0);
  stream_.open(path, std::ios::binary);
  start_.resize(stream_.read(start_.data(), std::ssize(start_)).gcount());
}

std::vector<char> OpenFile::whole(std::size_t most) {
  const std::size_t size = std::filesystem::file_size(path_);
  if (size > most) return {};
  std::vector<char> bytes(start_.begin(), start_.end());
  bytes.resize(size);
  if (size > start_.size() && !stream_.read(&bytes[start_.size()], std::ssize(bytes) - std::ssize(start_)))
    fail("cannot read {} to its end; copy or download it again", path_.string());
  return bytes;
}

}  // namespace halocline::io
