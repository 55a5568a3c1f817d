#include "core/phases.h"

#include <utility>

namespace halocline {
namespace {

using PhaseClock = std::chrono::steady_clock;

struct PhaseTotals {
  PhaseCosts costs{};
  Phase phase = Phase::other;
  PhaseClock::time_point since = PhaseClock::now();

  PhaseCost& current() { return costs.at(std::to_underlying(phase)); }

  /// Returns the phase that ends.
  Phase change_to(Phase next) {
    const PhaseClock::time_point now = PhaseClock::now();
    current().seconds += std::chrono::duration<double>(now - std::exchange(since, now)).count();
    return std::exchange(phase, next);
  }
};

PhaseTotals& ledger() {
  thread_local PhaseTotals own;
  return own;
}

}  // namespace

PhaseTimer::PhaseTimer(Phase phase) : outer_(ledger().change_to(phase)) {}
PhaseTimer::~PhaseTimer() { ledger().change_to(outer_); }

MessageTimer::MessageTimer(std::size_t bytes) { ledger().current().bytes_sent += static_cast<Index>(bytes); }
MessageTimer::~MessageTimer() {
  ledger().current().waiting += std::chrono::duration<double>(PhaseClock::now() - start_).count();
}

PhaseCosts take_phase_costs() {
  ledger().change_to(ledger().phase);
  return std::exchange(ledger().costs, {});
}

}  // namespace halocline
