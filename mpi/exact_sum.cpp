#include "mpi/exact_sum.h"

#include <cmath>
#include <vector>

namespace halocline::mpi {

double ExactSum::value() const {
  double sum = 0;
  for (std::size_t bin = bins_.size(); bin-- > 0;) {
    sum += std::ldexp(static_cast<double>(bins_[bin]), static_cast<int>(bin * kBinades) - 150);
  }
  return sum;
}

void ExactSum::reduce(const Communicator& world, std::span<ExactSum> sums) {
  if (world.size() == 1) return;
  // MPI has no 128-bit sum, so each bin travels as three digits with room for the carries.
  constexpr __int128_t kBase = __int128_t{1} << 40U;
  std::vector<Index> digits;
  for (const ExactSum& sum : sums) {
    for (const __int128_t bin : sum.bins_) {
      digits.insert(digits.end(), {static_cast<Index>(bin % kBase), static_cast<Index>(bin / kBase % kBase),
                                   static_cast<Index>(bin / kBase / kBase)});
    }
  }
  world.reduce(digits, Reduction::sum);
  auto digit = digits.begin();
  for (ExactSum& sum : sums) {
    for (__int128_t& bin : sum.bins_) {
      bin = digit[0] + (kBase * (digit[1] + (kBase * digit[2])));
      digit += 3;
    }
  }
}

double ExactSum::total(const Communicator& world) const {
  ExactSum sum = *this;
  reduce(world, std::span(&sum, 1));
  return sum.value();
}

}  // namespace halocline::mpi
