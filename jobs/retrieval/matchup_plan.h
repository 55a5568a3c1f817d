#pragma once

#include <vector>

#include "jobs/retrieval/matchup.h"
#include "retrieve/matchup/matchup.h"
#include "retrieve/matchup/product_source.h"

namespace halocline::jobs {

/// What the options ask of one product.
struct ProductPlan {
  ProductSource source;
  /// It has no inputs if there is no second sensor.
  ProductSource sensor;
  std::vector<Sampling> samplings;
  WindowRules window;
};

/// A product that is named like a column of the samples gets `_satellite` added.
std::vector<ProductPlan> plan_products(const MatchupOptions& options, const io::DataTable& samples);

}  // namespace halocline::jobs
