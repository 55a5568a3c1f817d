#include "jobs/workflow/plan.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <format>
#include <mutex>
#include <numeric>
#include <string>

#include "core/error.h"
#include "core/text.h"
#include "decomposition/memory/sizing.h"
#include "io/ingest/catalogue.h"
#include "io/raster/mask.h"

namespace halocline::jobs {
namespace {

constexpr Index kSampledDates = 24;
/// A rank with less water spends its time on halos.
constexpr Index kMinWaterPerCore = 10000;
/// More nodes are advised until a run takes less than this.
constexpr double kTargetSeconds = 1800;

struct InputEstimate {
  CubeSize cube_size;
  WaterMap water;
  bool periodic;
};

Index water_in(const WaterMap& water, const Box& box) {
  const Field<Index> counts = water.counts(box, 4096);
  return std::reduce(counts.values().begin(), counts.values().end());
}

InputEstimate survey(const InputOptions& input) {
  const io::Catalogue catalogue({}, input.cube);
  const io::RasterHeader& header = catalogue.header();
  const bool masked = !input.mask.source.empty();
  InputEstimate found{{.dates = catalogue.time().size(), .grid_pixels = header.box().area()},
                      masked ? io::read_mask({}, input.mask, header) : WaterMap(header.box()),
                      header.layout.grid().periodic()};
  const Index sampled = std::min(kSampledDates, found.cube_size.dates);
  std::mutex adding;
  io::Removals removals;
  for (Index i = 0; i < sampled; ++i) {
    const Index date = ((2 * i) + 1) * found.cube_size.dates / (2 * sampled);
    catalogue.scan({date, date + 1}, removals, [&](Index /*date*/, const io::Reading& reading) {
      const std::scoped_lock lock(adding);
      found.cube_size.observations += std::ssize(reading.samples);
      for (std::size_t k = 0; !masked && k < reading.samples.size(); ++k) found.water.mark(reading.samples[k].pixel);
    });
  }
  found.cube_size.observations = found.cube_size.observations * found.cube_size.dates / sampled;
  found.cube_size.water_pixels = water_in(found.water, header.box());
  return found;
}

Spread spread_over(const InputEstimate& cube, Index ranks, Index threads) {
  Spread spread{.ranks = ranks, .threads = threads};
  double total = 0;
  double most = 0;
  for (const Box& tile : Tiling::balanced(cube.water, cube.periodic, static_cast<int>(ranks)).tiles) {
    const double work = tile_work(water_in(cube.water, tile), tile.area());
    total += work;
    most = std::max(most, work);
    spread.largest_tile = std::max(spread.largest_tile, tile.area());
  }
  spread.imbalance = total > 0 ? most * static_cast<double>(ranks) / total : 1;
  return spread;
}

std::string duration(double seconds) {
  return seconds < 120    ? std::format("{:.0f} s", std::ceil(seconds))
         : seconds < 7200 ? std::format("{:.0f} min", seconds / 60)
                          : std::format("{:.1f} h", seconds / 3600);
}

StepPlan plan_fill(const FillOptions& fill, const slurm::Site& site, const PlanOptions& options) {
  const InputEstimate cube = survey(fill.preparation.input);
  const CubeSize& cube_size = cube.cube_size;
  const Index useful_cores = std::max<Index>(2, cube_size.water_pixels / kMinWaterPerCore);
  slurm::Allocation asked;
  asked.threads =
      options.threads.value_or(std::clamp<Index>(site.cores_per_node / options.ranks_per_node.value_or(1), 1, 4));
  asked.ranks_per_node =
      options.ranks_per_node.value_or(std::max<Index>(1, std::min(site.cores_per_node, useful_cores) / asked.threads));
  // A rank is given three quarters of its share of the node.
  const Index share = site.memory_per_node * 3 / 4 / asked.ranks_per_node;

  Spread spread;
  Cost cost;
  for (asked.nodes = options.nodes.value_or(1);; asked.nodes = std::min(2 * asked.nodes, site.max_nodes)) {
    spread = spread_over(cube, asked.ranks(), asked.threads);
    cost = cost_of_fill(fill.configuration.method, fill.format == io::Format::netcdf4, cube_size, spread);
    const bool gains = cost.seconds > kTargetSeconds && 2 * asked.ranks() * asked.threads <= useful_cores;
    if (options.nodes || asked.nodes >= site.max_nodes || (cost.min_memory <= share && !gains)) break;
  }
  const Index requested =
      fill.preparation.input.limits.memory.value_or(std::max(2 * cost.ample_memory, Index{1} << 30));
  asked.memory_per_node = std::min(site.memory_per_node, requested * asked.ranks_per_node * 4 / 3);
  asked.minutes = options.minutes.value_or(std::min<Index>(site.max_minutes, 10 + std::llround(3 * cost.seconds / 60)));

  std::string account =
      std::format("  cube     {} dates; {} of {} pixels are water; about {} observations\n", cube_size.dates,
                  cube_size.water_pixels, cube_size.grid_pixels, cube_size.observations);
  account += std::format("  tiles    {}, of up to {} pixels; the busiest has {:.2f} times the mean work\n",
                         spread.ranks, spread.largest_tile, spread.imbalance);
  account += std::format("  memory   at least {} for each rank; with {} it needs no scratch files\n",
                         format_bytes(cost.min_memory), format_bytes(cost.ample_memory));
  account += std::format("  disk     up to {} of scratch, {} of output, and as much again for checkpoints\n",
                         format_bytes(cost.scratch_bytes), format_bytes(cost.output_bytes));
  account += std::format("  time     roughly {}\n", duration(cost.seconds));
  if (cost.min_memory > share)
    account += std::format("  warning  a rank here has only {}; allow more nodes, or fewer ranks on each\n",
                           format_bytes(share));
  return {asked, account};
}

}  // namespace

StepPlan plan_step(const Step& step, const slurm::Site& site, const PlanOptions& options) {
  const Index threads = step.arguments.front() == "fetch" ? 1 : std::min<Index>(site.cores_per_node, 8);
  StepPlan planned{{.threads = threads,
                    .memory_per_node = std::min(site.memory_per_node, Index{16} << 30),
                    .minutes = options.minutes.value_or(std::min<Index>(240, site.max_minutes))},
                   ""};
  if (step.arguments.front() == "fill") {
    try {
      planned = plan_fill(options.fill_options(step), site, options);
    } catch (const Error& error) {
      planned.account = std::format("  its size is not known until its input is there ({})\n", error.what());
      planned.allocation.nodes = options.nodes.value_or(1);
      planned.allocation.ranks_per_node = options.ranks_per_node.value_or(1);
      planned.allocation.threads = options.threads.value_or(
          std::clamp<Index>(site.cores_per_node / planned.allocation.ranks_per_node, 1, threads));
    }
  }
  const slurm::Allocation& asked = planned.allocation;
  planned.account +=
      std::format("  ask for  nodes: {}, ranks on each: {}, threads each: {}, memory on each: {}, minutes: {}\n",
                  asked.nodes, asked.ranks_per_node, asked.threads, format_bytes(asked.memory_per_node), asked.minutes);
  return planned;
}

std::string plan(const Job& job, const PlanOptions& options) {
  const slurm::Site site = slurm::Site::read(options.site);
  std::filesystem::current_path(job.directory);
  std::string text;
  for (const Step& step : job.steps)
    text += std::format("step {}, {}\n{}", step.number, step.label(), plan_step(step, site, options).account);
  return text;
}

}  // namespace halocline::jobs
