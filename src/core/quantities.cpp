#include "core/quantities.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <span>

#include "core/text.h"

namespace halocline {
namespace {

using enum Distribution;

struct Entry {
  Quantity quantity;
  /// Alternatives, separated by spaces. `+` joins words that must all occur, and a final `*` matches any suffix.
  std::string_view patterns;
};

constexpr std::string_view kWaterTemperature = "water temperature";
constexpr std::string_view kIceConcentration = "ice concentration";

/// The first match wins, so derived quantities precede those that they are derived from.
constexpr std::array kQuantities = {
    Entry{{"a logarithm", linear}, "log lg ln logarithm* logchl*"},
    Entry{{"a difference", linear}, "anom* difference diff trend tendency bias ssta"},
    Entry{{"an uncertainty", linear, 0}, "error uncertainty rmsd stdev standard+deviation"},
    Entry{{"a direction", circular}, "wdir wd mwd gdr dir direction winddir"},
    Entry{{"salinity", linear, 0, kUnbounded, true}, "salinity sss sal salt psal chlorinity chloride"},
    Entry{{"fluorescence", linear}, "nflh flh"},
    Entry{{"chlorophyll", log_normal, 0}, "chl*"},
    Entry{{"a cyanobacteria index", log_normal, 0}, "cyano* cicyano phycocyanin"},
    Entry{{"attenuation", log_normal, 0}, "kd* attenuation"},
    Entry{{"suspended matter", log_normal, 0}, "suspended spm* tsm* tss*"},
    Entry{{"turbidity", log_normal, 0}, "turbidity"},
    Entry{{"particulate carbon", log_normal, 0}, "poc pic particulate+carbon"},
    Entry{{"dissolved organic matter", log_normal, 0}, "cdom"},
    Entry{{"oxygen", linear, 0, kUnbounded, true}, "do o2 oxygen doxy"},
    Entry{{kWaterTemperature, linear, -2, 45, false, true},
          "sst lswt wtmp thetao sea+surface+temp* water+temp* lake+surface+temp*"},
    Entry{{"temperature", linear, -kUnbounded, kUnbounded, false, true}, "temp temperature"},
    Entry{{kIceConcentration, linear, 0, 100, true}, "ice+fraction ice+conc* siconc aice"},
    Entry{{"precipitation", linear, 0, kUnbounded, true}, "precip* rain*"},
    Entry{{"a nutrient", unknown, 0, kUnbounded, true}, "nitrate nitrite phosphate silicate ammonium"},
    Entry{{"radiation", linear, 0, kUnbounded, true}, "par ipar photosynthetic*"},
    Entry{{"a speed", linear, 0}, "speed wspd"},
    Entry{{"wave height", linear, 0}, "wave+height swh wvht"},
    Entry{{"Secchi depth", unknown, 0}, "secchi zsd"},
    // Atmospheric correction leaves valid reflectances slightly negative.
    Entry{{"reflectance", linear}, "rrs reflectance rhow"},
};

/// The entries for a logarithm and a difference.
constexpr std::size_t kDerivedCount = 2;

bool matches(std::span<const std::string> words, std::string_view patterns) {
  const auto occurs = [&](std::string_view pattern) {
    return std::ranges::any_of(words, [&](const std::string& word) {
      return pattern.ends_with('*') ? word.starts_with(pattern.substr(0, pattern.size() - 1)) : word == pattern;
    });
  };
  return std::ranges::any_of(
      split(patterns, " "), [&](const std::string& phrase) { return std::ranges::all_of(split(phrase, "+"), occurs); });
}

/// Drops each negated word, as in "not log-transformed" or "bias-corrected".
std::vector<std::string> split_affirmed_words(std::string_view text) {
  std::vector<std::string> affirmed;
  bool negated = false;
  for (const std::string& word : split_words(text)) {
    if (word == "corrected" && !affirmed.empty() && affirmed.back() == "bias") affirmed.pop_back();
    if (!negated) affirmed.push_back(word);
    negated = word == "not" || word == "non" || word == "no";
  }
  return affirmed;
}

Quantity match_entry(std::string_view text, std::span<const Entry> entries = kQuantities) {
  const std::vector<std::string> words = split_affirmed_words(text);
  const auto entry = std::ranges::find_if(entries, [&](const Entry& row) { return matches(words, row.patterns); });
  return entry == entries.end() ? Quantity() : entry->quantity;
}

Quantity match_names(const QuantityNames& names) {
  // Producers keep the standard name of the original quantity on its logarithm or anomaly.
  const std::string identifiers = names.name + " " + names.standard_name + " " + names.units;
  const std::span<const Entry> entries = kQuantities;
  if (const Quantity derived = match_entry(identifiers, entries.first(kDerivedCount)); !derived.label.empty())
    return derived;
  // A long name may mention a logarithm or a difference only to say how the quantity was retrieved.
  if (matches(split_words(names.long_name), "anom* trend")) return match_entry("anomaly");
  for (const std::string& text : {names.standard_name, names.name}) {
    if (const Quantity quantity = match_entry(text); !quantity.label.empty()) return quantity;
  }
  for (const std::span<const Entry> part : {entries.subspan(kDerivedCount), entries.first(kDerivedCount)}) {
    if (const Quantity quantity = match_entry(names.long_name, part); !quantity.label.empty()) return quantity;
  }
  const std::vector<std::string> units = split_words(names.units);
  if (matches(units, "degc degree+c degrees+c deg+c celsius kelvin") || names.units == "K")
    return match_entry("temperature");
  if (matches(units, "psu")) return match_entry("salinity");
  if (matches(units, "sr")) return match_entry("reflectance");
  if (matches(units, "ntu fnu")) return match_entry("turbidity");
  const bool generic_name = matches(split_words(names.name), "band* data* layer* value* variable*");
  return generic_name ? match_entry(names.file_name) : Quantity();
}

}  // namespace

std::vector<std::string> split_words(std::string_view text) {
  std::string letters = lowercase(text);
  for (std::size_t i = 0; i < letters.size(); ++i) {
    const bool in_o2 = letters[i] == '2' && (" " + letters.substr(0, i)).ends_with(" o");
    if (std::isalpha(static_cast<unsigned char>(letters[i])) == 0 && !in_o2) letters[i] = ' ';
  }
  return split(letters, " ");
}

Quantity find_quantity(const QuantityNames& names) {
  Quantity quantity = match_names(names);
  const std::vector<std::string> units = split_words(names.units);
  if (quantity.label == kWaterTemperature && matches(units, "k kelvin* degk")) {
    quantity.minimum += 273.15;
    quantity.maximum += 273.15;
  } else if (quantity.label == kWaterTemperature && matches(units, "f fahrenheit degf")) {
    quantity.minimum = (1.8 * quantity.minimum) + 32;
    quantity.maximum = (1.8 * quantity.maximum) + 32;
  } else if (quantity.label == kIceConcentration && (names.units == "1" || matches(units, "fraction"))) {
    quantity.maximum = 1;
  }
  return quantity;
}

}  // namespace halocline
