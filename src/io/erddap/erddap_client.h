#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "core/error.h"
#include "io/erddap/http.h"

namespace halocline::io {

struct RetryPolicy {
  /// For one request, after its first try.
  int retries = 7;
  /// In seconds. Each further wait is twice as long, up to 60 times this.
  double first_wait = 1;
};

/// Speaks to one ERDDAP server, and waits and tries again as its statuses call for.
class ErddapClient {
 public:
  /// Throws an `Error` unless a file holds the whole reply.
  using Check = std::function<void(const std::filesystem::path&)>;

  /// `server` is its base address, or any page below that.
  ErddapClient(const std::string& server, const std::string& user_agent, const RetryPolicy& retry_policy);

  [[nodiscard]] const std::string& base() const { return base_; }

  /// Saves the reply to a request below the base. If the request is `divisible`, false says to ask for less.
  bool download(const std::string& request, const std::filesystem::path& file, const Check& check,
                bool divisible = false);

 private:
  std::string base_;
  HttpClient http_;
  RetryPolicy retry_policy_;
  bool has_answered_ = false;
};

}  // namespace halocline::io
