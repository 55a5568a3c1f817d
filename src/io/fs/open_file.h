#pragma once

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

namespace halocline::io {

/// A file that is opened to see what it is. A small one can be read to its end through the same opening.
class OpenFile {
 public:
  /// Fails unless it is a file that can be read, with something in it.
  explicit OpenFile(const std::filesystem::path& path);

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }
  [[nodiscard]] bool starts_with(std::string_view signature) const { return start_.starts_with(signature); }
  /// All its bytes, or none if there are more than `most`. Call it once.
  [[nodiscard]] std::vector<char> whole(std::size_t most);

 private:
  std::filesystem::path path_;
  std::ifstream stream_;
  std::string start_;
};

}  // namespace halocline::io
