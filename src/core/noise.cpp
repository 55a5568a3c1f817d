#include "core/noise.h"

#include <cmath>

namespace halocline {
namespace {

/// A position between two lattice points, eased so that the field has no creases.
struct LatticePosition {
  Index cell;
  float share;

  explicit LatticePosition(double position) : cell(static_cast<Index>(position + 0x1p30) - (Index{1} << 30)) {
    const auto fraction = static_cast<float>(position - static_cast<double>(cell));
    share = fraction * fraction * (3 - (2 * fraction));
  }
  [[nodiscard]] float between(float low, float high) const { return low + (share * (high - low)); }
};

}  // namespace

void Noise::add_to(std::span<float> row, Index date, Index y, Index x0, float amplitude) const {
  const auto time = static_cast<double>(date);
  for (int octave = 0; octave < octaves; ++octave) {
    const Random lattice = random.branch(octave);
    const double frequency = std::ldexp(1 / length, octave);
    const LatticePosition when((time / duration * (1 + (0.5 * octave))) + lattice.uniform(0));
    const LatticePosition across(((static_cast<double>(y) - (drift_y * time)) * frequency) + lattice.uniform(1));
    const double offset = lattice.uniform(2) - (drift_x * time * frequency);

    const Random early = lattice.branch(when.cell);
    const Random late = lattice.branch(when.cell + 1);
    const auto knot = [&](Index cell) {
      const auto on = [&](const Random& plane, Index line) {
        return static_cast<float>((2 * plane.uniform((line * (Index{1} << 32)) + cell)) - 1);
      };
      return amplitude * when.between(across.between(on(early, across.cell), on(early, across.cell + 1)),
                                      across.between(on(late, across.cell), on(late, across.cell + 1)));
    };
    const auto along = [&](Index x) { return LatticePosition((static_cast<double>(x) * frequency) + offset); };

    Index cell = along(x0).cell;
    float left = knot(cell);
    float right = knot(cell + 1);
    for (Index i = 0; i < std::ssize(row); ++i) {
      const LatticePosition position = along(x0 + i);
      for (; cell < position.cell; ++cell) {
        left = right;
        right = knot(cell + 2);
      }
      row[i] += position.between(left, right);
    }
    amplitude *= 0.55F;
  }
}

}  // namespace halocline
