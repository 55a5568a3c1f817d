#pragma once

#include <mutex>
#include <span>
#include <vector>

#include "io/ingest/catalogue.h"
#include "report/plot/maps.h"

namespace halocline::report {

/// What a page needs of one variable, gathered in one pass and in a bounded space: a mean for each date, a mean for
/// each block, and a small image of some dates.
class Digest {
 public:
  /// `map` must outlive this. `frame_dates` ascend.
  Digest(const MapGrid& map, Index dates, std::span<const Index> frame_dates);

  void add(Index date, const Box& tile, std::span<const io::Sample> samples);
  /// Joins what every rank has added. The rest is valid afterwards. Collective.
  void finish(const mpi::Communicator& world);

  [[nodiscard]] const Field<float>& frames() const { return frames_; }
  [[nodiscard]] Field<float> mean_map() const;
  [[nodiscard]] const std::vector<Index>& counts_by_block() const { return block_counts_; }
  [[nodiscard]] Index count(Index date) const { return date_counts_[date]; }
  [[nodiscard]] Index count() const;
  /// Weighted by area. NaN if these dates have no value.
  [[nodiscard]] double mean(Range dates) const;

 private:
  const MapGrid* map_;
  std::vector<Index> frame_of_date_;
  /// Sums, until they are finished.
  Field<float> frames_;
  Field<float> frame_counts_;
  std::vector<double> block_sums_;
  std::vector<Index> block_counts_;
  std::vector<double> date_sums_;
  std::vector<double> date_areas_;
  std::vector<Index> date_counts_;
};

/// An even choice of at most this many `dates`, or of as many as a page and this much memory have room for.
std::vector<Index> choose_frames(const MapGrid& map, std::span<const Index> dates, Index most, Index working_bytes);

}  // namespace halocline::report
