#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "io/dineof/dineof_array.h"

namespace halocline::io {

/// A netCDF output of dineof.init, which one rank writes. Unlike our other outputs it may add to a file that exists,
/// and hold variables on several grids.
class DineofNetcdf {
 public:
  /// True if `path` holds anything but these variables and their coordinates.
  static bool holds_others(const std::filesystem::path& path, std::span<const std::string> variables);

  /// Adds to the staged file, unless that is empty. A new file is classic, or CDF-5 if a variable may pass 4 GiB.
  DineofNetcdf(const StagedFile& staged, const Attributes& global, bool large);
  DineofNetcdf(const DineofNetcdf&) = delete;
  DineofNetcdf& operator=(const DineofNetcdf&) = delete;
  ~DineofNetcdf();

  /// A variable of doubles. One that exists is used again, if it has this shape.
  void define(const std::string& name, const ArrayDescription& description);
  /// The next whole steps along the slowest dimension, or the next rows of one image. All definitions come first.
  void append(const std::string& name, std::span<const double> values);
  void close();

 private:
  struct Target {
    int id;
    std::vector<std::size_t> shape;
    std::size_t written = 0;
  };

  void check(int status) const;
  [[nodiscard]] std::vector<std::size_t> get_shape(int variable) const;
  [[nodiscard]] bool fits(const ArrayDescription& description, const std::string& suffix) const;
  int add_variable(const Variable& variable, const std::string& name, const std::string& suffix);
  void put_attributes(int variable, const Attributes& attributes);

  std::string name_;
  int id_ = -1;
  bool defining_ = true;
  /// By their name in the file.
  std::map<std::string, std::vector<double>> coordinates_;
  /// The names of the coordinates that were added here, by their id.
  std::map<int, std::string> unwritten_;
  std::map<std::string, Target> targets_;
};

}  // namespace halocline::io
