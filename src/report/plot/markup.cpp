#include "report/plot/markup.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <format>

namespace halocline::report {
namespace {

constexpr std::string_view kNoValue = "–";

}  // namespace

std::string escaped(std::string_view text) {
  constexpr std::size_t kLongest = 2000;
  std::string safe;
  for (const char letter : text.substr(0, kLongest)) {
    if (std::string_view("&<>\"'").contains(letter)) {
      safe += std::format("&#{};", static_cast<int>(letter));
    } else {
      // XML has no way to write control characters.
      safe += static_cast<unsigned char>(letter) < ' ' && letter != '\n' ? ' ' : letter;
    }
  }
  return text.size() > kLongest ? safe + "…" : safe;
}

std::string data_uri(std::string_view media_type, std::span<const unsigned char> bytes) {
  constexpr std::string_view kDigits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string uri = std::format("data:{};base64,", media_type);
  for (std::size_t first = 0; first < bytes.size(); first += 3) {
    const std::size_t count = std::min<std::size_t>(3, bytes.size() - first);
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < count; ++i) bits |= std::uint32_t{bytes[first + i]} << (16 - (8 * i));
    for (std::size_t i = 0; i < 4; ++i) uri += i <= count ? kDigits[(bits >> (18 - (6 * i))) & 63U] : '=';
  }
  return uri;
}

std::string rounded(double value, int digits) {
  if (!std::isfinite(value)) return std::string(kNoValue);
  if (value == 0) return "0";
  const int exponent = static_cast<int>(std::floor(std::log10(std::abs(value))));
  if (exponent < -5 || exponent > 6) return std::format("{:.{}e}", value, digits - 1);
  return std::format("{:.{}f}", value, std::max(0, digits - 1 - exponent));
}

std::string percent(double share) {
  return std::isfinite(share) ? std::format("{:.1f}%", 100 * share) : std::string(kNoValue);
}

std::string grouped(long count) {
  return count < 1000 ? std::to_string(count) : std::format("{},{:03}", grouped(count / 1000), count % 1000);
}

std::string with_units(std::string_view name, std::string_view units) {
  return units.empty() ? std::string(name) : std::format("{} ({})", name, units);
}

}  // namespace halocline::report
