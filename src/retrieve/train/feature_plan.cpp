#include "retrieve/train/feature_plan.h"

#include <fnmatch.h>

#include <algorithm>
#include <cmath>
#include <string_view>

#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "io/table/table_flags.h"
#include "io/table/table_places.h"

namespace halocline {
namespace {

using Names = std::vector<std::string>;

/// A tree's node numbers its column in 15 bits.
constexpr Index kMaxFeatures = 32000;

/// The table's columns under the names that they have as inputs.
class InputNames {
 public:
  InputNames(const io::DataTable& table, const std::string& target)
      : table_(&table),
        target_(table.require(target)),
        position_(io::position_columns(table)),
        times_(io::time_columns(table)) {}

  [[nodiscard]] bool has_place_and_time() const { return position_ && !times_.empty(); }

  [[nodiscard]] Names matching(const Names& patterns) const {
    Names names;
    for (const std::string& pattern : patterns) {
      if (pattern.contains('*')) {
        const Names found = numeric(pattern);
        if (found.empty()) fail("{} has no column of numbers like '{}'", table_->file(), pattern);
        names.insert(names.end(), found.begin(), found.end());
      } else {
        names.push_back(pattern == kDayOfYear ? pattern : named(table_->require(pattern)));
      }
    }
    return names;
  }

  [[nodiscard]] Names numeric(const std::string& pattern) const {
    Names names;
    for (Index column = 0; column < table_->columns(); ++column) {
      if (column == target_ || std::ranges::contains(times_, column) || !table_->holds_numbers(column)) continue;
      if (io::describes(*table_, column, target_)) continue;
      if (fnmatch(pattern.c_str(), table_->column(column).name.c_str(), FNM_CASEFOLD) == 0)
        names.push_back(get_name(column));
    }
    if (pattern == "*" && !times_.empty()) names.emplace_back(kDayOfYear);
    return names;
  }

  [[nodiscard]] std::string get_name(Index column) const {
    if (position_ && column == position_->latitude) return std::string(kLatitude);
    if (position_ && column == position_->longitude) return std::string(kLongitude);
    if (!times_.empty() && times_.size() < 3 && column == times_.front()) return std::string(kDayOfYear);
    return table_->column(column).name;
  }

 private:
  [[nodiscard]] std::string named(Index column) const {
    if (column == target_) fail("'{}' is the target, so it cannot be a feature", table_->column(column).name);
    return get_name(column);
  }

  const io::DataTable* table_;
  Index target_;
  std::optional<io::PositionColumns> position_;
  std::vector<Index> times_;
};

/// The reflectances of the first kind that there is, unless they are hyperspectral.
Names bands_among(const Names& names) {
  for (const char* kind : {"rrs", "rhow", "rhos", "rho", "nlw"}) {
    Names bands;
    std::ranges::copy_if(names, std::back_inserter(bands), [&](const std::string& name) {
      return lowercase(BandName::parse(name).value_or(BandName()).kind) == kind;
    });
    if (bands.size() > 1 && bands.size() <= 24) return bands;
  }
  return {};
}

}  // namespace

Index FeaturePlan::input(std::string_view name) {
  if (!std::ranges::contains(input_names, name)) input_names.emplace_back(name);
  return std::ranges::find(input_names, name) - input_names.begin();
}

FeaturePlan FeaturePlan::of(const io::DataTable& table, const std::string& target, const FeatureRequest& request,
                            const Names& matched) {
  const InputNames columns(table, target);
  const bool unnamed = request.features.empty() && request.bands.empty();
  Names plain = unnamed ? columns.numeric("*") : columns.matching(request.features);
  if (unnamed && !matched.empty()) {
    std::erase_if(plain, [&](const std::string& name) {
      return !is_place_or_time(name) && !std::ranges::contains(matched, name);
    });
  }
  Names bands = unnamed ? bands_among(plain) : columns.matching(request.bands);
  const Names excluded = columns.matching(request.excluded);
  const auto unwanted = [&](const std::string& name) {
    const std::optional<Index> lag = LaggedName::parse(name).lag;
    return std::ranges::contains(excluded, name) || (request.lag && lag && lag != request.lag);
  };
  std::erase_if(plain, unwanted);
  std::erase_if(bands, unwanted);
  if (unnamed) log_info("predicting from {}; --features or --exclude changes that", joined(plain));

  FeaturePlan plan{.has_bands = bands.size() > 1};
  for (const std::string& name : bands) plan.input(name);
  const Index band_count = std::ssize(plan.input_names);
  for (const std::string& name : plain) plan.input(name);
  const Index count = std::ssize(plan.input_names);
  if (count == 0) fail("{} has no column of numbers to predict '{}' from", table.file(), target);
  if (count + (band_count * (band_count - 1) / 2) > kMaxFeatures)
    fail("{} bands and {} other columns make over {} features; name fewer", band_count, count - band_count,
         kMaxFeatures);
  if (request.lag && std::ranges::none_of(plan.input_names, [](const std::string& name) {
        return LaggedName::parse(name).lag.has_value();
      }))
    fail("{} has no feature whose name ends in _lag{}", table.file(), *request.lag);

  for (Index a = 0; a < band_count; ++a) {
    for (Index b = a + 1; b < band_count; ++b) plan.features.push_back({Feature::Kind::normalised_difference, {a, b}});
  }
  if (plan.has_bands) log_info("{} bands give {} normalised differences", band_count, plan.features.size());
  for (Index input = 0; input < count; ++input) plan.features.push_back({.inputs = {input}});
  if (columns.has_place_and_time()) {
    for (const std::string_view name : {kLatitude, kLongitude, kDayOfYear, kDayNumber})
      plan.baseline.push_back({.inputs = {plan.input(name)}});
  }
  return plan;
}

std::optional<Feature> FeaturePlan::band_ratio(const std::vector<double>& wavelengths) const {
  // Sensors' bands differ by a few nanometres, and their green ones from 547 to 565.
  Feature ratio{Feature::Kind::band_ratio};
  for (const double requested : wavelengths) {
    const auto distance = [&](const std::string& name) {
      return std::abs(BandName::parse(name).value_or(BandName()).wavelength - requested);
    };
    const auto nearest = std::ranges::min_element(input_names, {}, distance);
    if (distance(*nearest) > (requested == wavelengths.back() ? 13 : 5)) return std::nullopt;
    ratio.inputs.push_back(nearest - input_names.begin());
  }
  return ratio;
}

}  // namespace halocline
