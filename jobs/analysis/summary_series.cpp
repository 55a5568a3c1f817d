#include <array>
#include <format>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "core/error.h"
#include "io/fs/text_file.h"
#include "io/raster/geolocation.h"
#include "io/raster/regions.h"
#include "io/table/csv_writer.h"
#include "jobs/analysis/summary_outputs.h"

namespace halocline::jobs {
namespace {

/// As in 2022, 2022-DJF, 2022-03 or 2022-03-04. A winter has the year of its January.
std::string get_label(Calendar calendar, io::Period period, Range days) {
  const std::string first = format_time(calendar, static_cast<double>(days.first));
  if (period != io::Period::season)
    return first.substr(0, period == io::Period::year ? 4 : (period == io::Period::month ? 7 : 10));
  const CivilDate last = civil_date(calendar, days.last - 1);
  return std::format("{}-{}", last.year, std::array{"DJF", "MAM", "JJA", "SON"}.at(last.month / 3));
}

std::vector<std::string> get_columns(const SummaryPlan& plan) {
  const std::string& name = plan.catalogue->header().name;
  std::vector<std::string> columns = {"time", "period", "region", name, name + "_filled_share", "pixels"};
  if (plan.options->below) columns.insert(columns.end(), {name + "_below_km2", name + "_below_share"});
  return columns;
}

class RegionalSeries final : public SummaryOutput {
 public:
  explicit RegionalSeries(SummaryPlan plan) : plan_(std::move(plan)), table_(get_columns(plan_)) {
    const mpi::Communicator& world = plan_.domain->world;
    world.run_and_propagate_errors([&] {
      if (!world.is_root()) return;
      const io::RasterHeader& header = plan_.catalogue->header();
      const SummarizeOptions& options = *plan_.options;
      if (options.below && io::compute_centres(header.layout, {0, 1, 0, 1}, io::kLonLat).x.empty())
        fail("{} does not say where its pixels are, so --below cannot measure an area; write maps instead",
             header.file);
      areas_ = io::compute_areas(header.layout, header.box());
      if (options.regions.empty()) {
        regions_.emplace_back("all", dates_in({0, header.box().area()}));
      } else {
        regions_ = io::read_regions(options.regions, options.region_name, header);
      }
    });
  }

  void write(Index period, std::vector<PixelSummary> part) override {
    const std::vector<PixelSummary> map = gather_map(*plan_.domain, std::move(part));
    const Calendar calendar = plan_.domain->time.calendar;
    const Range days = plan_.periods[period];
    for (const io::Region& region : regions_) {
      const RegionSummary found = summarize_region(map, region.pixels, areas_, plan_.options->statistic);
      std::vector<io::CsvWriter::Cell> row = {get_label(calendar, io::Period::day, days),
                                              get_label(calendar, plan_.options->period, days),
                                              region.name,
                                              found.value,
                                              found.filled_share,
                                              found.pixels};
      if (plan_.options->below) row.insert(row.end(), {found.below_area, found.below_share});
      table_.add_row(row);
    }
  }

  void commit() override { io::publish_text(plan_.domain->world, *plan_.file, table_.text()); }

 private:
  SummaryPlan plan_;
  io::CsvWriter table_;
  /// Only the first rank has them.
  std::vector<io::Region> regions_;
  std::vector<double> areas_;
};

}  // namespace

std::unique_ptr<SummaryOutput> regional_series(const SummaryPlan& plan) {
  return std::make_unique<RegionalSeries>(plan);
}

}  // namespace halocline::jobs
