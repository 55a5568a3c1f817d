#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <span>
#include <vector>

#include "core/field.h"
#include "support/networks.h"

namespace halocline::test {
namespace {

/// Compares the gradient with the change of the squared error along a few directions.
void expect_true_gradient(const Network& network, Batch batch, Index channels) {
  const Index cells = batch.count * batch.height * batch.width;
  const std::vector<float> inputs = noise(cells * channels, Random(1));
  std::vector<float> targets = noise(cells, Random(2));
  targets[1] = kMissing;
  batch.inputs = inputs;
  batch.targets = targets;
  const Weights weights = noise(network.weight_count(), Random(3), 0.4);
  std::vector<float> gradient(weights.size());
  std::vector<float> unused(weights.size());
  EXPECT_EQ(network.gradient(weights, batch, Random(4), gradient).count, cells - 1);

  for (Index trial = 0; trial < 3; ++trial) {
    const std::vector<float> direction = noise(network.weight_count(), Random(10 + trial), 2e-4);
    const auto squares_at = [&](float along) {
      Weights moved = weights;
      for (std::size_t i = 0; i < moved.size(); ++i) moved[i] += along * direction[i];
      return network.gradient(moved, batch, Random(4), unused).squares;
    };
    double expected = 0;
    for (std::size_t i = 0; i < weights.size(); ++i) expected += gradient[i] * direction[i];
    EXPECT_NEAR((squares_at(1) - squares_at(-1)) / 2, expected, (0.03 * std::abs(expected)) + 1e-5);
    EXPECT_NE(expected, 0);
  }
}

TEST(Network, GradientsMatchFiniteDifferences) {
  SKIP_WITHOUT_NETWORKS();
  expect_true_gradient(*networks().autoencoder({.channels = 5, .filters = 3, .dropout = 0.2, .likelihood = false}),
                       {.count = 2, .height = 8, .width = 8}, 5);
  const RecurrentShape shape{
      .extras = 2, .steps = 3, .channels = 2, .hidden = 4, .layers = 2, .dense = 5, .dropout = 0.2};
  expect_true_gradient(*networks().recurrent(shape), {.count = 9}, shape.columns());
}

// Wide layers on four such images take Winograd's way, and on one the plain way.
TEST(Network, TheGradientOfABatchIsTheSumOfThoseOfItsImages) {
  SKIP_WITHOUT_NETWORKS();
  constexpr Index kPixels = Index{16} * 16;
  const std::unique_ptr<const Network> network = networks().autoencoder({.channels = 5, .filters = 32, .levels = 2});
  const Weights weights = noise(network->weight_count(), Random(3), 0.08);
  const std::vector<float> inputs = noise(kPixels * 4 * 5, Random(1));
  const std::vector<float> targets = noise(kPixels * 4, Random(2));
  const auto gradient_of = [&](Index first, Index count) {
    const Batch batch{count, 16, 16, std::span(inputs).subspan(first * kPixels * 5, count * kPixels * 5),
                      std::span(targets).subspan(first * kPixels, count * kPixels)};
    std::vector<float> gradient(weights.size());
    EXPECT_EQ(network->gradient(weights, batch, Random(4), gradient).count, count * kPixels);
    return gradient;
  };
  std::vector<float> difference = gradient_of(0, 4);
  const double squares = std::inner_product(difference.begin(), difference.end(), difference.begin(), 0.0);
  for (Index image = 0; image < 4; ++image)
    std::ranges::transform(difference, gradient_of(image, 1), difference.begin(), std::minus());
  EXPECT_LT(std::inner_product(difference.begin(), difference.end(), difference.begin(), 0.0), 1e-8 * squares);
}

TEST(Network, AnLstmFollowsItsEquations) {
  SKIP_WITHOUT_NETWORKS();
  // Four gates each for the input, the state and two biases; then the output's weight and bias.
  const Weights weights = noise(18, Random(5));
  const std::vector<float> sequence = {0.5F, -1.5F, 2};
  double state = 0;
  double cell = 0;
  for (const float value : sequence) {
    const auto gate = [&](Index k) {
      return (weights[k] * value) + (weights[4 + k] * state) + weights[8 + k] + weights[12 + k];
    };
    const auto opening = [&](Index k) { return 1 / (1 + std::exp(-gate(k))); };
    cell = (opening(1) * cell) + (opening(0) * std::tanh(gate(2)));
    state = opening(3) * std::tanh(cell);
  }
  std::vector<float> estimate(1);
  networks().recurrent({.steps = 3, .hidden = 1})->predict(weights, {.count = 1, .inputs = sequence}, estimate);
  EXPECT_NEAR(estimate[0], (weights[16] * state) + weights[17], 1e-6);
}

/// How far along a strip a change of one pixel is felt.
Index furthest_effect(const AutoencoderShape& shape) {
  constexpr Index kWidth = 128;
  const Index pixels = shape.block() * kWidth;
  const std::unique_ptr<const Network> network = networks().autoencoder(shape);
  const Weights weights = noise(network->weight_count(), Random(6), 0.3);
  const auto estimates = [&](const std::vector<float>& inputs) {
    std::vector<float> values(pixels);
    network->predict(weights, {.count = 1, .height = shape.block(), .width = kWidth, .inputs = inputs}, values);
    return values;
  };
  const std::vector<float> inputs = noise(shape.channels * pixels, Random(7));
  const std::vector<float> before = estimates(inputs);
  Index furthest = 0;
  for (Index x = kWidth / 2; x < (kWidth / 2) + shape.block(); ++x) {
    std::vector<float> changed = inputs;
    changed[(3 * pixels) + x] += 50;
    const std::vector<float> after = estimates(changed);
    for (Index pixel = 0; pixel < pixels; ++pixel) {
      if (after[pixel] != before[pixel]) furthest = std::max(furthest, std::abs((pixel % kWidth) - x));
    }
  }
  return furthest;
}

TEST(Network, AnAutoencoderSeesAsFarAsItsStatedReach) {
  SKIP_WITHOUT_NETWORKS();
  for (const Index levels : {1, 2, 3}) {
    AutoencoderShape shape{.channels = 4, .filters = 8, .levels = levels};
    const Index single = shape.reach();
    EXPECT_EQ(furthest_effect(shape), single) << levels;
    shape.stages = levels == 1 ? 2 : 1;
    shape.passes = 2;
    EXPECT_LE(furthest_effect(shape), shape.reach()) << levels;
    EXPECT_GT(furthest_effect(shape), single) << levels;
  }
}

}  // namespace
}  // namespace halocline::test
