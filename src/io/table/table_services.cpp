#include "io/table/table_services.h"

#include <algorithm>
#include <format>
#include <map>

#include "core/error.h"
#include "core/text.h"

namespace halocline::io {
namespace {

using Header = std::map<std::string, std::string>;

/// Where blanks separate the cells, a row that lacks one would shift the others.
void require_full_rows(const std::string& file, const TableLayout& layout) {
  for (const Cells::Record& record : layout.cells.records()) {
    if (record.size >= std::ssize(layout.columns) || layout.cells.at(record, 0).starts_with('#')) continue;
    fail("{}, line {}: it has {} cells, and the header has {}", file, record.line, record.size, layout.columns.size());
  }
}

/// A file of one station may give its place and time in the header alone.
void add_station(Header& header, TableLayout& layout) {
  const auto add = [&](const std::string& name, bool single, const std::string& value) {
    const auto named = [&](const TableColumn& column) { return lowercase(column.heading) == name; };
    if (single && !value.empty() && std::ranges::none_of(layout.columns, named))
      layout.columns.push_back({.heading = name, .constant = value});
  };
  add("lat", header["north_latitude"] == header["south_latitude"], header["north_latitude"]);
  add("lon", header["east_longitude"] == header["west_longitude"], header["east_longitude"]);
  if (lowercase(header["fields"]).contains("year")) return;
  add("date", header["start_date"] == header["end_date"], header["start_date"]);
  add("time", header["start_date"] == header["end_date"], header["start_time"]);
}

/// Each column has its own code: a direction of 99 and a pressure of 999.0 are real.
std::vector<double> ndbc_missing(const std::string& name) {
  const auto among = [&](std::string_view names) { return std::ranges::contains(split(names, " "), name); };
  if (among("WDIR MWD ATMP WTMP DEWP")) return {999};
  if (among("WSPD GST WVHT DPD APD VIS TIDE")) return {99};
  if (among("PRES")) return {9999};
  return {};
}

}  // namespace

bool read_seabass(const std::string& file, std::string_view text, TableLayout& layout) {
  if (!lowercase(trimmed(text.substr(0, 40))).starts_with("/begin_header")) return false;
  Header header;
  Index lines = 0;
  for (std::string_view line; !lowercase(line).starts_with("/end_header"); ++lines) {
    if (text.empty()) fail("{} is a SeaBASS file without /end_header", file);
    line = trimmed(take_line(text));
    const std::size_t sign = line.find('=');
    if (!line.starts_with('/') || sign == std::string_view::npos) continue;
    if (lowercase(line).starts_with("/fields")) layout.header_line = lines + 1;
    const std::string_view value = line.substr(sign + 1);
    header[lowercase(line.substr(1, sign - 1))] =
        trimmed(value.substr(0, value.ends_with(']') ? value.rfind('[') : -1));
  }
  std::vector<double> missing;
  for (const char* key : {"missing", "below_detection_limit", "above_detection_limit"}) {
    if (const auto code = parse_number(header[key])) missing.push_back(*code);
  }
  const std::vector<std::string> units = split(header["units"], ",");
  for (const std::string& field : split(header["fields"], ", ")) {
    const std::size_t at = layout.columns.size();
    layout.columns.push_back({.heading = field, .units = at < units.size() ? units[at] : "", .missing = missing});
  }
  if (layout.columns.empty()) fail("{} is a SeaBASS file without /fields", file);
  layout.cells = Cells(text, lowercase(header["delimiter"]) == "comma" ? ',' : ' ', lines + 1);
  require_full_rows(file, layout);
  add_station(header, layout);
  return true;
}

bool read_ndbc(const std::string& file, std::string_view text, TableLayout& layout) {
  const std::vector<std::string> names = split(take_line(text), "# \t");
  if (names.size() < 5 || !names[0].starts_with("YY") || names[1] != "MM" || names[2] != "DD") return false;
  std::string_view second = text;
  const std::vector<std::string> units = split(text.starts_with('#') ? take_line(second) : "", "# \t");
  const Header today = {{"YY", "year"}, {"YYYY", "year"}, {"MM", "month"}, {"DD", "day"},
                        {"hh", "hour"}, {"mm", "minute"}, {"WD", "WDIR"},  {"BAR", "PRES"}};
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string& name = today.contains(names[i]) ? today.at(names[i]) : names[i];
    layout.columns.push_back(
        {.heading = name, .units = i < units.size() ? units[i] : "", .missing = ndbc_missing(name)});
  }
  layout.missing_words = {"mm"};
  layout.cells = Cells(text, ' ', 2);
  require_full_rows(file, layout);
  return true;
}

bool is_rdb_types(const std::vector<std::string>& cells) {
  return cells.size() > 1 && std::ranges::all_of(cells, [](const std::string& cell) {
           return cell.size() > 1 && cell.find_first_not_of("0123456789") == cell.size() - 1 &&
                  std::string_view("sdnSDN").contains(cell.back());
         });
}

void describe_rdb(TableLayout& layout) {
  layout.missing_words = split("ice eqp ssn dis *** bkw mnt rat fld dry", " ");
  const Header units = {{"_00060", "ft3/s"}, {"_00010", "degC"}};
  for (TableColumn& column : layout.columns) {
    for (const auto& [parameter, unit] : units) {
      if (column.heading.contains(parameter) && !column.heading.ends_with("_cd")) column.units = unit;
    }
  }
}

void describe_nerrs(TableLayout& layout) {
  std::map<std::string, Index> places;
  for (Index at = 0; at < std::ssize(layout.columns); ++at) places[lowercase(layout.columns[at].name)] = at;
  if (!places.contains("datetimestamp")) return;
  for (TableColumn& column : layout.columns) {
    const auto flags = places.find("f_" + lowercase(column.name));
    if (flags == places.end()) continue;
    column.flags = flags->second;
    column.missing = {-99};
    layout.nerrs = true;
  }
}

}  // namespace halocline::io
