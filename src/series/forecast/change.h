#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "core/archive.h"

namespace halocline::series {

/// How a forecast's target is made from the last value and a later one.
class Change {
 public:
  /// `kind` is `difference`, `log`, `relative`, or `auto`: log for values that are skewed and hardly ever negative.
  /// `values` are those to learn from.
  Change(std::string_view kind, std::span<const float> values);
  explicit Change(const Archive& archive);
  [[nodiscard]] Archive saved() const;

  [[nodiscard]] std::string_view name() const;
  /// A value on the scale on which changes are alike.
  [[nodiscard]] float level(float value) const;
  [[nodiscard]] float between(float last, float later) const;
  /// The later value. It is not negative unless some were in training.
  [[nodiscard]] float after(float last, float change) const;
  /// What stands in where no value is known.
  [[nodiscard]] float usual() const { return usual_; }

 private:
  enum class Kind : std::uint8_t { difference, log, relative };

  Kind kind_ = Kind::difference;
  /// Below this size, changes are differences after all. So zeros do no harm.
  float small_ = 1;
  float floor_ = 0;
  float usual_ = 0;
};

}  // namespace halocline::series
