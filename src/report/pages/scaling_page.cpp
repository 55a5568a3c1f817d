#include "report/pages/scaling_page.h"

#include <format>
#include <functional>
#include <string>
#include <vector>

#include "core/text.h"
#include "report/plot/charts.h"

namespace halocline::report {
namespace {

using Runs = std::span<const ScalingRun>;

Series make_scaling_series(std::string name, Runs runs, const std::function<double(const ScalingRun&)>& value,
                           Stroke stroke = Stroke::solid) {
  Series series{.name = std::move(name), .stroke = stroke};
  for (const ScalingRun& run : runs) {
    series.x.push_back(static_cast<double>(series.x.size()));
    series.y.push_back(value(run));
  }
  return series;
}

Figure by_ranks(std::string title, std::string caption, const std::string& unit, Runs runs,
                std::vector<Series> series) {
  SeriesChart chart{.x = {.label = "ranks"}, .y = {.label = unit, .lowest = 0}, .series = std::move(series)};
  for (const ScalingRun& run : runs) chart.categories.push_back(std::to_string(run.ranks));
  return {std::move(title), std::move(caption), draw_series(chart)};
}

Section make_section(std::string title, std::string text, Runs runs, bool weak) {
  const auto efficiency = [&](const ScalingRun& run) {
    return 100 * runs.front().seconds / run.seconds / (weak ? 1 : static_cast<double>(run.ranks));
  };
  TextTable table{
      .title = "Runs",
      .columns = {"cube", "ranks", "threads", "seconds", "efficiency (%)", "imbalance", "sent", "peak memory"}};
  for (const ScalingRun& run : runs) {
    table.rows.push_back({std::format("{} x {} x {}", run.shape[0], run.shape[1], run.shape[2]),
                          std::to_string(run.ranks), std::to_string(run.threads), std::format("{:.2f}", run.seconds),
                          std::format("{:.0f}", efficiency(run)), std::format("{:.2f}", run.imbalance),
                          format_bytes(run.bytes_sent), format_bytes(run.peak_memory)});
  }
  std::vector<Series> phases;
  phases.reserve(kPhaseNames.size());
  for (std::size_t phase = 0; phase < kPhaseNames.size(); ++phase) {
    phases.push_back(make_scaling_series(std::string(kPhaseNames.at(phase)), runs,
                                         [&](const ScalingRun& run) { return run.phases.at(phase).seconds; }));
  }
  const auto megabytes = [&](std::string name, Index ScalingRun::* bytes) {
    return make_scaling_series(std::move(name), runs,
                               [=](const ScalingRun& run) { return static_cast<double>(run.*bytes) / 0x1p20; });
  };
  return {.title = std::move(title),
          .text = std::move(text),
          .tables = {table},
          .figures = {by_ranks("Efficiency", "100% is perfect scaling from one rank.", "%", runs,
                               {make_scaling_series("", runs, efficiency)}),
                      by_ranks("Time by phase", "The mean over the ranks, waits included.", "seconds", runs, phases),
                      by_ranks("Memory and messages",
                               "Of the rank with the most. XGBoost's own messages are not counted.", "MiB", runs,
                               {megabytes("peak memory", &ScalingRun::peak_memory),
                                megabytes("sent", &ScalingRun::bytes_sent)})}};
}

}  // namespace

Page scaling_page(const std::string& method, Runs strong, Runs weak) {
  return {.title = "Scaling of " + method,
          .summary = "Whole fills of generated cubes, from reading to the finished file.",
          .facts = {{"ranks", std::to_string(strong.back().ranks)},
                    {"speed-up", std::format("{:.2f}", strong.front().seconds / strong.back().seconds)}},
          .sections = {make_section("Strong scaling", "One cube, on more and more ranks.", strong, false),
                       make_section("Weak scaling", "The cube's area grows with the ranks.", weak, true)}};
}

}  // namespace halocline::report
