#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/raster/raster_file.h"

namespace halocline::io {

/// A test on one ancillary variable, and what becomes of the cells that meet it.
struct Rule {
  enum class Effect : std::uint8_t { reject, ice, ice_where_empty };

  std::string name;
  Effect effect = Effect::reject;
  /// On the stored bits: those of `mask` equal `bits` or, without `bits`, any of them is set.
  std::uint64_t mask = 0;
  std::optional<std::uint64_t> bits;
  /// Or else on the decoded value.
  std::optional<ValidRange> values;
  bool where_missing = false;
};

struct Screen {
  std::unique_ptr<Raster> raster;
  std::vector<Rule> rules;
};

/// The rules that the product advises for a variable, with the user's changes. `files` are the variable's own and
/// those that belong with it.
std::vector<Screen> screens_for(const RasterHeader& data, std::span<const RasterFile* const> files,
                                const QualityRequest& request, bool swath);

bool names_ice(const std::string& meaning);

/// The values of an ice concentration that count as covered: 15% or more.
ValidRange ice_cover(const RasterHeader& concentration, bool exceeds_one = false);

}  // namespace halocline::io
