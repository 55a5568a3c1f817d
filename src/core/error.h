#pragma once

#include <format>
#include <stdexcept>
#include <utility>

namespace halocline {

/// A failure told in the user's terms: what is at fault, why, and what cures it.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

template <class... Args>
[[noreturn]] void fail(std::format_string<Args...> message, Args&&... args) {
  throw Error(std::format(message, std::forward<Args>(args)...));
}

}  // namespace halocline
