#include "fill/neural/network_features.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/error.h"
#include "core/vectors.h"
#include "fill/baselines/study_filler.h"
#include "fill/cloudboost/cloud_features.h"
#include "fill/features/side_features.h"

namespace halocline {
namespace {

using Reworking = std::function<void(Table& rows)>;

class TransformedFeatureExtractor final : public FeatureExtractor {
 public:
  TransformedFeatureExtractor(std::unique_ptr<FeatureExtractor> inner, Index added, Reworking rework)
      : inner_(std::move(inner)), added_(added), rework_(std::move(rework)) {}

  void prepare(Slab slab) override { inner_->prepare(slab); }
  void gather(const Segment& segment, ColumnWriter& columns) const override {
    inner_->gather(segment, columns);
    for (Index column = 0; column < added_; ++column) columns.skip();
  }
  void finish(Table& rows, std::span<float> first_guess) const override {
    inner_->finish(rows, first_guess);
    rework_(rows);
  }

 private:
  std::unique_ptr<FeatureExtractor> inner_;
  Index added_;
  Reworking rework_;
};

/// `rework` changes the finished rows, and computes the added columns.
FeatureSet reworked(FeatureSet features, const std::vector<std::string>& added, const Reworking& rework) {
  features.names.insert(features.names.end(), added.begin(), added.end());
  features.start = [start = features.start, count = std::ssize(added), rework](const Observations& observations) {
    return std::make_unique<TransformedFeatureExtractor>(start(observations), count, rework);
  };
  return features;
}

Index column_named(const FeatureSet& features, std::string_view name) {
  const auto found = std::ranges::find(features.names, name);
  if (found == features.names.end()) fail("there is no feature '{}'", name);
  return found - features.names.begin();
}

}  // namespace

FeatureSet network_features(const Observations& observations) {
  const FeatureSet features =
      with_sensor_columns(with_covariate_columns(cloud_features(observations.causal()), observations), observations);
  std::vector<Index> skewed;
  std::vector<Index> blanked;
  for (Index column = 0; column < features.columns(); ++column) {
    const std::string& name = features.names[column];
    if (name.starts_with("weight of ") || name.starts_with("time ") || name.starts_with("count of "))
      skewed.push_back(column);
    if (name == "background") blanked.push_back(column);
  }
  return reworked(features, {}, [skewed, blanked](Table& rows) {
    for (const Index column : blanked) std::ranges::fill(rows.column(column), 0);
    for (const Index column : skewed) {
      for_lanes(rows.rows(),
                [value = rows.data(column)](Index i) { value[i] = std::sqrt(std::sqrt(std::abs(value[i]))); });
    }
  });
}

FeatureSet temporal_dincae_features(const Observations& observations) {
  const FeatureSet features = with_covariate_columns(study_features(observations), observations);
  // Each trend is one of these less the next.
  const std::array series = {column_named(features, "mean of the neighbours"), column_named(features, "1 date before"),
                             column_named(features, "2 dates before"), column_named(features, "3 dates before")};
  return reworked(features,
                  {"seen 1 date before", "trend over the last step", "seen 2 dates before", "trend 1 step earlier",
                   "seen 3 dates before", "trend 2 steps earlier"},
                  [series, first = features.columns()](Table& rows) {
                    for (Index lag = 0; lag + 1 < std::ssize(series); ++lag) {
                      for_lanes(
                          rows.rows(),
                          [later = rows.data(series.at(lag)), earlier = rows.data(series.at(lag + 1)),
                           seen = rows.data(first + (2 * lag)), trend = rows.data(first + (2 * lag) + 1)](Index i) {
                            seen[i] = std::isnan(earlier[i]) ? 0 : 1;
                            trend[i] = later[i] - earlier[i];
                          });
                    }
                  });
}

}  // namespace halocline
