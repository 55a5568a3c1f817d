#include "learn/neural/scale.h"

#include <algorithm>
#include <cmath>

#include "core/vectors.h"
#include "mpi/exact_sum.h"

namespace halocline {
namespace {

/// In deviations.
constexpr float kMaxInput = 8;

/// For each quantity, the mean of `term(quantity, value)` where that is finite.
template <class Term>
std::vector<double> compute_means(const mpi::Communicator& world, Index quantities,
                                  const std::function<void(const ValueVisitor&)>& show, const Term& term) {
  std::vector<mpi::ExactSum> sums(quantities);
  std::vector<Index> counts(quantities);
  show([&](Index quantity, std::span<const float> values) {
    for (const float value : values) {
      const float addend = term(quantity, value);
      if (!std::isfinite(addend)) continue;
      sums[quantity].add(addend);
      ++counts[quantity];
    }
  });
  mpi::ExactSum::reduce(world, sums);
  world.reduce(counts, mpi::Reduction::sum);
  std::vector<double> means(quantities);
  for (Index i = 0; i < quantities; ++i)
    means[i] = sums[i].value() / static_cast<double>(std::max<Index>(1, counts[i]));
  return means;
}

}  // namespace

void Scale::standardise_inputs(std::span<float> values) const {
  for_lanes(std::ssize(values), [value = values.data(), middle = centre, factor = 1 / spread](Index i) {
    const float standard = (value[i] - middle) * factor;
    value[i] = std::isnan(standard) ? 0 : std::min(std::max(standard, -kMaxInput), kMaxInput);
  });
}

void Scale::standardise_targets(std::span<float> values) const {
  for (float& value : values) value = (value - centre) / spread;
}

std::vector<Scale> measure_scales(const mpi::Communicator& world, Index quantities,
                                  const std::function<void(const ValueVisitor&)>& show) {
  const std::vector<double> means = compute_means(world, quantities, show, [](Index, float value) { return value; });
  const std::vector<double> variances = compute_means(world, quantities, show, [&](Index quantity, float value) {
    const double departure = value - means[quantity];
    return static_cast<float>(departure * departure);
  });
  std::vector<Scale> scales(quantities);
  for (Index i = 0; i < quantities; ++i) {
    const auto deviation = static_cast<float>(std::sqrt(variances[i]));
    scales[i] = {static_cast<float>(means[i]), std::isnormal(deviation) ? deviation : 1};
  }
  return scales;
}

void save_scales(std::span<const Scale> scales, Archive& archive) {
  std::vector<float> numbers;
  for (const auto [centre, spread] : scales) numbers.insert(numbers.end(), {centre, spread});
  archive.put("scales", numbers);
}

std::vector<Scale> load_scales(const Archive& archive) {
  const std::vector<float> numbers = archive.get<float>("scales");
  std::vector<Scale> scales;
  for (std::size_t i = 0; i + 1 < numbers.size(); i += 2) {
    Archive::require(std::isfinite(numbers[i]) && std::isnormal(numbers[i + 1]), "scales");
    scales.push_back({numbers[i], numbers[i + 1]});
  }
  return scales;
}

}  // namespace halocline
