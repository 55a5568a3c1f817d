#include "series/input/record.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <format>

namespace halocline::series {

void Record::count(const std::string& rule, Index values) {
  auto found = std::ranges::find(removed, rule, &Removal::rule);
  if (found == removed.end()) found = removed.insert(found, {rule});
  found->values += values;
}

// `std::format` would take most of the time of writing a long series.
void append_time(Seconds time, bool date, std::string& text) {
  const Index day = floor_div(time, kDay);
  const Index clock = time - (day * kDay);
  const std::chrono::year_month_day civil{std::chrono::sys_days(std::chrono::days(day))};
  std::array<char, 20> letters{"0000-00-00T00:00:00"};
  const auto put_pair = [&](std::size_t at, Index number) {
    letters[at] = static_cast<char>('0' + (number / 10));
    letters[at + 1] = static_cast<char>('0' + (number % 10));
  };
  put_pair(0, static_cast<int>(civil.year()) / 100);
  put_pair(2, static_cast<int>(civil.year()) % 100);
  put_pair(5, static_cast<unsigned>(civil.month()));
  put_pair(8, static_cast<unsigned>(civil.day()));
  put_pair(11, clock / 3600);
  put_pair(14, clock / 60 % 60);
  put_pair(17, clock % 60);
  text.append(letters.data(), date ? 10 : 19);
}

std::string get_date(Index day) {
  std::string text;
  append_time(day * kDay, true, text);
  return text;
}

}  // namespace halocline::series
