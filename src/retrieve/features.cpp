#include "retrieve/features.h"

#include <algorithm>
#include <cmath>

#include "core/field.h"
#include "core/text.h"
#include "core/vectors.h"

namespace halocline {
namespace {

void compute_ratio(const Feature& feature, const Table& inputs, float* out) {
  for (Index row = 0; row < inputs.rows(); ++row) {
    float brightest = 0;
    for (const Index blue : std::span(feature.inputs).first(feature.inputs.size() - 1))
      brightest = std::fmax(brightest, inputs.data(blue)[row]);
    const float ratio = std::log10(brightest / inputs.data(feature.inputs.back())[row]);
    out[row] = std::isfinite(ratio) ? ratio : kMissing;
  }
}

}  // namespace

bool is_place_or_time(std::string_view name) {
  return name == kLatitude || name == kLongitude || name == kDayOfYear || name == kDayNumber;
}

std::string Feature::name(std::span<const std::string> input_names) const {
  std::vector<std::string> names;
  names.reserve(inputs.size());
  for (const Index input : inputs) names.push_back(input_names[input]);
  if (kind == Kind::plain) return names.front();
  return (kind == Kind::band_ratio ? "ratio(" : "nd(") + joined(names, "/") + ")";
}

void compute_features(std::span<const Feature> requested, const Table& inputs, Table& features) {
  features.set_rows(inputs.rows());
  for (Index column = 0; column < std::ssize(requested); ++column) {
    const Feature& feature = requested[column];
    const float* a = inputs.data(feature.inputs.front());
    const float* b = inputs.data(feature.inputs.back());
    float* out = features.data(column);
    switch (feature.kind) {
      case Feature::Kind::plain: std::copy_n(a, inputs.rows(), out); break;
      case Feature::Kind::band_ratio: compute_ratio(feature, inputs, out); break;
      case Feature::Kind::normalised_difference:
        for_lanes(inputs.rows(),
                  [=](Index i) { out[i] = a[i] + b[i] == 0 ? kMissing : (a[i] - b[i]) / (a[i] + b[i]); });
        break;
    }
  }
}

Table get_features(std::span<const Feature> requested, const Table& inputs) {
  Table features(std::ssize(requested), inputs.rows());
  compute_features(requested, inputs, features);
  return features;
}

LaggedName LaggedName::parse(std::string_view name) {
  const std::size_t digits = name.find_last_not_of("0123456789") + 1;
  if (digits == name.size() || name.size() - digits > 5 || !lowercase(name.substr(0, digits)).ends_with("_lag"))
    return {std::string(name), std::nullopt};
  return {std::string(name.substr(0, digits - 4)), std::stoll(std::string(name.substr(digits)))};
}

std::optional<BandName> BandName::parse(std::string_view name) {
  if (name.ends_with("nm")) name.remove_suffix(2);
  const std::size_t digits = name.find_last_not_of("0123456789.") + 1;
  const double wavelength = parse_number(name.substr(digits)).value_or(0);
  if (wavelength < 340 || wavelength > 2500) return std::nullopt;
  return BandName{std::string(name.substr(0, digits - (name.substr(0, digits).ends_with('_') ? 1 : 0))), wavelength};
}

}  // namespace halocline
