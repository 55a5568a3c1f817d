#pragma once

#include <ATen/core/Tensor.h>

namespace halocline::neural {

/// A convolution that keeps the size of the images, by the fastest way for its shape. `images` are stored by pixel, and
/// `kernel` is by output, row, column and input, with a side of 1 or 3.
at::Tensor convolved(const at::Tensor& images, const at::Tensor& kernel);

}  // namespace halocline::neural
