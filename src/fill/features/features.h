#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "core/table.h"
#include "decomposition/grid/observations.h"
#include "decomposition/grid/slabs.h"

namespace halocline {

/// A stretch of one row of pixels on one date.
struct Segment {
  static constexpr Index kLongest = 512;

  /// The date's place in its slab.
  Index layer;
  Index date;
  Index y;
  Index x0;
  Index length;
};

/// Appends the wanted pixels of a segment to a table, one column after another.
class ColumnWriter {
 public:
  ColumnWriter(Table& table, std::span<const std::uint8_t> requested, Index requested_count)
      : next_(table.data(0) + table.rows()), stride_(table.stride()), requested_(requested), count_(requested_count) {}

  /// Takes a value for each pixel of the segment.
  void add(const float* values);
  void add_constant(float value);
  /// Leaves a column for `FeatureExtractor::finish` to compute.
  void skip() { next_ += stride_; }

 private:
  float* next_;
  Index stride_;
  std::span<const std::uint8_t> requested_;
  Index count_;
};

/// One pass over the dates that describes cells to a regressor.
class FeatureExtractor {
 public:
  FeatureExtractor() = default;
  FeatureExtractor(const FeatureExtractor&) = delete;
  FeatureExtractor& operator=(const FeatureExtractor&) = delete;
  virtual ~FeatureExtractor() = default;

  /// Computes the dense fields of the next slab. Slabs ascend, and may skip dates. Collective.
  virtual void prepare(Slab slab) = 0;
  /// Writes every column for a segment of that slab. Threads call it at once.
  virtual void gather(const Segment& segment, ColumnWriter& columns) const = 0;
  /// Completes the gathered rows, and gives the first guess that the regressor corrects. Threads call it at once.
  virtual void finish(Table& rows, std::span<float> first_guess) const = 0;
};

/// A choice of features.
struct FeatureSet {
  /// Of the columns, for people.
  std::vector<std::string> names;
  MemoryNeeds needs;
  /// Collective. The observations must outlive the sweep.
  std::function<std::unique_ptr<FeatureExtractor>(const Observations&)> start;

  /// True if the first guess is the seasonal background far from data, so that corrections to it fade there.
  bool has_background = false;

  [[nodiscard]] Index columns() const { return std::ssize(names); }
};

/// The features that suit some observations, with their sensors and covariates.
using FeatureChoice = std::function<FeatureSet(const Observations&)>;

/// Adds four columns: the row, the column, and the sine and cosine of the season.
class PlaceAndSeason {
 public:
  static constexpr std::array kNames = {"row", "column", "season (sine)", "season (cosine)"};
  static constexpr Index kColumns = std::ssize(kNames);

  explicit PlaceAndSeason(const Domain& domain);
  void gather(const Segment& segment, ColumnWriter& columns) const;

 private:
  Field<float> x_;
  std::vector<float> sines_;
  std::vector<float> cosines_;
};

}  // namespace halocline
