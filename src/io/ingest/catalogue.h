#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/ingest/cube_request.h"
#include "io/ingest/reading.h"
#include "io/raster/raster.h"
#include "mpi/communicator.h"

namespace halocline::io {

/// The images of one file, while it is open for its header.
struct FileImages {
  TimeAxis time;
  /// The days that each stands for; 0 if that is not known.
  double period_length;
  /// How many are compressed together.
  Index chunk_records;
  bool swath;
  /// Reads some of them. The function gets a record and some of its cells on the cube's grid, on any thread.
  std::function<void(Range, const std::function<void(Index, Reading)>&)> scan;
};

/// Gets the cube's header without its dates, and gives what is to look at each of this rank's files, on any thread.
using Preview = std::function<std::function<void(const FileImages&)>(const RasterHeader&)>;

/// The header of a cube, and where each of its dates is stored.
class Catalogue {
 public:
  using Take = std::function<void(Index, Reading)>;

  /// Reads headers only, unless a `preview` asks for more. That is called, on all ranks or none, where there are enough
  /// files to share, each image is a date of its own, and the first file settles the grid. Collective.
  Catalogue(const mpi::Communicator& world, const CubeRequest& request, const Preview& preview = {});
  Catalogue(const Catalogue&) = delete;
  Catalogue& operator=(const Catalogue&) = delete;
  ~Catalogue();

  [[nodiscard]] const CubeRequest& request() const { return request_; }
  /// Its time axis ascends, and its `file` is the first.
  [[nodiscard]] const RasterHeader& header() const { return header_; }
  [[nodiscard]] const TimeAxis& time() const;
  [[nodiscard]] Index file_count() const;
  /// The files, for messages.
  [[nodiscard]] std::string label() const;
  /// Global attributes for outputs: the producer's credit, and what was skipped or averaged.
  [[nodiscard]] const Attributes& provenance() const { return provenance_; }

  /// Whether a cell may get several samples, which are to be averaged.
  [[nodiscard]] bool averages() const;
  /// Whether readings may have flags.
  [[nodiscard]] bool has_flags() const;
  /// Of those requested, the ones that some file has. Bounds count only if all are of one level.
  [[nodiscard]] AncillarySet get_ancillaries() const;
  /// Of those bounds, as a fraction.
  [[nodiscard]] double get_interval_level() const;
  /// The first file's.
  [[nodiscard]] const Attributes& get_global_attributes() const;
  /// The file of the date's first image.
  [[nodiscard]] std::string get_file_name(Index date) const;
  [[nodiscard]] bool is_swath() const;
  /// The working space of `scan`.
  [[nodiscard]] Index scan_bytes() const;

  /// Cuts the dates into runs that are each worth a scan, and that share no chunk. Collective.
  [[nodiscard]] std::vector<Range> batches() const;

  /// Reads this rank's share of some dates, so that each chunk is inflated once. `take` gets a date and some of its
  /// cells, on any thread. What the quality rules remove is added to `removals`. Collective.
  void scan(Range dates, Removals& removals, const Take& take) const;

 private:
  struct Sources;

  void record_provenance();
  void scan_file(Index file, std::span<const Index> records, bool shared, const Take& take, Removals& removals) const;

  mpi::Communicator world_;
  CubeRequest request_;
  std::unique_ptr<Sources> sources_;
  RasterHeader header_;
  Attributes provenance_;
};

}  // namespace halocline::io
