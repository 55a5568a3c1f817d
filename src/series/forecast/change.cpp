#include "series/forecast/change.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "learn/local_regressor.h"

namespace halocline::series {
namespace {

constexpr std::array<std::string_view, 3> kNames = {"difference", "log", "relative"};

}  // namespace

Change::Change(std::string_view kind, std::span<const float> values) {
  const Standardiser scale = Standardiser::of(values);
  std::vector<float> sizes;
  double skew = 0;
  double count = 0;
  double negative = 0;
  for (const float value : values) {
    if (std::isnan(value)) continue;
    if (value != 0) sizes.push_back(std::abs(value));
    skew += std::pow(scale(value), 3);
    negative += value < 0 ? 1 : 0;
    ++count;
  }
  std::ranges::sort(sizes);
  if (!sizes.empty()) small_ = (kind == "relative" ? 0.1F : 1) * sizes[sizes.size() / 2];
  floor_ = negative > 0 ? -HUGE_VALF : 0;
  usual_ = scale.mean;
  if (kind == "auto") kind = skew > count && negative < 0.05 * count ? "log" : "difference";
  kind_ = static_cast<Kind>(std::ranges::find(kNames, kind) - kNames.begin());
}

Change::Change(const Archive& archive) {
  const auto numbers = archive.get<float>("numbers");
  Archive::require(numbers.size() == 4 && numbers[0] >= 0 && numbers[0] <= 2, "change");
  kind_ = static_cast<Kind>(numbers[0]);
  small_ = numbers[1];
  floor_ = numbers[2];
  usual_ = numbers[3];
}

Archive Change::saved() const {
  Archive archive;
  archive.put("numbers", std::array{static_cast<float>(kind_), small_, floor_, usual_});
  return archive;
}

std::string_view Change::name() const { return kNames.at(std::to_underlying(kind_)); }

float Change::level(float value) const { return kind_ == Kind::difference ? value : std::asinh(value / small_); }

float Change::between(float last, float later) const {
  return kind_ == Kind::relative ? (later - last) / std::max(std::abs(last), small_) : level(later) - level(last);
}

float Change::after(float last, float change) const {
  if (change == 0) return last;
  const float later = kind_ == Kind::log
                          ? small_ * std::sinh(std::clamp(level(last) + change, -40.0F, 40.0F))
                          : last + (change * (kind_ == Kind::relative ? std::max(std::abs(last), small_) : 1));
  return std::max(later, std::min(floor_, last));
}

}  // namespace halocline::series
