#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "io/fs/paths.h"
#include "io/ingest/ancillary_reader.h"
#include "io/ingest/reading.h"
#include "io/quality/quality.h"
#include "io/raster/swath.h"

namespace halocline::io {

/// One open input file: its variable, its dates, and the ancillary variables that judge or place its cells.
class Granule {
 public:
  Granule(const VariablePath& source, const CubeRequest& request);

  /// With the user's name, units and range, and with a date if anything gives one.
  [[nodiscard]] const RasterHeader& header() const { return header_; }
  /// Each record's, in days since 1970.
  [[nodiscard]] const TimeAxis& time() const { return time_; }
  /// The days that a record stands for; 0 if that is not known.
  [[nodiscard]] double period_length() const { return period_length_; }
  /// Empty for an image on a grid.
  [[nodiscard]] const std::optional<Swath>& swath() const { return swath_; }
  /// Whether readings may have flags.
  [[nodiscard]] bool has_flags() const;
  [[nodiscard]] const AncillaryReader& get_ancillaries() const { return ancillaries_; }
  [[nodiscard]] const Attributes& globals() const { return file_.globals(); }

  /// Whether this can read the other's file through `load_from`.
  [[nodiscard]] bool is_stored_like(const Granule& other) const;
  [[nodiscard]] RawBlock load(const Block& block) const { return data_->read(block); }
  /// Empty if the twin has to be opened after all.
  [[nodiscard]] std::optional<RawBlock> load_from(const std::filesystem::path& twin, const Block& block) const;

  /// `take` gets each record and its reading, on any thread. Pixels are numbered within `frame`.
  void decode(const RawBlock& raw, const Box& frame, Removals& removals,
              const std::function<void(Index, Reading)>& take) const;

 private:
  void describe(const CubeRequest& request);
  void find_dates();
  /// `values` is one screened row, whose first pixel is `first_pixel`.
  void add_ancillaries(const AncillaryReader::Blocks& blocks, Index record, Index y, Index first_pixel,
                       std::span<const double> values, Reading& reading) const;

  RasterFile file_;
  std::vector<std::unique_ptr<RasterFile>> siblings_;
  std::unique_ptr<Raster> data_;
  RasterHeader header_;
  TimeAxis time_;
  double period_length_ = 0;
  std::optional<Swath> swath_;
  std::vector<Screen> screens_;
  /// The flags of one of our own outputs.
  std::unique_ptr<Raster> origins_;
  AncillaryReader ancillaries_;
  AncillarySet requested_;
  bool with_estimates_;
  bool as_means_;
};

}  // namespace halocline::io
