#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "io/netcdf/netcdf_file.h"

namespace halocline::io {

/// A variable that travels with a cube. It may have a value for every pixel, so it is read a band at a time, when it is
/// needed. Rows are steps along its first dimension, in its file's order.
struct Companion {
  using Take = std::function<void(Range rows, std::span<const double> values)>;

  /// Of values that are at hand.
  static Companion of(Array array);
  /// Of a variable with at most two dimensions, decoded, under the attributes of `described`.
  static Companion in_file(const std::string& path, const Variable& stored, Variable described);

  /// With only these indices of a dimension, in this order. Unchanged if it does not lie on that one.
  [[nodiscard]] Companion keeping(const std::string& dimension, std::vector<Index> indices) const;

  Variable variable;
  /// Hands over some rows, in bands that ascend.
  std::function<void(Range rows, const Take& take)> scan;
};

}  // namespace halocline::io
