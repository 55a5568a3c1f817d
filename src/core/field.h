#pragma once

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

#include "core/box.h"

namespace halocline {

constexpr float kMissing = std::numeric_limits<float>::quiet_NaN();

/// A stack of images over one box, indexed by global coordinates.
template <class T>
class Field {
 public:
  Field() = default;
  explicit Field(const Box& box, Index layers = 1, T value = T{})
      : box_(box), layers_(layers), values_(box.area() * layers, value) {}

  /// Keeps the memory, and the values of the layers that remain. New layers are zero.
  void resize(const Box& box, Index layers) {
    box_ = box;
    layers_ = layers;
    if (std::ssize(values_) < box.area() * layers) {
      values_.reserve(box.area() * layers);
      values_.resize(box.area() * layers);
    }
  }

  [[nodiscard]] const Box& box() const { return box_; }
  [[nodiscard]] Index layers() const { return layers_; }

  [[nodiscard]] T& operator()(Index layer, Index y, Index x) { return values_[offset(layer, y, x)]; }
  [[nodiscard]] const T& operator()(Index layer, Index y, Index x) const { return values_[offset(layer, y, x)]; }

  [[nodiscard]] std::span<T> row(Index layer, Index y) { return std::span(&(*this)(layer, y, box_.x0), box_.width()); }
  [[nodiscard]] std::span<const T> row(Index layer, Index y) const {
    return std::span(&(*this)(layer, y, box_.x0), box_.width());
  }
  [[nodiscard]] std::span<T> layer(Index index) { return values().subspan(index * box_.area(), box_.area()); }
  [[nodiscard]] std::span<const T> layer(Index index) const {
    return values().subspan(index * box_.area(), box_.area());
  }
  [[nodiscard]] std::span<T> values() { return std::span(values_).first(layers_ * box_.area()); }
  [[nodiscard]] std::span<const T> values() const { return std::span(values_).first(layers_ * box_.area()); }

  [[nodiscard]] Index offset(Index layer, Index y, Index x) const {
    return (layer * (box_.y1 - box_.y0) * (box_.x1 - box_.x0)) + box_.pixel_at(y, x);
  }

  /// Appends the values of `part` to `buffer`, row by row.
  void pack(Index layer, const Box& part, std::vector<T>& buffer) const {
    for (Index y = part.y0; y < part.y1; ++y) {
      const T* first = &(*this)(layer, y, part.x0);
      buffer.insert(buffer.end(), first, first + part.width());
    }
  }

  /// The reverse of `pack`. Returns the rest of the buffer.
  std::span<const T> unpack(Index layer, const Box& part, std::span<const T> buffer) {
    for (Index y = part.y0; y < part.y1; ++y) {
      std::copy_n(buffer.data(), part.width(), &(*this)(layer, y, part.x0));
      buffer = buffer.subspan(part.width());
    }
    return buffer;
  }

 private:
  Box box_;
  Index layers_ = 0;
  std::vector<T> values_;
};

}  // namespace halocline
