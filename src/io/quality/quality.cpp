#include "io/quality/quality.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <format>
#include <limits>
#include <span>

#include "core/error.h"
#include "core/text.h"
#include "io/ingest/flag.h"

namespace halocline::io {
namespace {

using Names = std::vector<std::string>;
constexpr double kAny = std::numeric_limits<double>::max();

bool same_name(const std::string& a, const std::string& b) { return lowercase(a) == lowercase(b); }

/// What NASA keeps out of Level 3, and the like for OLCI and GOCI-II.
Names advised_flags(const std::string& flags, const std::string& data) {
  if (flags == "l2_flags" && data.starts_with("sst")) return {"LAND"};
  if (flags == "l2_flags") {
    return split(
        "ATMFAIL LAND HIGLINT HILT HISATZEN STRAYLIGHT CLDICE CLOUD COCCOLITH HISOLZEN LOWLW CHLFAIL NAVWARN "
        "MAXAERITER CHLWARN ATMWARN NAVFAIL",
        " ");
  }
  if (flags == "WQSF") {
    return split(
        "INVALID LAND CLOUD CLOUD_AMBIGUOUS CLOUD_MARGIN SNOW_ICE SUSPECT HISOLZEN AC_FAIL OCNN_FAIL LOWRW "
        "INLAND_WATER" +
            std::string(data == "CHL_OC4ME" ? " OC4ME_FAIL" : ""),
        " ");
  }
  if (flags == "flag") return {"LAND", "CLOUD", "CLOUD_SHADOW", "HIGH_GLINT", "AC_FAIL"};
  return {};
}

bool has_plain_names(const Names& edits) {
  return std::ranges::any_of(edits, [](const std::string& edit) { return edit[0] != '+' && edit[0] != '-'; });
}

bool is_rejected(const std::string& name, bool advised, const Names& edits) {
  bool rejected = advised && !has_plain_names(edits);
  for (const std::string& edit : edits) {
    if (same_name(edit, name) || same_name(edit, "+" + name)) rejected = true;
    if (same_name(edit, "-" + name)) rejected = false;
  }
  return rejected;
}

/// GHRSST's levels rise to 5, the best. NASA's fall to 0, and map to them as 5 less the level.
std::optional<Rule> quality_rule(const Variable& variable, const std::string& data, const QualityRequest& request) {
  const bool rising = variable.name() == "quality_level";
  if (!rising && variable.name() != "qual_" + data) return std::nullopt;
  int least = rising ? 2 : 3;
  // Some producers call more levels bad than the specification does.
  const Names meanings = split(lowercase(variable.attributes.text("flag_meanings")), " ");
  while (rising && meanings.size() == 6 && least < 5 && std::ranges::contains(split(meanings[least], "_"), "bad"))
    ++least;
  const bool advised = request.advised && !std::ranges::contains(request.flags, "none");
  least = request.min_quality.value_or(advised ? least : 0);
  return Rule{.name = rising ? std::format("quality_level below {}", least)
                             : std::format("{} above {}", variable.name(), 5 - least),
              .values = rising ? ValidRange{-kAny, least - 0.5} : ValidRange{5.5 - least, kAny},
              .where_missing = least > 0};
}

void require_known(const QualityRequest& request, const Names& known, bool graded, const std::string& file) {
  if (request.min_quality && !graded)
    fail("{} has no quality_level or qual_ variable, so --min-quality has nothing to go by", file);
  for (const std::string& edit : request.flags) {
    const std::string name = edit.substr(edit[0] == '+' || edit[0] == '-' ? 1 : 0);
    if (edit != "none" && std::ranges::none_of(known, [&](const std::string& flag) { return same_name(flag, name); }))
      fail("{} has no flag '{}'; {}", file, name, suggestion(name, known));
  }
}

/// A rule for each of a variable's `flag_meanings`.
std::vector<Rule> flag_rules(const RasterFile& file, const Variable& variable) {
  Names meanings = split(variable.attributes.text("flag_meanings"), " ,\n\t");
  std::vector<std::uint64_t> masks = file.netcdf().attribute_bits(variable, "flag_masks");
  const std::vector<std::uint64_t> values = file.netcdf().attribute_bits(variable, "flag_values");
  // ACOLITE does not name its bits.
  if (meanings.empty() && variable.name() == "l2_flags" && file.globals().has("isodate")) {
    meanings = {"SWIR", "CIRRUS", "HIGH_TOA", "NEGATIVE", "OUT_OF_SCENE", "MIXED", "TERRAIN_SHADOW"};
    masks = {1, 2, 4, 8, 16, 32, 64};
  }
  const NumberType type = variable.type.value_or(NumberType::int64);
  const std::uint64_t all = ~std::uint64_t{0} >> (is_floating(type) ? 0 : 64 - (8 * get_size(type)));
  std::vector<Rule> rules;
  for (std::size_t i = 0; i < std::min(meanings.size(), std::max(masks.size(), values.size())); ++i) {
    rules.push_back({.name = meanings[i],
                     .mask = i < masks.size() ? masks[i] & all : all,
                     .bits = i < values.size() ? std::optional(values[i] & all) : std::nullopt});
  }
  return rules;
}

}  // namespace

bool names_ice(const std::string& meaning) {
  const std::string name = lowercase(meaning);
  return std::ranges::contains(Names{"ice", "seaice", "sea_ice", "snow_ice"}, name) || name.ends_with("over_ice") ||
         name.ends_with("with_ice_in_the_grid");
}

ValidRange ice_cover(const RasterHeader& concentration, bool exceeds_one) {
  const std::string units = lowercase(concentration.attributes.text("units"));
  // OISST says percent and means a fraction.
  const bool oisst = concentration.name == "ice" && std::abs(concentration.packing.scale - 0.01) < 1e-6;
  const bool percent =
      (units == "%" || units.starts_with("percent")) && !oisst && concentration.packing.range.highest > 1.5;
  const double full = percent || exceeds_one ? 100 : 1;
  // Larger values are codes for land and coast.
  return {0.1499 * full, 1.001 * full};
}

std::vector<Screen> screens_for(const RasterHeader& data, std::span<const RasterFile* const> files,
                                const QualityRequest& request, bool swath) {
  std::vector<Screen> screens;
  Names known;
  bool graded = false;
  const bool own_ice = request.advised && request.ice.empty();
  for (const RasterFile* file : files) {
    const std::vector<Variable>& variables = file->variables().all();
    const bool has_concentration = std::ranges::any_of(variables, is_ice_concentration);
    for (const Variable& variable : variables) {
      if (variable.path == data.path || variable.attributes.text("flag_meanings") == kFlagMeanings ||
          !file->variables().lies_on(variable, data.box())) {
        continue;
      }
      Screen screen;
      const Names advised = request.advised ? advised_flags(variable.name(), data.name) : Names();
      for (Rule& rule : flag_rules(*file, variable)) {
        known.push_back(rule.name);
        if (is_rejected(rule.name, std::ranges::contains(advised, rule.name), request.flags))
          screen.rules.push_back(rule);
        // A swath's ice flag is often a coarse guess, which a valid retrieval overrules.
        rule.effect = swath ? Rule::Effect::ice_where_empty : Rule::Effect::ice;
        if (own_ice && !has_concentration && names_ice(rule.name)) screen.rules.push_back(rule);
      }
      if (const std::optional<Rule> rule = quality_rule(variable, data.name, request)) {
        graded = true;
        if (rule->where_missing) screen.rules.push_back(*rule);
      }
      const bool concentration = own_ice && is_ice_concentration(variable);
      if (screen.rules.empty() && !concentration) continue;
      screen.raster = file->data(variable.path, {}, false);
      if (concentration) {
        screen.rules.push_back(
            {.name = "sea ice", .effect = Rule::Effect::ice, .values = ice_cover(screen.raster->header())});
      }
      const RasterHeader& header = screen.raster->header();
      if (header.records() == 1 || header.records() == data.records()) screens.push_back(std::move(screen));
    }
  }
  require_known(request, known, graded, data.file);
  return screens;
}

}  // namespace halocline::io
