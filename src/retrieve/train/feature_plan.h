#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/table/table_reader.h"
#include "retrieve/features.h"

namespace halocline {

/// What the user asks to predict from. Names may hold `*`. With no names, every column of numbers is meant.
struct FeatureRequest {
  std::vector<std::string> features;
  std::vector<std::string> bands;
  std::vector<std::string> excluded;
  /// Of the lagged columns, only those with this lag.
  std::optional<Index> lag;
};

/// The inputs to read from a table, and the features to make of them.
struct FeaturePlan {
  /// If `matchup` made some of the columns, only those, the position and the time are meant by default: rasters have
  /// no others.
  static FeaturePlan of(const io::DataTable& table, const std::string& target, const FeatureRequest& request,
                        const std::vector<std::string>& matched);

  /// Adds the input if it is new.
  Index input(std::string_view name);
  /// The ratio of the bands near these wavelengths, the last of them green. Empty if one is absent.
  [[nodiscard]] std::optional<Feature> band_ratio(const std::vector<double>& wavelengths) const;

  std::vector<std::string> input_names;
  std::vector<Feature> features;
  bool has_bands = false;
  /// Position and time. Empty if the table lacks either.
  std::vector<Feature> baseline;
};

}  // namespace halocline
