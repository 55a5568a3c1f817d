#include "learn/neural/layers.h"

#include <algorithm>
#include <array>
#include <string>

#include "core/vectors.h"

namespace halocline {
namespace {

constexpr Index kWidth = 32;

std::string layer_name(std::size_t layer, const char* part) { return "layers/" + std::to_string(layer) + "/" + part; }

}  // namespace

void Layer::forward(const float* in, Index width, float* out) const {
  multiply({weights.data(), units, inputs() + 1, 1, units}, in, width, activation, out);
  std::fill_n(out + (units * width), width, 1.0F);
}

void LayeredPredictor::predict(const Table& features, std::span<float> predictions) const {
  struct alignas(64) Row {
    std::array<float, kWidth> values;
  };
  const Index inputs = layers_.front().inputs();
  const Index most = std::max(inputs, std::ranges::max(layers_, {}, &Layer::units).units) + 1;
  std::vector<Row> in(most);
  std::vector<Row> out(most);
  for (Index first = 0; first < features.rows(); first += kWidth) {
    for_lanes(1, [&](Index) {
      Row squares{};
      for (Index column = 0; column < columns(); ++column) {
        Row row;
        std::ranges::transform(std::span(features.data(column) + first, kWidth), row.values.begin(),
                               scaling_.columns[column]);
        for (Index i = 0; i < kWidth; ++i) squares.values[i] += row.values[i] * row.values[i];
        in[column] = row;
      }
      in[columns()] = squares;
      in[inputs].values.fill(1);
    });
    for (const Layer& layer : layers_) {
      layer.forward(in.front().values.data(), kWidth, out.front().values.data());
      in.swap(out);
    }
    for (Index row = 0; row < std::min(kWidth, features.rows() - first); ++row)
      predictions[first + row] = scaling_.target.restored(in.front().values[row]);
  }
}

void LayeredPredictor::save(Archive& archive) const {
  scaling_.save(archive);
  for (std::size_t i = 0; i < layers_.size(); ++i) {
    archive.put(layer_name(i, "shape"),
                std::vector<Index>{layers_[i].units, std::to_underlying(layers_[i].activation)});
    archive.put(layer_name(i, "weights"), layers_[i].weights);
  }
}

std::unique_ptr<const LayeredPredictor> LayeredPredictor::load(const Archive& archive) {
  Scaling scaling = Scaling::load(archive);
  std::vector<Layer> layers;
  for (Index given = std::ssize(scaling.columns); archive.has(layer_name(layers.size(), "shape"));) {
    const auto shape = archive.get<Index>(layer_name(layers.size(), "shape"));
    Archive::require(shape.size() == 2 && shape[0] > 0, "layers");
    Layer layer{shape[0], static_cast<Activation>(shape[1]), archive.get<float>(layer_name(layers.size(), "weights"))};
    Archive::require(layer.inputs() == given || (layers.empty() && layer.inputs() == given + 1), "layers");
    given = layer.units;
    layers.push_back(std::move(layer));
  }
  Archive::require(!layers.empty(), "layers");
  return std::make_unique<LayeredPredictor>(std::move(scaling), std::move(layers));
}

}  // namespace halocline
