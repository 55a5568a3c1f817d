#pragma once

#include <filesystem>
#include <memory>
#include <string>

namespace halocline::io {

struct HttpReply {
  /// 0 if no whole reply came.
  long status = 0;
  /// Why not.
  std::string failure;
  /// Whether the server could not be found, reached or trusted.
  bool unreachable = false;
  /// The seconds that the server asks us to wait, or 0.
  double retry_after = 0;
};

/// Makes one request at a time, over a connection that it keeps.
class HttpClient {
 public:
  explicit HttpClient(const std::string& user_agent);

  /// Saves the body, whatever the status.
  HttpReply get(const std::string& url, const std::filesystem::path& body);

  /// For a part of an address.
  static std::string escaped(const std::string& text);

 private:
  std::unique_ptr<void, void (*)(void*)> curl_;
};

}  // namespace halocline::io
