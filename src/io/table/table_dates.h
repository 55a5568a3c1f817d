#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/index.h"

/// Dates as people write them: `2021-03-04T10:30Z`, `20210304`, `4 Mar 2021`, `04.03.2021`, `3/4/21 1:30 PM EST`.
namespace halocline::io {

enum class DateOrder : std::uint8_t { unknown, day_first, month_first };

struct WrittenTime {
  /// Empty if the text is not a date.
  static std::optional<WrittenTime> parse(std::string_view text);

  /// The order that the date proves, as 25/03/2021 does.
  [[nodiscard]] DateOrder order_shown() const;
  /// Days since 1970 on its own clock. Empty for a date that does not exist.
  [[nodiscard]] std::optional<double> days(DateOrder order) const;

  Index year = 0;
  Index month = 0;
  Index day = 0;
  /// Whether the month and the day may be the other way round.
  bool either_order = false;
  /// Seconds since midnight.
  std::optional<double> clock;
  /// Hours ahead of UTC.
  std::optional<double> offset;
};

/// Turns days on the clock of a zone into UTC. It also takes names such as `Europe/Paris`.
double to_utc(double days, const std::string& zone);
/// The other way round.
double from_utc(double days, const std::string& zone);

}  // namespace halocline::io
