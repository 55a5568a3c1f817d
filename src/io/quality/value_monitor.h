#pragma once

#include <mutex>

#include "io/ingest/catalogue.h"
#include "io/quality/value_sample.h"

namespace halocline::io {

/// Watches the values of one scan, before they are averaged or masked.
class ValueMonitor {
 public:
  /// `catalogue` must outlive this.
  explicit ValueMonitor(const Catalogue& catalogue);

  /// Removes the request's `missing_codes` from the reading, and samples the rest. Any thread may call it.
  void process(Index date, Reading& reading);
  /// Adds the removed codes to `removals`. As far as the request asks for screening, it throws `UndeclaredCodesError`
  /// for further codes, and fails on a jump in scale. Collective.
  ValueSample finish(const mpi::Communicator& world, Removals& removals) const;

 private:
  const Catalogue* catalogue_;
  ValueSampler sampler_;
  std::mutex mutex_;
  Removals removals_;
};

}  // namespace halocline::io
