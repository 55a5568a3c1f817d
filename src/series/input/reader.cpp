#include "series/input/reader.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <functional>
#include <map>
#include <numeric>
#include <optional>
#include <ranges>
#include <span>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "core/error.h"
#include "core/log.h"
#include "core/parallel.h"
#include "core/text.h"
#include "io/fs/file_list.h"
#include "io/table/table_flags.h"
#include "io/table/table_places.h"
#include "series/input/cadence.h"
#include "series/input/quality.h"
#include "series/input/station_rows.h"

namespace halocline::series {
namespace {

namespace fs = std::filesystem;

/// Squares of larger values overflow a float.
constexpr double kMaxValue = 1e15;

/// By whether it is a feature, then by variable and station.
using Gathered = std::map<std::tuple<bool, std::string, std::string>, Series>;

std::string get_stem(const fs::path& file) { return (file.extension() == ".gz" ? file.stem() : file).stem(); }

/// For tables that name no station: the file's name, and its directory's too if another file has that name.
std::vector<std::string> get_stations(std::span<const fs::path> files) {
  std::map<std::string, Index> counts;
  for (const fs::path& file : files) ++counts[get_stem(file)];
  std::vector<std::string> names(files.size());
  std::ranges::transform(files, names.begin(), [&](const fs::path& file) {
    return counts[get_stem(file)] > 1 ? (file.parent_path().filename() / get_stem(file)).string() : get_stem(file);
  });
  return names;
}

/// Loggers write nines for a missing value. One is suspect where it lies far beyond all other values.
void refuse_codes(const io::DataTable& table, Index column, std::span<const double> values) {
  const auto is_nines = [](double value) {
    return std::abs(value) >= 99 &&
           std::ranges::contains(std::array{99.0, 99.9, 99.99, 999.0, 999.9, 999.99, 9999.0, 9999.9, 99999.0},
                                 std::abs(value));
  };
  double lowest = HUGE_VAL;
  double highest = -HUGE_VAL;
  Index others = 0;
  for (const double value : values) {
    if (std::isnan(value) || is_nines(value)) continue;
    lowest = std::min(lowest, value);
    highest = std::max(highest, value);
    ++others;
  }
  const double reach = std::max(highest - lowest, std::abs(highest));
  const auto code = std::ranges::find_if(
      values, [&](double value) { return is_nines(value) && (value > highest + reach || value < lowest - reach); });
  if (others >= 10 && code != values.end()) {
    table.refuse(code - values.begin(), column,
                 "looks like a code for a missing value; name it with --missing, or give the true range with --range");
  }
}

std::vector<double> checked_values(const io::DataTable& table, const ValueColumn& value, const SeriesRequest& request,
                                   Record& record) {
  std::vector<double> values = table.numbers(value.column);
  const QualityRules& rules = request.quality;
  if (value.flags >= 0) record.count("flag", io::remove_flagged(table, value.flags, rules.rejected_flags, values));
  if (value.variable == request.variable && (rules.lowest || rules.highest))
    record.count("range", remove_out_of_range(rules, values));
  const auto huge = std::ranges::find_if(values, [](double one) { return std::abs(one) > kMaxValue; });
  if (huge != values.end())
    table.refuse(huge - values.begin(), value.column, "is too large for a measurement; name it with --missing");
  if (!rules.lowest && !rules.highest) refuse_codes(table, value.column, values);
  return values;
}

void gather(const io::DataTable& table, const SeriesColumns& columns, const std::string& file_station,
            const SeriesRequest& request, Gathered& gathered, Record& record) {
  const io::RowTimes times = io::get_series_times(table);
  const bool dated = std::ranges::contains(times.date_only, 1);
  record.zone_unknown |= times.zone_unknown;
  const std::vector<StationRows> stations = rows_by_station(table, columns, times.days);
  std::optional<io::Positions> positions;
  for (const ValueColumn& value : columns.values) {
    const bool feature = value.variable != request.variable;
    if (!feature && record.units.empty()) record.units = table.column(value.column).units;
    const std::vector<double> values = checked_values(table, value, request, record);
    for (const StationRows& station : stations) {
      if (!request.average_duplicates) require_one_series(table, columns, station, value.column, values, positions);
      const std::string& name = !value.station.empty()     ? value.station
                                : !station.station.empty() ? station.station
                                                           : file_station;
      Series& series = gathered.try_emplace({feature, value.variable, name}, Series{name, value.variable, {}, {}, true})
                           .first->second;
      series.dated &= dated;
      series.times.insert(series.times.end(), station.times.begin(), station.times.end());
      series.values.resize(series.times.size());
      std::ranges::transform(station.rows, series.values.end() - std::ssize(station.rows),
                             [&](Index row) { return values[row]; });
    }
  }
}

/// Returns the number of times that had different values.
Index merge_repeated_times(Series& series) {
  if (std::ranges::adjacent_find(series.times, std::greater_equal()) == series.times.end()) return 0;
  std::vector<std::pair<Seconds, double>> rows;
  rows.reserve(series.times.size());
  // Infinity sorts, where NaN does not. With the values in order, their mean does not depend on that of the rows.
  for (Index at = 0; at < series.size(); ++at)
    rows.emplace_back(series.times[at], std::fmin(series.values[at], HUGE_VAL));
  std::ranges::sort(rows);
  series.times.clear();
  series.values.clear();
  Index averaged = 0;
  for (const auto same : rows | std::views::chunk_by([](const auto& a, const auto& b) { return a.first == b.first; })) {
    const double lowest = same.front().second;
    double above = 0;
    double count = 0;
    for (const auto& [time, value] : same) {
      if (std::isinf(value)) break;
      above += value - lowest;
      ++count;
    }
    series.times.push_back(same.front().first);
    series.values.push_back(count > 0 ? lowest + (above / count) : std::nan(""));
    averaged += above > 0 ? 1 : 0;
  }
  return averaged;
}

/// Runs a step on each of the first `count` series, and sums what it returns.
Index total_over(Record& record, Index count, const std::function<Index(Series&)>& step) {
  std::vector<Index> counts(count);
  parallel_for(count, [&](Index at) { counts[at] = step(record.series[at]); });
  return std::reduce(counts.begin(), counts.end());
}

void clean(const SeriesRequest& request, Record& record) {
  const Index all = std::ssize(record.series);
  const Index averaged = total_over(record, all, merge_repeated_times);
  if (averaged > 0) log_info("{} times come more than once with different values, and get their mean", averaged);
  const auto days = [&](const Series& series) { return get_days(series, request.table.time_zone); };
  if (const std::optional<double> height = request.quality.spike) {
    record.count("spike", total_over(record, record.targets, [&](Series& series) {
                   return remove_spikes(*height, request.causal, days(series), series.values);
                 }));
  }
  if (const std::optional<Index> length = request.quality.flat) {
    record.count("flat line", total_over(record, record.targets, [&](Series& series) {
                   return remove_flat_lines(*length, request.causal, days(series), series.values);
                 }));
  }
  const auto is_daily = [&](const Series& series) {
    if (series.dated) return true;
    const std::vector<Index> own = days(series);
    return Cadence::of(series).seconds == kDay && std::ranges::adjacent_find(own) == own.end();
  };
  if (std::ranges::all_of(record.series, &Series::dated)) return;
  if (!request.daily && !std::ranges::all_of(record.series | std::views::take(record.targets), is_daily)) {
    for (Series& series : record.series) series.dated = false;
    return;
  }
  const Index sparse = total_over(record, all, [&](Series& series) {
    return take_daily_means(days(series), request.min_coverage.value_or(0.5), request.causal, series);
  });
  if (request.daily || sparse > 0) record.count("daily coverage", sparse);
}

}  // namespace

std::vector<fs::path> SeriesRequest::files() const {
  std::vector<fs::path> paths;
  for (const std::string& input : tables) {
    if (fs::is_directory(input))
      fail("{} is a directory; name its tables, as in '{}'", input, (fs::path(input) / "*.csv").string());
  }
  for (const io::VariablePath& path : io::list_files(tables, "")) paths.push_back(path.file);
  return paths;
}

Record read_record(const SeriesRequest& request) {
  const std::vector<fs::path> files = request.files();
  Record record;
  Gathered gathered;
  std::vector<std::string> headings;
  for (const auto& [file, station] : std::views::zip(files, get_stations(files))) {
    const io::DataTable table(file, request.table);
    const SeriesColumns columns = SeriesColumns::of(table, request, files.size() == 1);
    if (columns.values.empty() || (files.size() == 1 && columns.values.front().variable != request.variable)) {
      std::vector<std::string> names(table.columns());
      std::ranges::transform(table.layout().columns, names.begin(), &io::TableColumn::name);
      fail("{}, line {}: the header has no column '{}'{}; {}", table.file(), table.layout().header_line,
           request.variable, columns.stations.empty() ? " (if its columns are stations, add --wide)" : "",
           suggestion(request.variable, names));
    }
    gather(table, columns, request.one_station ? "" : station, request, gathered, record);
    for (const io::TableColumn& column : table.layout().columns) {
      if (!std::ranges::contains(headings, column.name)) headings.push_back(column.name);
    }
  }
  for (auto& [key, series] : gathered) record.series.push_back(std::move(series));
  record.targets = std::ranges::count(record.series, request.variable, &Series::variable);
  std::vector<std::string> named = request.features_optional ? std::vector<std::string>() : request.features;
  named.push_back(request.variable);
  for (const std::string& name : named) {
    const auto holds = [&](const Series& series) { return lowercase(series.variable) == lowercase(name); };
    if (name == "all" || name == "none" || std::ranges::any_of(record.series, holds)) continue;
    fail("{} has no series '{}'; {}", joined(request.tables), name, suggestion(name, headings));
  }
  clean(request, record);
  for (const auto& [rule, values] : record.removed) log_info("quality control by {}: {} values removed", rule, values);
  const auto has_value = [](const Series& series) {
    return !std::ranges::all_of(series.values, [](double one) { return std::isnan(one); });
  };
  if (std::ranges::none_of(record.series | std::views::take(record.targets), has_value))
    fail("{}: '{}' has no value{}", joined(request.tables), request.variable,
         record.removed.empty() ? "" : " that passes quality control");
  return record;
}

}  // namespace halocline::series
