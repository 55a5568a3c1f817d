#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "io/ingest/granule.h"
#include "io/raster/window.h"
#include "mpi/communicator.h"

namespace halocline::io {

/// One image of one file.
struct Record {
  Index file;
  Index record;
  /// Days since 1970.
  double time;
};

/// What the reader keeps of a file's header.
struct FileMetadata {
  Index file = 0;
  double period_length = 0;
  /// The records that are compressed together.
  Index chunk_records = 1;
  bool double_precision = false;
  bool has_flags = false;
  AncillarySet ancillaries;
  /// Of the bounds among those; otherwise 0.
  double interval_level = 0;
  ValidRange range;
  Footprint footprint;
  /// Whether the survey's reference can read it.
  bool like_reference = false;
};

/// What the headers of all inputs say. Files that are bad, or that do not belong together, are refused here.
struct HeaderScan {
  std::vector<VariablePath> files;
  /// The file that the others were compared with. It stays open.
  std::shared_ptr<const Granule> reference;
  Index reference_file = 0;
  /// The request's box, in the units of the grid's axes.
  std::optional<Bounds> bounds;
  /// Those in the request's period, by time.
  std::vector<Record> records;
  /// Of the files that hold them, by file.
  std::vector<FileMetadata> metadata;
  /// Of all records, also outside the period; ascending, and each once.
  std::vector<double> times;
  std::vector<std::string> skipped;

  using Visit = std::function<void(const Granule&)>;

  /// The ranks share the files. If the first is sure to stay the reference, `plan_visit` may give something to call for
  /// each file that belongs, while it is open. Collective.
  static HeaderScan of(const mpi::Communicator& world, const CubeRequest& request,
                       const std::function<Visit(const HeaderScan&)>& plan_visit);
};

/// Calls `use` for this rank's share of `count` files, with no more open at once than there are threads.
void for_my_files(const mpi::Communicator& world, Index count, const std::function<void(Index)>& use);

/// Every rank's texts, in rank order. Collective.
std::vector<std::string> gather_texts(const mpi::Communicator& world, const std::vector<std::string>& mine);

}  // namespace halocline::io
