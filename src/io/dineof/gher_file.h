#pragma once

#include <array>
#include <filesystem>
#include <fstream>
#include <span>
#include <string>
#include <vector>

#include "core/index.h"

/// The GHER binary format: one array of up to three dimensions, x fastest, in big-endian Fortran records.
namespace halocline::io {

class GherReader {
 public:
  /// `shown_name` stands for the file in messages. Refuses a file that is cut short.
  GherReader(const std::filesystem::path& path, std::string shown_name);

  /// x, y, and time.
  [[nodiscard]] const std::array<Index, 3>& shape() const { return shape_; }
  [[nodiscard]] double fill_value() const { return fill_value_; }

  /// The values from position `first` of the whole array.
  void read(Index first, std::span<double> values);

 private:
  void read_stored(Index first, std::span<double> values);
  [[nodiscard]] Index get_offset(Index position) const;

  std::string name_;
  std::ifstream file_;
  std::array<Index, 3> shape_{};
  Index value_bytes_ = 0;
  Index record_values_ = 0;
  double fill_value_ = 0;
  /// A file may hold just these: a constant, and a slope along each dimension.
  std::vector<double> linear_;
};

/// Writes doubles, in order.
class GherWriter {
 public:
  GherWriter(const std::filesystem::path& path, std::string shown_name, const std::array<Index, 3>& shape,
             float fill_value);

  void append(std::span<const double> values);
  void close();

 private:
  void start_record();
  void check() const;

  std::string name_;
  std::ofstream file_;
  Index unwritten_;
  Index record_values_ = 0;
  Index room_in_record_ = 0;
};

}  // namespace halocline::io
