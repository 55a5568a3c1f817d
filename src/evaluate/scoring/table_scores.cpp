#include "evaluate/scoring/table_scores.h"

#include <algorithm>
#include <cmath>

#include "learn/correlation.h"
#include "learn/local_regressor.h"

namespace halocline {

TableScores TableScores::of(std::span<const float> observed, std::span<const float> predicted) {
  double errors = 0;
  double absolutes = 0;
  double squares = 0;
  double relatives = 0;
  double not_zero = 0;
  double potential = 0;
  const Standardiser spread = Standardiser::of(observed);
  for (std::size_t i = 0; i < observed.size(); ++i) {
    potential +=
        std::pow(std::abs(double{observed[i]} - spread.mean) + std::abs(double{predicted[i]} - spread.mean), 2);
    const double miss = double{predicted[i]} - observed[i];
    errors += miss;
    absolutes += std::abs(miss);
    squares += miss * miss;
    if (observed[i] == 0) continue;
    relatives += std::abs(miss / observed[i]);
    ++not_zero;
  }
  const auto count = static_cast<double>(observed.size());
  const double variance = std::pow(spread.deviation, 2);
  const double range = observed.empty() ? 0 : double{std::ranges::max(observed)} - std::ranges::min(observed);
  return {.rows = std::ssize(observed),
          .r = pearson(observed, predicted),
          .r2 = variance > 0 ? 1 - (squares / count / variance) : std::nan(""),
          .rmse = std::sqrt(squares / count),
          .mae = absolutes / count,
          .mape = 100 * relatives / not_zero,
          .bias = errors / count,
          .nrmse = range > 0 ? std::sqrt(squares / count) / range : std::nan(""),
          .agreement = 1 - (squares / potential)};
}

}  // namespace halocline
