#include "retrieve/matchup/product_source.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "core/error.h"
#include "core/text.h"
#include "io/fs/file_list.h"
#include "io/raster/raster_file.h"
#include "retrieve/features.h"

namespace halocline {
namespace {

using Names = std::vector<std::string>;

io::VariablePath first_file(const ProductSource& source) {
  return io::list_files(source.inputs, source.variable).front();
}

std::string without_groups(const std::string& variable) { return variable.substr(variable.rfind('/') + 1); }

Names make_offers(const ProductSource& source) {
  if (!source.variable.empty()) return {source.variable};
  const io::RasterFile file(first_file(source).file);
  Names names;
  for (const io::Variable& variable : file.variables().all()) {
    if (variable.dimensions.size() > 1) names.push_back(variable.path);
  }
  return names;
}

/// Empty if none fits.
std::string offer_for(const Names& offers, const std::string& requested, bool case_known) {
  const BandName band = BandName::parse(requested).value_or(BandName());
  const auto distance = [&](const std::string& offer) {
    const std::string name = without_groups(offer);
    const BandName other = BandName::parse(name).value_or(BandName{name, HUGE_VAL});
    if (case_known ? name == requested : lowercase(name) == lowercase(requested)) return 0.0;
    const bool same_kind = case_known ? other.kind == band.kind : lowercase(other.kind) == lowercase(band.kind);
    return same_kind ? std::abs(other.wavelength - band.wavelength) : HUGE_VAL;
  };
  Names near = offers;
  std::erase_if(near, [&](const std::string& offer) { return distance(offer) > 3; });
  std::ranges::stable_sort(near, {}, distance);
  // ACOLITE's Rrs is above the surface, and its rrs below.
  if (near.size() > 1 && distance(near[0]) == distance(near[1]))
    fail("both '{0}' and '{1}' could be the model's '{2}'; say which, as in {2}=FILES#{0}", near[0], near[1],
         requested);
  return near.empty() ? "" : near.front();
}

}  // namespace

std::vector<ProductSource> ProductSource::parse(std::span<const std::string> texts) {
  std::vector<ProductSource> sources;
  for (const std::string& text : texts) {
    const std::size_t sign = text.find_first_of("=/#*");
    std::error_code ignored;
    const bool named = sign != std::string::npos && text[sign] == '=' &&
                       !std::filesystem::exists(io::VariablePath::parse(text).file, ignored);
    const auto [files, list] = io::VariablePath::parse(text.substr(named ? sign + 1 : 0));
    const std::string name = named ? text.substr(0, sign) : "";
    const Names variables = split(list, ",");
    if (named && variables.size() > 1) fail("'{}' gives one name to several variables; name each by itself", text);
    for (const std::string& variable : variables.empty() ? Names{""} : variables) {
      const std::size_t at = std::min(variable.size(), variable.rfind('@'));
      const std::string level = lowercase(variable.substr(std::min(variable.size(), at + 1)));
      if (!parse_number(level) && !std::ranges::contains(Names{"", "surface", "bottom", "both"}, level))
        fail("in '{}', the level '{}' is not a depth, surface, bottom or both", text, level);
      sources.push_back({name, {files}, variable.substr(0, at), level == "surface" || level == "both" ? "" : level});
      if (level != "both") continue;
      sources.push_back({named ? name + std::string(kBottomEnding) : "", {files}, variable.substr(0, at), "bottom"});
    }
  }
  return sources;
}

io::CubeRequest ProductSource::request(io::CubeRequest reading, const Sampling& sampling) const {
  reading.inputs = inputs;
  reading.variable = variable;
  reading.with_estimates = true;
  reading.keep_passes = true;
  if (!level.empty()) reading.depth = {.level = parse_number(level), .bottom = level == "bottom"};
  if (!std::isnan(sampling.resolution)) reading.resolution = sampling.resolution;
  return reading;
}

std::vector<ProductSource> named_products(std::vector<ProductSource> sources) {
  std::vector<ProductSource> products;
  for (ProductSource& source : sources) {
    if (source.name.empty()) {
      const std::string variable = source.variable.empty()
                                       ? io::RasterFile(first_file(source).file).data("", {}, false)->header().name
                                       : without_groups(source.variable);
      source.name = source.level.empty() ? variable : variable + "_" + source.level;
    }
    const auto same = std::ranges::find(products, source.name, &ProductSource::name);
    if (same == products.end()) {
      products.push_back(std::move(source));
    } else if (same->variable == source.variable && same->level == source.level) {
      same->inputs.push_back(source.inputs.front());
    } else {
      fail("two products are named '{}'; name them apart, as in NAME=FILES#VAR", source.name);
    }
  }
  return products;
}

SourceSearch::SourceSearch(std::vector<ProductSource> sources) : sources_(std::move(sources)) {
  for (const ProductSource& source : sources_) offers_.push_back(source.name.empty() ? make_offers(source) : Names());
}

ProductSource SourceSearch::find(const Sampling& sampling) const {
  ProductSource found{.name = sampling.product, .level = sampling.level};
  const auto take = [&](const ProductSource& source, const std::string& variable) {
    if (!found.inputs.empty() && variable != found.variable) {
      fail("both {}#{} and {}#{} could be the model's '{}'; say which, as in {}=FILES#VAR", found.inputs.front(),
           found.variable, source.inputs.front(), variable, found.name, found.name);
    }
    if (!std::ranges::contains(found.inputs, source.inputs.front())) found.inputs.push_back(source.inputs.front());
    found.variable = variable;
  };
  for (const ProductSource& source : sources_) {
    if (lowercase(source.name) != lowercase(sampling.product)) continue;
    take(source, source.variable);
    if (!source.level.empty()) found.level = source.level;
  }
  const auto search = [&](const std::string& requested, bool case_known) {
    if (!found.inputs.empty() || requested.empty()) return;
    for (std::size_t at = 0; at < sources_.size(); ++at) {
      const std::string variable = offer_for(offers_[at], requested, case_known);
      if (!variable.empty()) take(sources_[at], variable);
    }
  };
  search(without_groups(sampling.variable), true);
  search(sampling.product, false);
  if (found.inputs.empty() && sampling.product.ends_with(kBottomEnding)) {
    search(sampling.product.substr(0, sampling.product.size() - kBottomEnding.size()), false);
    found.level = "bottom";
  }
  return found;
}

Index SourceSearch::get_place(const ProductSource& product) const {
  const auto first_input = [](const ProductSource& source) { return source.inputs.front(); };
  return std::ranges::find(sources_, product.inputs.front(), first_input) - sources_.begin();
}

}  // namespace halocline
