#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/index.h"
#include "core/random.h"

// All that the program and the libtorch plug-in know of each other.
namespace halocline {

using Weights = std::vector<float>;

/// Examples of one shape. A row of a table is an image of one pixel.
struct Batch {
  Index count = 0;
  Index height = 1;
  Index width = 1;
  /// By example, channel, row and column, in standard units. None is missing.
  std::span<const float> inputs;
  /// By example, row and column. NaN is not scored.
  std::span<const float> targets;
};

struct SquaredError {
  /// Of the errors.
  double squares = 0;
  Index count = 0;

  [[nodiscard]] double mean() const { return count > 0 ? squares / static_cast<double>(count) : 0; }
};

/// The arithmetic of a network, without its weights. Each call runs on the caller's thread, and threads may share it.
class Network {
 public:
  Network() = default;
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;
  virtual ~Network() = default;

  [[nodiscard]] virtual Index weight_count() const = 0;
  /// With these the estimates are zero.
  [[nodiscard]] virtual Weights initial_weights(Random random) const = 0;

  /// Writes the gradient of the loss, summed over the targets. `random` decides the dropout and any augmentation.
  [[nodiscard]] virtual SquaredError gradient(std::span<const float> weights, const Batch& batch, Random random,
                                              std::span<float> gradient) const = 0;
  virtual void predict(std::span<const float> weights, const Batch& batch, std::span<float> estimates) const = 0;
};

/// A convolutional autoencoder with skip connections.
struct AutoencoderShape {
  /// The first channels: the observations over their error variance, its inverse, and 1 on water.
  static constexpr Index kValue = 0;
  static constexpr Index kPrecision = 1;
  static constexpr Index kWater = 2;
  static constexpr Index kFixedChannels = 3;

  Index channels = kFixedChannels;
  /// At the finest level. Each coarser one has twice as many.
  Index filters = 16;
  Index levels = 3;
  /// Each further stage is another autoencoder, which refines the last one's estimate.
  Index stages = 1;
  /// Each further pass starts again, with the last estimate in the gaps.
  Index passes = 1;
  double dropout = 0;
  /// Whether it predicts a variance and learns by likelihood, or learns by squared error.
  bool likelihood = true;

  /// The sides of an image are multiples of this.
  [[nodiscard]] constexpr Index block() const { return Index{1} << (levels - 1); }
  /// No estimate depends on a pixel further away: the convolutions down and up, and the pooling.
  [[nodiscard]] constexpr Index reach() const { return passes * stages * ((5 * block()) - 3); }
  /// About what training holds for each pixel.
  [[nodiscard]] constexpr Index pixel_bytes() const {
    return stages * ((8 * channels) + (24 * filters)) * bytes_of<float>;
  }
};

/// Stacked LSTM layers. A row holds `extras` values for the dense layer, and then the sequence, oldest step first.
struct RecurrentShape {
  Index extras = 0;
  Index steps = 1;
  Index channels = 1;
  Index hidden = 32;
  Index layers = 1;
  /// The units of the layer before the output. There is none if 0.
  Index dense = 0;
  double dropout = 0;

  [[nodiscard]] constexpr Index columns() const { return extras + (steps * channels); }
  /// About what training holds for each row.
  [[nodiscard]] constexpr Index row_bytes() const {
    return ((4 * (columns() + dense)) + (20 * steps * layers * hidden)) * bytes_of<float>;
  }
};

struct NetworkLibrary {
  /// What libtorch itself occupies.
  static constexpr Index kBytes = Index{200} << 20;

  std::unique_ptr<const Network> (*autoencoder)(const AutoencoderShape& shape);
  std::unique_ptr<const Network> (*recurrent)(const RecurrentShape& shape);
};

/// Loads the plug-in on the first call. Fails, saying what to install, if it is not there.
const NetworkLibrary& networks();
/// Whether `networks` would succeed.
bool has_networks();

}  // namespace halocline
