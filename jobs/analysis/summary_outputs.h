#pragma once

#include <filesystem>
#include <memory>
#include <vector>

#include "io/fs/paths.h"
#include "io/fs/staged_file.h"
#include "jobs/analysis/summarize.h"

namespace halocline::jobs {

/// What is summarized, and where to. All that it points to must outlive the output.
struct SummaryPlan {
  const SummarizeOptions* options;
  const io::Catalogue* catalogue;
  const Domain* domain;
  io::StagedFile* file;
  std::vector<std::filesystem::path> inputs;
  /// The days of each period that has a date.
  std::vector<Range> periods;
};

/// Every call is collective, and so is making one.
class SummaryOutput {
 public:
  virtual ~SummaryOutput() = default;
  /// Takes the tile's part of one period's map.
  virtual void write(Index period, std::vector<PixelSummary> map) = 0;
  virtual void commit() = 0;
};

std::unique_ptr<SummaryOutput> netcdf_maps(const SummaryPlan& plan);
/// Each kind of share goes into a further file, beside the first.
std::unique_ptr<SummaryOutput> tiff_maps(const SummaryPlan& plan);
std::unique_ptr<SummaryOutput> regional_series(const SummaryPlan& plan);

/// The whole map on the first rank, numbered within the grid. Collective.
std::vector<PixelSummary> gather_map(const Domain& domain, std::vector<PixelSummary> part);

}  // namespace halocline::jobs
