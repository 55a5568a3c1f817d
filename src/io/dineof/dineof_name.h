#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/index.h"

namespace halocline::io {

/// An array as dineof.init names it: `FILE#VARIABLE` in netCDF, or else a GHER `FILE`. A subset may follow, as in
/// `(1:100,:,5:end)`.
struct DineofName {
  std::filesystem::path file;
  std::string variable;
  /// Without its brackets.
  std::string subset;

  static DineofName parse(std::string_view text);

  [[nodiscard]] bool is_netcdf() const { return !variable.empty(); }
  /// What the subset takes of each dimension. Both lists start with the fastest.
  [[nodiscard]] std::vector<Range> ranges(std::span<const Index> shape) const;
};

}  // namespace halocline::io
