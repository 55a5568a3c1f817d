#include "io/quality/screening.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <utility>

#include "io/ingest/flag.h"

namespace halocline::io {
namespace {

/// One row of an ancillary variable, as values and as bits.
class AncillaryRow {
 public:
  AncillaryRow(const Raster& raster, const RawBlock& raw, Index record, Index y)
      : values_(raw.block.box.width()), bits_(values_.size()) {
    record = std::min(record, raster.header().records() - 1);
    Packing packing = raster.header().packing;
    raw.row(record, y, std::span(values_));
    // The valid ranges of flags are often wrong.
    if (raster.header().attributes.has("flag_masks")) packing.stored_range = {};
    packing.decode(values_);
    if (is_floating(raw.type)) {
      std::ranges::transform(values_, bits_.begin(),
                             [](double value) { return static_cast<std::uint64_t>(std::llround(value)); });
    } else {
      raw.row(record, y, std::span(bits_));
    }
  }

  [[nodiscard]] bool meets(const Rule& rule, Index i) const {
    if (std::isnan(values_[i])) return rule.where_missing;
    if (rule.values) return values_[i] >= rule.values->lowest && values_[i] <= rule.values->highest;
    return rule.bits ? (bits_[i] & rule.mask) == *rule.bits : (bits_[i] & rule.mask) != 0;
  }

 private:
  std::vector<double> values_;
  std::vector<std::uint64_t> bits_;
};

}  // namespace

Screening::Screening(std::span<const Screen> screens, const Raster* origins, bool with_estimates, const Block& block)
    : screens_(screens), with_estimates_(with_estimates) {
  for (const Screen& screen : screens) {
    const bool constant = screen.raster->header().records() == 1;
    blocks_.push_back(screen.raster->read({constant ? Range{0, 1} : block.records, block.box}));
  }
  if (origins != nullptr) origins_ = origins->read(block);
}

void Screening::apply(Index record, Index y, Index first_pixel, std::span<double> values, std::vector<Sample>& flags,
                      Removals& removals) const {
  if (screens_.empty() && !origins_) return;
  const Index width = std::ssize(values);
  std::vector<Flag> origin(width, Flag::observed);
  if (origins_) origins_->row(record, y, std::span(origin));
  std::vector<std::uint8_t> rejected(width);
  std::vector<std::uint8_t> icy(width);
  for (std::size_t screen = 0; screen < screens_.size(); ++screen) {
    const AncillaryRow row(*screens_[screen].raster, blocks_[screen], record, y);
    for (const Rule& rule : screens_[screen].rules) {
      Index removed = 0;
      for (Index i = 0; i < width; ++i) {
        if (!row.meets(rule, i)) continue;
        if (rule.effect != Rule::Effect::reject) icy[i] = 1;
        if (rule.effect == Rule::Effect::ice_where_empty || std::isnan(values[i])) continue;
        rejected[i] = 1;
        ++removed;
      }
      if (removed > 0) removals[rule.name] += removed;
    }
  }
  for (Index i = 0; i < width; ++i) {
    const bool estimate = origin[i] != Flag::observed;
    if (rejected[i] != 0 || (estimate && !with_estimates_)) values[i] = NAN;
    const bool empty = std::isnan(values[i]);
    const Flag flag = empty && icy[i] != 0 ? Flag::ice : origin[i];
    if (empty ? flag == Flag::ice || flag == Flag::unfilled : estimate)
      flags.push_back({first_pixel + i, static_cast<double>(std::to_underlying(flag))});
  }
}

}  // namespace halocline::io
