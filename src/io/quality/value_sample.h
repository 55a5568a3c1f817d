#pragma once

#include <atomic>
#include <cmath>
#include <cstdint>
#include <mutex>
#include <span>
#include <vector>

#include "core/index.h"
#include "io/ingest/reading.h"
#include "mpi/communicator.h"

namespace halocline::io {

struct SampledValue {
  double value;
  /// The next pixel of the row. NaN if that is missing.
  float neighbour;
  std::int32_t date;
};

struct ValueCount {
  double value;
  Index count;
};

/// A uniform sample of a cube's values as decoded, before any averaging. It is the same on all ranks and rank counts.
struct ValueSample {
  /// In ascending order of value.
  std::vector<SampledValue> cells;
  /// Each date's minimum and maximum, which the sample may miss, with the most cells of one date that hold it.
  /// Ascending.
  std::vector<ValueCount> extremes;

  [[nodiscard]] std::vector<double> get_values() const;
};

/// The element at `fraction` of ascending values, without interpolation. They must not be empty.
inline double get_quantile(std::span<const double> sorted, double fraction) {
  return sorted[std::lround(fraction * static_cast<double>(sorted.size() - 1))];
}

/// Adaptive hash sampling: a cell is kept if its hash has at least `level` leading zeros, and the level rises until the
/// sample fits its capacity.
class ValueSampler {
 public:
  explicit ValueSampler(Index date_count);

  /// Pixels are numbered within the whole grid. Any thread may call it.
  void add(Index date, std::span<const Sample> samples);
  /// Collective.
  [[nodiscard]] ValueSample finish(const mpi::Communicator& world) const;

 private:
  struct Entry {
    SampledValue cell;
    int level;
  };
  /// A date's minimum, or its negated maximum.
  struct Extreme {
    double value;
    Index count;

    void merge(const Extreme& other);
  };

  [[nodiscard]] std::vector<ValueCount> reduce_extremes(const mpi::Communicator& world) const;

  Index capacity_;
  std::atomic<int> level_ = 0;
  std::mutex mutex_;
  std::vector<Entry> entries_;
  /// Two for each date.
  std::vector<Extreme> extremes_;
};

}  // namespace halocline::io
