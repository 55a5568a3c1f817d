#include "jobs/retrieval/matchup.h"

#include <algorithm>
#include <format>
#include <optional>
#include <ranges>
#include <span>

#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "io/fs/file_list.h"
#include "io/fs/text_file.h"
#include "io/table/table_output.h"
#include "io/table/table_places.h"
#include "jobs/input.h"
#include "jobs/retrieval/matchup_plan.h"
#include "prepare/joint_dates.h"
#include "prepare/regrid.h"
#include "prepare/sensor_fit.h"
#include "retrieve/matchup/pixel_finder.h"

namespace halocline::jobs {
namespace {

struct MatchedColumn {
  Sampling sampling;
  WindowRules window;
  std::vector<Match> matches;
};

SampleSites make_sites(const io::DataTable& samples) {
  io::Positions positions = io::get_positions(samples);
  const io::RowTimes times = io::get_times(samples);
  if (times.zone_unknown)
    fail("{} keeps local standard time and does not say which; give it, as in --time-zone EST", samples.file());
  SampleSites sites{.degrees = {std::move(positions.longitudes), std::move(positions.latitudes)}};
  for (Index row = 0; row < samples.rows(); ++row)
    sites.moments.push_back({times.days[row] + (times.date_only[row] != 0 ? 0.5 : 0), times.date_only[row] != 0});
  return sites;
}

/// Fits the line on all cells that both sensors saw on the same date.
SensorLine calibrate(const mpi::Communicator& world, const MatchupOptions& options, const io::Catalogue& first,
                     const io::Catalogue& second) {
  const auto shared_part = [&](const io::Catalogue& own, const io::Catalogue& other) {
    const auto date = [&](double time) { return civil_date(other.time().calendar, io::get_day(time)); };
    io::CubeRequest request = own.request();
    request.dates = {date(other.time().days.front()), date(other.time().days.back())};
    if (std::ranges::none_of(own.time().days,
                             [&](double time) { return request.dates.contains(own.time().calendar, time); }))
      fail("{} cannot be calibrated against {}: they share no date", second.label(), first.label());
    const Resources resources = resources_for(world, options.limits, options.output);
    return io::read_cube(world, resources, io::Catalogue(world, request), {});
  };
  const io::Cube reference = shared_part(first, second);
  const io::Cube sensor = shared_part(second, first);
  const io::Cube moved = Regridding(sensor.header, reference.header)
                             .moved(sensor, reference.domain, nearest_dates(reference.domain->time, sensor));
  const Transform transform = choose_transform("auto", reference.header);
  const std::optional<SensorFit> fit = SensorFit::of(transformed(moved, transform), transformed(reference, transform));
  if (!fit || fit->slope <= 0)
    fail("{} cannot be calibrated against {}: too few of their cells coincide and agree", second.label(),
         first.label());
  log_info("{}: calibrated on {} cells, slope {:.4g}, offset {:.4g}", second.label(), fit->cells, fit->slope,
           fit->offset);
  return {transform, fit->slope, fit->offset};
}

std::vector<MatchedColumn> match_product(const mpi::Communicator& world, const MatchupOptions& options,
                                         const SampleSites& sites, ProductPlan plan) {
  const auto request_for = [&](const ProductSource& source) {
    io::CubeRequest request = source.request(options.reading, plan.samplings.front());
    crop_to(sites.degrees.y, sites.degrees.x, plan.window.size / 2, request);
    return request;
  };
  const MatchedProduct product(world, request_for(plan.source), sites, plan.samplings, plan.window);
  const io::Catalogue& first = product.catalogue();
  announce(world, first);
  plan.window = plan.window.for_variable(first.header());
  std::vector<MatchedColumn> columns;
  for (std::vector<Match>& matches : product.matches()) {
    columns.push_back({plan.samplings[columns.size()], plan.window, std::move(matches)});
    columns.back().sampling.variable = first.header().name;
    columns.back().sampling.units = first.header().attributes.text("units");
  }
  if (plan.sensor.inputs.empty()) return columns;

  const MatchedProduct second(world, request_for(plan.sensor), sites, plan.samplings, plan.window);
  const SensorLine line = calibrate(world, options, first, second.catalogue());
  const auto others = second.matches();
  for (std::size_t at = 0; at < columns.size(); ++at) {
    columns[at].sampling.sensor = line;
    std::ranges::transform(columns[at].matches, others[at], columns[at].matches.begin(), [&](Match own, Match other) {
      return own.outcome >= other.outcome ? own : Match{line(other.value), other.outcome};
    });
  }
  return columns;
}

void report_outside(const io::DataTable& samples, const ProductPlan& plan, std::span<const Match> matches) {
  std::vector<Index> rows;
  for (Index row = 0; row < samples.rows(); ++row) {
    if (matches[row].outcome == Outcome::outside_grid) rows.push_back(row);
  }
  const auto [latitude, longitude] = io::position_columns(samples).value_or(io::PositionColumns());
  const auto place = [&](Index row) {
    return std::format("{}, line {}, columns '{}' and '{}': {}, {} is outside the grid of {}", samples.file(),
                       samples.line(row), samples.column(latitude).name, samples.column(longitude).name,
                       samples.text(row, latitude), samples.text(row, longitude), plan.source.inputs.front());
  };
  if (std::ssize(rows) == samples.rows())
    fail("{}, as are all other samples; check the signs and the order of the two", place(0));
  for (const Index row : rows | std::views::take(5)) log_line(place(row));
  if (rows.size() > 5) log_info("and so are {} more samples", rows.size() - 5);
}

void add_differences(std::vector<MatchedColumn>& columns) {
  for (std::size_t at = 0, count = columns.size(); at < count; ++at) {
    MatchedColumn column = columns[at];
    Sampling& sampling = column.sampling;
    const std::string lag = sampling.column.substr(sampling.product.size());
    const auto bottom = std::ranges::find(columns, sampling.product + std::string(kBottomEnding) + lag,
                                          [](const MatchedColumn& other) { return other.sampling.column; });
    if (bottom == columns.end()) continue;
    sampling = Sampling::named(sampling.product + std::string(kDifferenceEnding) + lag);
    std::ranges::transform(column.matches, bottom->matches, column.matches.begin(), [](Match above, Match below) {
      return Match{above.value - below.value, std::min(above.outcome, below.outcome)};
    });
    columns.push_back(std::move(column));
  }
}

/// Also logs what each rule lost.
std::string rules_csv(std::span<const MatchedColumn> columns) {
  std::vector<std::string> header = Sampling::csv_header();
  header.insert(header.end(), {"window", "min_valid", "max_cv"});
  header.insert(header.end(), kOutcomeNames.begin(), kOutcomeNames.end());
  io::CsvWriter csv(header);
  for (const auto& [sampling, window, matches] : columns) {
    std::vector<io::CsvWriter::Cell> cells = sampling.csv_cells();
    cells.insert(cells.end(),
                 {window.size, window.min_valid, io::float_cell(static_cast<float>(window.max_variation))});
    std::vector<std::string> counts;
    for (std::size_t outcome = 0; outcome < kOutcomeNames.size(); ++outcome) {
      const Index count = std::ranges::count(matches, static_cast<Outcome>(outcome), &Match::outcome);
      cells.emplace_back(count);
      if (count > 0 || outcome + 1 == kOutcomeNames.size())
        counts.push_back(std::format("{} {}", count, kOutcomeNames.at(outcome)));
    }
    log_info("{}: of {} samples, {}", sampling.column, matches.size(), joined(counts));
    csv.add_row(cells);
  }
  return csv.text();
}

}  // namespace

void matchup(const mpi::Communicator& world, const MatchupOptions& options) {
  const Resources resources = resources_for(world, options.limits, options.output);
  const io::DataTable samples(options.samples, options.table);
  const SampleSites sites = make_sites(samples);
  const std::vector<ProductPlan> plans = plan_products(options, samples);
  InputOptions all;
  for (const ProductPlan& plan : plans) {
    for (const ProductSource& source : {plan.source, plan.sensor})
      all.cube.inputs.insert(all.cube.inputs.end(), source.inputs.begin(), source.inputs.end());
  }
  std::vector<std::filesystem::path> inputs = all.files();
  inputs.push_back(options.samples);
  io::StagedFile output(world, options.output, inputs);
  io::StagedFile rules(world, rules_path(options.output), inputs);

  std::vector<MatchedColumn> columns;
  for (const ProductPlan& plan : plans) {
    std::ranges::move(match_product(world, options, sites, plan), std::back_inserter(columns));
    report_outside(samples, plan, columns.back().matches);
  }
  add_differences(columns);

  std::vector<std::string> names;
  names.reserve(columns.size());
  for (const MatchedColumn& column : columns) names.push_back(column.sampling.column);
  const std::string table = io::extended_csv(
      samples, names, [&](Index row, Index column) { return io::float_cell(columns[column].matches[row].value); });
  io::publish_text(world, rules, rules_csv(columns));
  io::publish_text(world, output, table);
  log_info("wrote {} and {}", output.name(), rules.name());
}

}  // namespace halocline::jobs
