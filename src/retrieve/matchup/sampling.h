#pragma once

#include <cmath>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/table/csv_writer.h"
#include "prepare/transform.h"

namespace halocline {

/// The line that turns a second sensor's values into the first one's.
struct SensorLine {
  [[nodiscard]] float operator()(float value) const;

  Transform transform = Transform::none;
  double slope = 1;
  double offset = 0;
};

/// How a column is taken from a product. `matchup` records it, the model keeps it, and `apply` repeats it.
struct Sampling {
  /// What a column's name alone says.
  static Sampling named(const std::string& column);

  static std::vector<std::string> csv_header();
  [[nodiscard]] std::vector<io::CsvWriter::Cell> csv_cells() const;

  std::string column;
  /// The column's name without its lag.
  std::string product;
  /// Empty where only the product's name is known.
  std::string variable;
  /// `bottom`, a depth, or empty for the surface.
  std::string level;
  Index lag = 0;
  /// The days that are averaged, ending on the lagged one.
  Index lag_window = 1;
  /// In hours. NaN for the image whose day or period holds the time.
  double tolerance = NAN;
  /// The size of the cells that the product is averaged into, or NaN.
  double resolution = NAN;
  std::optional<SensorLine> sensor;
  /// The product's. Empty if they are not known.
  std::string units;
};

/// A product `X` less the product `X_bottom` is `X_diff`.
constexpr std::string_view kBottomEnding = "_bottom";
constexpr std::string_view kDifferenceEnding = "_diff";

/// Where the rules of a table of match-ups are kept: `samples.rules.csv` for `samples.csv`.
std::filesystem::path rules_path(std::filesystem::path table);
/// Empty for an empty text.
std::vector<Sampling> parse_rules(const std::string& file, std::string_view text);

}  // namespace halocline
