#include "plugins/torch/convolution.h"

#include <ATen/ops/conv2d.h>
#include <ATen/ops/empty.h>
#include <ATen/ops/matmul.h>
#include <ATen/ops/zeros.h>
#include <torch/csrc/autograd/custom_function.h>

#include <algorithm>
#include <array>
#include <vector>

#include "core/vectors.h"
#include "plugins/torch/torch_network.h"

// Winograd's F(4, 3) down the columns halves the multiplications of a 3 x 3 kernel (Lavin and Gray 2016). Six mixtures
// of the rows in and around a band of four are each convolved along the row, and the results are mixed into its rows.
namespace halocline::neural {
namespace {

constexpr Index kBandRows = 4;
constexpr Index kMixtures = 6;

/// For each mixture, the weights of the row above a band, its own four, and the row below.
using Mixing = std::array<std::array<float, kMixtures>, kMixtures>;
constexpr Mixing kOfInputs = {{{4, 0, -5, 0, 1, 0},
                               {0, -4, -4, 1, 1, 0},
                               {0, 4, -4, -1, 1, 0},
                               {0, -2, -1, 2, 1, 0},
                               {0, 2, -1, -2, 1, 0},
                               {0, 4, 0, -5, 0, 1}}};
constexpr Mixing kOfOutputs = {{{0, 1, 0, 0, 0, 0},
                                {0, 1, 1, 1, 1, 0},
                                {0, 1, -1, 1, -1, 0},
                                {0, 1, 2, 4, 8, 0},
                                {0, 1, -2, 4, -8, 0},
                                {0, 0, 0, 0, 1, 0}}};
/// For each mixture, 24 times the weights of the kernel's rows.
constexpr std::array<float, 3 * kMixtures> kOfKernel = {6, 0, 0, -4, -4, -4, -4, 4, -4, 1, 2, 4, 1, -2, 4, 0, 0, 24};

at::Tensor by_pixel(const at::Tensor& images) { return images.permute({0, 2, 3, 1}); }
at::Tensor by_channel(const at::Tensor& pixels) { return pixels.permute({0, 3, 1, 2}); }

/// Sets the mixtures from the rows, or adds them to the rows. Both are by image, row, column and channel.
template <const Mixing& Weights, bool IntoMixtures>
void mix(const at::Tensor& rows, const at::Tensor& mixtures) {
  const Index height = rows.size(1);
  const Index width = rows.size(2);
  const Index channels = rows.size(3);
  std::vector<float> outside(2 * width * channels);
  auto* const all_rows = rows.data_ptr<float>();
  auto* mixed = mixtures.data_ptr<float>();
  for (Index first = 0; first < rows.size(0) * height; first += kBandRows) {
    std::array<float*, kMixtures> near{};
    for (Index i = 0; i < kMixtures; ++i)
      near.at(i) = all_rows + (std::max<Index>(0, first + i - 1) * width * channels);
    if (first % height == 0) near.front() = outside.data();
    if ((first + kBandRows) % height == 0) near.back() = &outside[width * channels];
    for (Index start = 0; start < width * channels; start += channels, mixed += kMixtures * channels) {
      lanes::loop(channels, [=](Index channel) {
        const auto row = [&](Index i) -> float& { return near[i][start + channel]; };
        const auto mixture = [&](Index i) -> float& { return mixed[(i * channels) + channel]; };
        std::array<float, kMixtures> given{};
#pragma GCC unroll 6
        for (Index from = 0; from < kMixtures; ++from) given[from] = IntoMixtures ? row(from) : mixture(from);
#pragma GCC unroll 6
        for (Index to = 0; to < kMixtures; ++to) {
          float sum = IntoMixtures ? -0.0F : row(to);
#pragma GCC unroll 6
          for (Index from = 0; from < kMixtures; ++from) {
            const float weight = IntoMixtures ? Weights[to][from] : Weights[from][to];
            if (weight != 0) sum += weight * given[from];
          }
          (IntoMixtures ? mixture(to) : row(to)) = sum;
        }
      });
    }
  }
}

/// From images to their bands, which have six times the channels, or back. Each is the transpose of the other.
template <const Mixing& Weights, bool IntoMixtures>
struct Mixed : torch::autograd::Function<Mixed<Weights, IntoMixtures>> {
  static at::Tensor forward(torch::autograd::AutogradContext* /*context*/, const at::Tensor& images) {
    const at::Tensor given = by_pixel(images).contiguous();
    const at::IntArrayRef size = given.sizes();
    const at::Tensor made = IntoMixtures ? at::empty({size[0], size[1] / kBandRows, size[2], size[3] * kMixtures})
                                         : at::zeros({size[0], size[1] * kBandRows, size[2], size[3] / kMixtures});
    mix<Weights, IntoMixtures>(IntoMixtures ? given : made, IntoMixtures ? made : given);
    // A view could not be changed in place.
    return by_channel(made).variable_data();
  }

  static Tensors backward(torch::autograd::AutogradContext* context, const Tensors& gradients) {
    return {Mixed<Weights, !IntoMixtures>::forward(context, gradients.front())};
  }
};

at::Tensor convolved_in_bands(const at::Tensor& images, const at::Tensor& kernel) {
  const at::Tensor kernels = at::matmul(get_view(kOfKernel, {kMixtures, 3}) / 24, kernel.transpose(0, 1).flatten(1));
  const at::Tensor bands =
      at::conv2d(Mixed<kOfInputs, true>::apply(images), by_channel(kernels.view({-1, 1, 3, kernel.size(3)})), {}, 1,
                 at::IntArrayRef{0, 1}, 1, kMixtures);
  return Mixed<kOfOutputs, false>::apply(bands);
}

/// libtorch gives a batch of under 16 images to BLAS, which is slower than oneDNN. So each row counts as an image.
at::Tensor convolved_by_rows(const at::Tensor& images, const at::Tensor& kernel) {
  const at::Tensor rows = by_channel(by_pixel(images).reshape({-1, 1, images.size(3), images.size(1)}));
  const at::Tensor result = by_pixel(at::conv2d(rows, by_channel(kernel)));
  return by_channel(result.reshape({images.size(0), images.size(2), images.size(3), -1}));
}

}  // namespace

at::Tensor convolved(const at::Tensor& images, const at::Tensor& kernel) {
  if (kernel.size(1) == 1) return convolved_by_rows(images, kernel);
  // Mixing the rows pays only with many channels, and mixing the kernel only with many pixels.
  const bool pays = kernel.size(0) * kernel.size(3) >= 2048 && images.numel() / images.size(1) >= 1024;
  return pays && images.size(2) % kBandRows == 0 ? convolved_in_bands(images, kernel)
                                                 : at::conv2d(images, by_channel(kernel), {}, 1, 1);
}

}  // namespace halocline::neural
