#include "evaluate/intervals/error_scale.h"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <vector>

#include "core/random.h"

namespace halocline::test {
namespace {

TEST(ErrorScale, RecoversALawInAGapsTermAndInTheEstimate) {
  const Random random(7);
  const auto scale_model = [](float term, float estimate) {
    return 0.2F * std::exp2((0.5F * term) + (0.8F * (estimate - 10)));
  };
  std::vector<Residual> residuals(20000);
  for (Index i = 0; i < std::ssize(residuals); ++i) {
    Residual& residual = residuals[i];
    residual.terms[1] = static_cast<float>(4 * random.uniform(3 * i));
    residual.estimate = static_cast<float>(9 + (2 * random.uniform((3 * i) + 1)));
    residual.error =
        scale_model(residual.terms[1], residual.estimate) * static_cast<float>((4 * random.uniform((3 * i) + 2)) - 2);
  }
  const ErrorScale scale = ErrorScale::fit(residuals);
  Field<float> terms({0, 1, 0, 1}, ErrorPredictors::kTerms);
  Field<float> scales;
  for (const auto [term, estimate] : {std::array{0.5F, 9.3F}, {3.5F, 9.3F}, {2, 10.9F}}) {
    terms(1, 0, 0) = term;
    scale.evaluate(terms, scales);
    scale.apply_estimate_term(std::array{estimate}, scales.values());
    EXPECT_NEAR(scales(0, 0, 0) / scale_model(term, estimate), 1, 0.07);
  }
}

}  // namespace
}  // namespace halocline::test
