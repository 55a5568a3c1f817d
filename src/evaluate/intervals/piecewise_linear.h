#pragma once

#include <algorithm>
#include <array>
#include <cstddef>

namespace halocline {

/// Linear between its knots, and constant beyond them.
struct PiecewiseLinear {
  static constexpr std::size_t kKnotCount = 8;
  using Array = std::array<float, kKnotCount>;

  /// Ascending. Equal knots make no step: the later one's value is unused.
  Array knots{};
  Array values{};

  /// A form without branches or divisions, for vectorised loops.
  struct Evaluator {
    Array knots;
    Array slopes;
    float first_value;

    [[gnu::always_inline]] float operator()(float x) const {
      float y = first_value;
      for (std::size_t i = 1; i < kKnotCount; ++i)
        y += slopes[i] * (std::min(std::max(x, knots[i - 1]), knots[i]) - knots[i - 1]);
      return y;
    }
  };

  static PiecewiseLinear make_constant(float value) {
    PiecewiseLinear constant;
    constant.values.fill(value);
    return constant;
  }

  [[nodiscard]] Evaluator make_evaluator() const {
    Evaluator evaluator{knots, {}, values[0]};
    for (std::size_t i = 1, previous = 0; i < kKnotCount; ++i) {
      if (!(knots[i] > knots[previous])) continue;
      evaluator.slopes[i] = (values[i] - values[previous]) / (knots[i] - knots[previous]);
      previous = i;
    }
    return evaluator;
  }
};

}  // namespace halocline
