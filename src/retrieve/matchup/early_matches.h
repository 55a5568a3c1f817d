#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "retrieve/matchup/windows.h"

namespace halocline {

/// Takes the windows from each file while it is open for its header, so that it need not be opened again. Which samples
/// an image serves depends on the whole series, so this has to guess from the one file.
class EarlyMatches {
 public:
  /// The arguments must outlive this. Only the `usable` samples are matched.
  EarlyMatches(const WindowReader& reader, const SampleSites& sites, std::vector<Index> usable,
               std::span<const Sampling> samplings);

  /// Any thread may call it.
  void take(const io::FileImages& file);

  /// Settles the visits of each date for which enough was taken. Collective.
  void settle(const mpi::Communicator& world, const TimeAxis& time, std::span<Visits> visits) const;

 private:
  struct Taken {
    double time;
    Index sample;
    Match match;
  };

  [[nodiscard]] std::vector<Visits> guess(const io::FileImages& file) const;

  const WindowReader* reader_;
  const SampleSites* sites_;
  std::vector<Index> by_time_;
  std::span<const Sampling> samplings_;
  std::mutex adding_;
  /// Those of one image follow each other, by sample.
  std::vector<Taken> taken_;
};

}  // namespace halocline
