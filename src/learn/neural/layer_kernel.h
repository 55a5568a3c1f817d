#pragma once

#include <cstdint>

#include "core/index.h"

namespace halocline {

enum class Activation : std::uint8_t { none, sigmoid, exponential };

/// A small matrix with any steps, so that it may also stand for its transpose.
struct StridedMatrix {
  const float* values;
  Index rows;
  Index columns;
  Index row_step;
  Index column_step;
};

/// `out = activation(left * right)`. The rows of `right` and `out` have `width` numbers, a multiple of 32. The
/// exponential is for arguments up to 0.
void multiply(const StridedMatrix& left, const float* right, Index width, Activation activation, float* out);

}  // namespace halocline
