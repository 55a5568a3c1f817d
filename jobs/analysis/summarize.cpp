#include "jobs/analysis/summarize.h"

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "io/output/tiff_writer.h"
#include "jobs/analysis/summary_outputs.h"

namespace halocline::jobs {

namespace {

bool writes_series(const SummarizeOptions& options) { return lowercase(options.output.extension().string()) == ".csv"; }

void summarize_once(const mpi::Communicator& world, const SummarizeOptions& options, const io::CubeRequest& request) {
  const bool series = writes_series(options);
  if (!series && !options.regions.empty())
    fail("--regions makes series, so the output must end in .csv; for maps, use --mask");
  if (options.below && options.statistic == Statistic::geomean)
    fail("a geometric mean leaves out the values of zero or less, which --below must count; choose another --stat");
  std::vector<std::filesystem::path> inputs = options.input.files();
  inputs.push_back(io::VariablePath::parse(options.regions).file);
  io::StagedFile file(world, options.output, inputs);
  const Resources resources = resources_for(world, options.input.limits, options.output);
  const io::Catalogue catalogue(world, request);
  announce(world, catalogue);
  if (!catalogue.header().layout.dated()) fail("{} has no dates to summarize by", catalogue.label());
  const io::CubeStream stream(world, resources, catalogue, options.input.mask);
  const Domain& domain = stream.domain();

  SummaryPlan plan{&options, &catalogue, &domain, &file, inputs, {}};
  // One past the last date of each period.
  std::vector<Index> ends;
  Index longest = 0;
  for (Index date = 0, first = 0; date < domain.time.size(); ++date) {
    const Range days = io::period_around(domain.time.calendar, options.period, domain.time.days[date]);
    if (plan.periods.empty() || plan.periods.back() != days) {
      plan.periods.push_back(days);
      ends.push_back(first = date);
    }
    longest = std::max(longest, ++ends.back() - first);
  }
  const bool gathered = series || io::is_tiff_name(options.output);
  resources.require(world,
                    PeriodSummary::bytes(domain.tile.area(), options.statistic, longest) +
                        (gathered ? 3 * domain.tiling.grid.area() * bytes_of<PixelSummary> : 0),
                    "summarizing this grid");
  const std::unique_ptr<SummaryOutput> output =
      series ? regional_series(plan) : (gathered ? tiff_maps(plan) : netcdf_maps(plan));

  // A float that was stored as the threshold is not below it.
  const double below = options.below.value_or(NAN);
  PeriodSummary summary(domain.tile.area(), options.statistic, std::min<double>(below, static_cast<float>(below)));
  Index period = 0;
  stream.read_slabs("summarizing", [&](Slab dates, std::span<io::Reading> readings) {
    for (std::size_t i = 0; i < dates.size(); ++i) {
      summary.add(readings[i]);
      if (dates[i] + 1 == ends[period]) output->write(period++, summary.finish());
    }
  });
  if (const Index left_out = world.sum(summary.left_out()); left_out > 0)
    log_info("{} values are zero or less, and are left out of the geometric means", left_out);
  output->commit();
  log_info("wrote {}", file.name());
}

}  // namespace

void summarize(const mpi::Communicator& world, const SummarizeOptions& options) {
  io::CubeRequest request = options.input.get_streaming_request();
  request.with_estimates = true;
  request.ancillaries = to_set(io::Ancillary::filled_share);
  // A day's map is a copy of the cube, and no average.
  if (options.statistic == Statistic::mean && (writes_series(options) || options.period != io::Period::day)) {
    // A threshold is compared with the medians, so then both are read.
    request.as_means = !options.below;
    if (options.below) request.ancillaries |= to_set(io::Ancillary::mean);
  }
  read_with_screening(request, [&](const io::CubeRequest& screened) { summarize_once(world, options, screened); });
}

}  // namespace halocline::jobs
