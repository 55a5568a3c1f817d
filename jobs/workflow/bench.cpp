#include "jobs/workflow/bench.h"

#include <malloc.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <nlohmann/json.hpp>
#include <span>
#include <vector>

#include "core/log.h"
#include "core/parallel.h"
#include "io/fs/output_directory.h"
#include "io/fs/text_file.h"
#include "jobs/analysis/report.h"
#include "jobs/cube/fill.h"
#include "jobs/cube/synth.h"
#include "mpi/subgroup.h"
#include "report/pages/scaling_page.h"

namespace halocline::jobs {
namespace {

void forget_peak_memory() {
  malloc_trim(0);
  std::ofstream("/proc/self/clear_refs") << 5;
}

Index peak_memory() {
  std::ifstream status("/proc/self/status");
  Index kilobytes = 0;
  for (std::string word; status >> word && word != "VmHWM:";) {
  }
  status >> kilobytes;
  return kilobytes * 1024;
}

/// Collective.
report::ScalingRun timed_fill(const mpi::Communicator& group, const FillOptions& options) {
  forget_peak_memory();
  std::ignore = group.sum(0);
  take_phase_costs();
  fill(group, options);
  const PhaseCosts own = take_phase_costs();

  report::ScalingRun run{.ranks = group.size(), .threads = thread_count(), .peak_memory = group.max(peak_memory())};
  double busiest = 0;
  double mean_busy = 0;
  for (const PhaseCosts& rank : group.all_gather(std::vector{own})) {
    double seconds = 0;
    double busy = 0;
    Index bytes = 0;
    for (std::size_t phase = 0; phase < rank.size(); ++phase) {
      run.phases.at(phase).seconds += rank.at(phase).seconds / group.size();
      run.phases.at(phase).waiting += rank.at(phase).waiting / group.size();
      run.phases.at(phase).bytes_sent = std::max(run.phases.at(phase).bytes_sent, rank.at(phase).bytes_sent);
      seconds += rank.at(phase).seconds;
      busy += rank.at(phase).seconds - rank.at(phase).waiting;
      bytes += rank.at(phase).bytes_sent;
    }
    run.seconds = std::max(run.seconds, seconds);
    run.bytes_sent = std::max(run.bytes_sent, bytes);
    busiest = std::max(busiest, busy);
    mean_busy += busy / group.size();
  }
  run.imbalance = busiest / mean_busy;
  return run;
}

/// The generated cube and its fill are files beside the results, which go when the run ends.
std::vector<report::ScalingRun> run_scaling_series(const mpi::Communicator& world, const BenchOptions& options,
                                                   bool weak) {
  const io::StagedFile cloudy(world, options.output / "cloudy.nc", {});
  const io::StagedFile filled(world, options.output / "filled.nc", {});
  std::vector<report::ScalingRun> runs;
  Limits limits = options.limits;
  limits.threads = limits.threads.value_or(1);
  for (int ranks = 1; runs.empty() || runs.back().ranks < world.size(); ranks = std::min(2 * ranks, world.size())) {
    std::array<Index, 3> shape = weak ? options.weak_shape : options.shape;
    for (Index& side : std::span(shape).last(weak ? 2 : 0))
      side = std::llround(static_cast<double>(side) * std::sqrt(ranks));
    const LogStyle style = set_log_style(LogStyle::silent);
    if (weak || ranks == 1)
      synth(world, {.shape = {shape[0], shape[1], shape[2]}, .output = cloudy.path(), .limits = limits});
    report::ScalingRun& run = runs.emplace_back(ranks);
    const FillOptions fill{.preparation = {.input = {.cube = {.inputs = {cloudy.path()}}, .limits = limits}},
                           .configuration = {.method = options.method},
                           .output = filled.path(),
                           .checkpoints = {.seconds = 1e9}};
    mpi::on_first_ranks(world, ranks, [&](const mpi::Communicator& group) { run = timed_fill(group, fill); });
    run.shape = shape;
    set_log_style(style);
    log_info("{} scaling, {} ranks: {:.2f} s", weak ? "weak" : "strong", ranks, run.seconds);
  }
  return runs;
}

nlohmann::ordered_json as_json(std::span<const report::ScalingRun> runs) {
  nlohmann::ordered_json list;
  for (const report::ScalingRun& run : runs) {
    nlohmann::ordered_json phases;
    for (std::size_t phase = 0; phase < run.phases.size(); ++phase) {
      const auto [seconds, waiting, bytes] = run.phases.at(phase);
      phases[kPhaseNames.at(phase)] = {{"seconds", seconds}, {"waiting", waiting}, {"bytes_sent", bytes}};
    }
    list.push_back({{"ranks", run.ranks},
                    {"threads", run.threads},
                    {"shape", run.shape},
                    {"seconds", run.seconds},
                    {"imbalance", run.imbalance},
                    {"bytes_sent", run.bytes_sent},
                    {"peak_memory", run.peak_memory},
                    {"phases", phases}});
  }
  return list;
}

}  // namespace

void bench(const mpi::Communicator& world, const BenchOptions& options) {
  find_method(options.method);
  const io::OutputDirectory directory(world, options.output);
  io::StagedFile figures(world, directory / "bench.json", {});
  io::StagedFile page(world, directory / "bench.html", {});
  if (world.size() == 1) log_info("this is one rank alone; start bench with mpirun or srun to see it scale");
  const std::vector<report::ScalingRun> strong = run_scaling_series(world, options, false);
  const std::vector<report::ScalingRun> weak = run_scaling_series(world, options, true);
  io::publish_text(
      world, figures,
      nlohmann::ordered_json{{"method", options.method}, {"strong", as_json(strong)}, {"weak", as_json(weak)}}.dump(2) +
          "\n");
  publish_page(world, page, options.command, [&] { return report::scaling_page(options.method, strong, weak); });
}

}  // namespace halocline::jobs
