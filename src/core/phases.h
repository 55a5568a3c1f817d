#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <string_view>

#include "core/index.h"

// Where this process's time and messages go, for `bench` and `plan`.
namespace halocline {

enum class Phase : std::uint8_t { other, read, halo, features, train, predict, write };
constexpr std::array<std::string_view, 7> kPhaseNames = {"other", "read",    "halo", "features",
                                                         "train", "predict", "write"};

struct PhaseCost {
  double seconds = 0;
  /// The part of them spent in calls to other ranks.
  double waiting = 0;
  Index bytes_sent = 0;
};
using PhaseCosts = std::array<PhaseCost, kPhaseNames.size()>;

/// Charges the calling thread's time to a phase while it lives, less that of any timer inside it.
class PhaseTimer {
 public:
  explicit PhaseTimer(Phase phase);
  PhaseTimer(const PhaseTimer&) = delete;
  PhaseTimer& operator=(const PhaseTimer&) = delete;
  ~PhaseTimer();

 private:
  Phase outer_;
};

/// Charges a call to other ranks, and the bytes that it sends, to the current phase.
class MessageTimer {
 public:
  explicit MessageTimer(std::size_t bytes);
  MessageTimer(const MessageTimer&) = delete;
  MessageTimer& operator=(const MessageTimer&) = delete;
  ~MessageTimer();

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// The calling thread's costs since the last call.
PhaseCosts take_phase_costs();

}  // namespace halocline
