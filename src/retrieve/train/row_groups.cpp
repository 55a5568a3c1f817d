#include "retrieve/train/row_groups.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <string_view>

#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "io/table/table_places.h"

namespace halocline {
namespace {

std::vector<double> values_at(const io::DataTable& table, Index column, const std::vector<double>& all,
                              std::span<const Index> rows) {
  std::vector<double> values;
  for (const Index row : rows) {
    if (std::isnan(all[row]))
      table.refuse(row, column, "is empty, and the split needs it; fill it in, or split otherwise");
    values.push_back(all[row]);
  }
  return values;
}

std::vector<Index> by_day(const io::DataTable& table, std::span<const Index> rows) {
  const std::vector<double> times = io::get_times(table).days;
  std::vector<Index> days;
  for (const double time : values_at(table, io::time_columns(table).front(), times, rows))
    days.push_back(static_cast<Index>(std::floor(time)));
  return days;
}

std::vector<Index> by_name(const io::DataTable& table, std::span<const Index> rows, const std::string& name) {
  const std::optional<Index> column =
      name.empty() ? table.find_any("station,site_no,stationcode,cruise") : table.require(name);
  if (!column) fail("{} has no column of stations; name the groups' column with --group", table.file());
  std::map<std::string, Index> numbers;
  std::vector<Index> groups;
  groups.reserve(rows.size());
  for (const Index row : rows)
    groups.push_back(numbers.emplace(lowercase(table.text(row, *column)), numbers.size()).first->second);
  return groups;
}

/// Rows of one station or place on one day, such as replicates and the depths of a cast, nearly give each other away.
std::vector<Index> by_visit(const io::DataTable& table, std::span<const Index> rows, Index fewest) {
  std::vector<Index> place;
  if (const std::optional<Index> station = table.find_any("station,station_id,site,site_no,stationcode,cast")) {
    place = {*station};
  } else if (const auto position = io::position_columns(table)) {
    place = {position->latitude, position->longitude};
  }
  std::vector<Index> day = io::time_columns(table);
  day.resize(std::min<std::size_t>(day.size(), day.size() < 3 ? 1 : 3));
  std::map<std::string, Index> first_rows;
  std::vector<Index> groups;
  for (const Index row : rows) {
    std::string visit;
    for (const Index column : place) visit.append(table.text(row, column)).append("\n");
    if (visit.size() == place.size()) visit = std::to_string(row);
    for (const Index column : day) {
      const std::string_view time = table.text(row, column);
      // The clock time starts at the blank or the T before the first colon.
      visit.append("\n").append(time.contains(':') ? time.substr(0, time.find_last_of(" T", time.find(':'))) : time);
    }
    groups.push_back(first_rows.emplace(visit, row).first->second);
  }
  if (std::ssize(first_rows) < fewest) return {rows.begin(), rows.end()};
  if (first_rows.size() < rows.size())
    log_info("{} rows are from {} visits to a place, each of which stays in one fold", rows.size(), first_rows.size());
  return groups;
}

std::vector<Index> by_block(const io::DataTable& table, std::span<const Index> rows, std::optional<double> degrees) {
  const io::Positions all = io::get_positions(table);
  const io::PositionColumns columns = io::position_columns(table).value_or(io::PositionColumns());
  const std::vector<double> y = values_at(table, columns.latitude, all.latitudes, rows);
  const std::vector<double> x = values_at(table, columns.longitude, all.longitudes, rows);
  const auto [south, north] = std::ranges::minmax(y);
  const auto [west, east] = std::ranges::minmax(x);
  const double size = std::max(1e-6, degrees.value_or(std::max(north - south, east - west) / 4.999));
  if (!degrees) log_info("blocks are {:.3g} degrees wide; --block-size changes that", size);
  std::vector<Index> blocks;
  blocks.reserve(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i)
    blocks.push_back((static_cast<Index>((y[i] - south) / size) << 32) + static_cast<Index>((x[i] - west) / size));
  return blocks;
}

}  // namespace

std::vector<Index> row_groups(const io::DataTable& table, std::span<const Index> rows, const SplitOptions& options) {
  std::vector<Index> groups(rows.begin(), rows.end());
  if (options.kind == "kfold" && options.group_column.empty()) groups = by_visit(table, rows, options.folds);
  if (options.kind == "time") groups = by_day(table, rows);
  if (options.kind == "block") groups = by_block(table, rows, options.block_degrees);
  if (options.kind == "group" || !options.group_column.empty()) {
    if (options.kind == "time" || options.kind == "block") fail("--group cannot be used with --split {}", options.kind);
    groups = by_name(table, rows, options.group_column);
  }
  if (std::ranges::min(groups) == std::ranges::max(groups))
    fail("all rows of {} fall in one day, group or block, so they cannot be split that way", table.file());
  return groups;
}

std::vector<Fold> make_folds(std::span<const Index> groups, const SplitOptions& options, Random random) {
  if (options.kind == "time" && options.repeats > 1)
    log_info("the split by time is the same in each repeat; only the seeds differ");
  std::vector<Fold> folds;
  for (Index repeat = 0; repeat < options.repeats; ++repeat) {
    const Random own = random.branch(repeat);
    for (Fold& fold : options.kind == "time"     ? std::vector{latest_holdout(groups, options.test_share)}
                      : options.kind == "random" ? std::vector{random_holdout(groups, options.test_share, own)}
                                                 : k_folds(groups, options.folds, own)) {
      fold.repeat = repeat;
      folds.push_back(std::move(fold));
    }
  }
  return folds;
}

}  // namespace halocline
