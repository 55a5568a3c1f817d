#pragma once

#include <span>

namespace halocline {

/// Over the pairs without a missing value. NaN where either side is constant.
double pearson(std::span<const float> x, std::span<const float> y);
/// Equal values share their mean rank.
double spearman(std::span<const float> x, std::span<const float> y);

}  // namespace halocline
