#include "io/fs/signals.h"

#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <tuple>

namespace halocline::io {
namespace {

/// Only lock-free atomics, because a signal handler reads them.
struct State {
  std::array<std::atomic<const char*>, 64> unfinished{};
  std::atomic<bool> deferring = false;
  std::atomic<bool> asked = false;
};
constinit State state;

void replace_unfinished(const char* old_path, const char* new_path) {
  for (auto& slot : state.unfinished) {
    if (const char* expected = old_path; slot.compare_exchange_strong(expected, new_path)) return;
  }
}

extern "C" void on_signal(int signal) {
  if (state.deferring && (signal == SIGTERM || signal == SIGUSR1)) {
    state.asked = true;
    return;
  }
  for (const auto& slot : state.unfinished) {
    if (const char* path = slot) unlink(path);
  }
  std::ignore = std::signal(signal, SIG_DFL);
  std::ignore = std::raise(signal);
}

void catch_signals() {
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGUSR1}) {
    // A signal that the caller ignores, as under nohup, stays ignored.
    if (std::signal(signal, on_signal) == SIG_IGN) std::ignore = std::signal(signal, SIG_IGN);
  }
}

}  // namespace

void remove_on_signal(const char* path) {
  replace_unfinished(nullptr, path);
  catch_signals();
}

void forget_removal(const char* path) { replace_unfinished(path, nullptr); }

void defer_termination(bool defer) {
  state.deferring = defer;
  catch_signals();
}

bool asked_to_stop() { return state.asked; }

}  // namespace halocline::io
