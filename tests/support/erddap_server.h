#pragma once

#include <memory>
#include <string>
#include <vector>

namespace halocline::test {

/// A griddap server on the loopback address, with one dataset, `sea`: 70 noons from 1 January 2023, one altitude, the
/// latitudes 2, 1 and 0, and the longitudes -135, -45, 45 and 135.
class ErddapServer {
 public:
  /// What to do with the next request for data: a status, or one of these.
  static constexpr int kServe = 200;
  static constexpr int kCutConnection = -1;
  static constexpr int kErrorAfterStart = -2;
  static constexpr int kWrongDates = -3;

  ErddapServer();
  ~ErddapServer();

  static double value_at(int date, int row, int column) { return (100 * date) + (10 * row) + column; }

  [[nodiscard]] std::string address() const;
  void plan(const std::vector<int>& replies);
  /// Larger requests get the status 413.
  void limit_dates(int dates);
  /// The dates of each request for data since the last call.
  std::vector<int> take_requests();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace halocline::test
