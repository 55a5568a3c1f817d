#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "decomposition/grid/slabs.h"
#include "evaluate/scoring/metrics.h"
#include "evaluate/scoring/strata.h"

namespace halocline {

enum class Space : std::uint8_t { transformed, physical };

/// Some of the hidden cells.
struct Group {
  /// `all`, `season`, `value` or `distance`.
  std::string by = "all";
  std::string name = "all";
  std::function<bool(Index date, Index stratum)> holds = [](Index, Index) { return true; };
};

/// The hidden cells that every method is scored on.
struct TestSet {
  /// Collective.
  TestSet(ValidationSplit parts, std::function<void(std::span<float>)> inverse);

  /// All cells, then each season, range of values and distance.
  [[nodiscard]] std::vector<Group> groups() const;
  /// What `ErrorSums` takes off the truths.
  [[nodiscard]] float centre(Space space) const;

  ValidationSplit split;
  Strata strata;
  /// Threads call it at once.
  std::function<void(std::span<float>)> to_physical;
};

/// One method's errors, summed by date and stratum. They are the same on every rank, and for any number of ranks.
class Scorecard {
 public:
  /// A hidden cell, in transformed units.
  struct Pair {
    Index key;
    float truth;
    float estimate;
  };

  /// `test_set` must outlive this.
  explicit Scorecard(const TestSet& test_set) : test_set_(&test_set) {}

  /// Takes a sweep's slabs. Collective.
  void add(Slab dates, const std::function<Estimate(Index layer, Index pixel)>& estimate_at);

  /// For every date of the cube.
  [[nodiscard]] std::vector<ErrorSums> by_date(Space space, const Group& group = {}) const;
  /// Up to about 20,000 cells, the same for every method, in the order of their keys. Collective.
  [[nodiscard]] std::vector<Pair> sample() const;

 private:
  const TestSet* test_set_;
  std::vector<Index> dates_;
  /// By date of `dates_`, space and stratum.
  std::vector<ErrorSums> sums_;
  std::vector<Pair> sample_;
};

}  // namespace halocline
