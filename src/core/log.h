#pragma once

#include <cstdint>
#include <format>
#include <memory>
#include <string>
#include <string_view>

#include "core/index.h"

namespace halocline {

/// How this process speaks on standard error. All ranks but the first are silent.
enum class LogStyle : std::uint8_t { silent, lines, terminal };

/// Returns the style that it replaces.
LogStyle set_log_style(LogStyle style);
void log_line(std::string_view line);

template <class... Args>
void log_info(std::format_string<Args...> message, Args&&... args) {
  log_line(std::format(message, std::forward<Args>(args)...));
}

/// A bar on a terminal. In a log it is a line every ten seconds, and one at the end.
class Progress {
 public:
  Progress(std::string label, Index total);
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;
  ~Progress();

  void advance(Index steps = 1);
  /// Text that follows the bar, or the percentage in a log.
  void show(const std::string& status);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace halocline
