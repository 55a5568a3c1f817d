#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "evaluate/intervals/intervals.h"
#include "io/output/series_writer.h"
#include "jobs/cube/preparation.h"
#include "prepare/long_gaps.h"

namespace halocline::jobs {

struct ProductOptions {
  std::vector<io::OutputFile> files;
  io::Format format;
  io::ChunkOptions chunks;
  io::Attributes attributes;
  /// Of the intervals; 0 for none.
  double level;
  std::optional<double> max_gap;
  bool append;
  bool causal;
};

/// The output of a fill: the observations as they were, estimates with intervals in the other water cells, and a flag
/// for each.
class FilledProduct {
 public:
  /// `preprocessed` and `store` must outlive this. Collective.
  FilledProduct(const PreprocessedInput& preprocessed, const ProductOptions& options, io::CheckpointDirectory& store);

  /// The dates that are left to write.
  [[nodiscard]] std::vector<Index> pending() const { return writer_.pending(); }

  /// Takes estimates in transformed space. Collective.
  void write(Slab dates, const BoundedEstimates& estimates);

  /// Collective.
  void commit() { writer_.finish(); }

 private:
  /// The values, and then each of `io::Ancillary` up to `rejected`.
  template <class T>
  using Images = std::array<Field<T>, 5>;
  struct Day;

  template <class T>
  void write_as(Slab dates, const BoundedEstimates& estimates, Images<T>& images);
  [[nodiscard]] Day load_day(Index date);
  void flag_row(const Day& day, const BoundedEstimates& estimates, Index layer, Index y);
  template <class T>
  void fill_row(const BoundedEstimates& estimates, Index layer, Index y, Images<T>& images) const;
  template <class T>
  void restore_observations(const Day& day, Index layer, Index y, Images<T>& images);

  const PreprocessedInput* preprocessed_;

  io::ValidRange range_;
  /// Those of the images that hold estimates: 1 without intervals, and 3 without a transform.
  std::size_t image_count_;
  bool has_outliers_;
  Observations accepted_;
  std::optional<LongGaps> long_gaps_;
  io::SeriesWriter writer_;
  /// Each pixel's flag where it has no observation.
  Field<std::int8_t> gap_flags_;
  Field<std::int8_t> flags_;
  Images<float> floats_;
  Images<double> doubles_;
};

}  // namespace halocline::jobs
