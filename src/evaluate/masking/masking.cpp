#include "evaluate/masking/masking.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <optional>
#include <set>
#include <variant>
#include <vector>

#include "core/noise.h"
#include "core/parallel.h"
#include "decomposition/grid/slabs.h"
#include "evaluate/masking/donors.h"

namespace halocline {
namespace {

struct EmptyMask {};
struct FullMask {};
struct TransplantedCloudMask {
  const Regions* regions;
  /// A date for each of their slots.
  std::vector<Index> donors;
};
struct GeneratedCloudMask {
  Noise noise;
  float threshold;
};
/// A straight band across the image.
struct Band {
  double share = 1;
  double per_row = 0;
  double per_column = 0;
  double offset = 0;

  static Band drawn(const Box& grid, double share, Random random) {
    const double slant = 2 * std::numbers::pi * random.uniform(0);
    return {share, std::sin(slant) / static_cast<double>(grid.height()),
            std::cos(slant) / static_cast<double>(grid.width()), random.uniform(1)};
  }
  [[nodiscard]] bool contains(Index y, Index x) const {
    const double position = offset + (per_row * static_cast<double>(y)) + (per_column * static_cast<double>(x));
    return position - std::floor(position) < share;
  }
};

struct DateMask {
  std::variant<EmptyMask, FullMask, TransplantedCloudMask, GeneratedCloudMask> clouds;
  Band band;
  bool spares_sensors = false;
};

/// Tells, for pixels in ascending order, whether they are hidden. Empty if none is.
using Cover = std::function<bool(Index pixel)>;

GeneratedCloudMask generate_clouds(const Domain& domain, Random random) {
  const double extent = std::sqrt(static_cast<double>(domain.water_pixels));
  const double length = std::clamp(extent * std::exp2(-3 * random.uniform(0)), 2.0, 256.0);
  const int octaves = std::clamp(std::ilogb(length), 1, 6);
  return {{.random = random.branch(1), .length = length, .octaves = octaves},
          static_cast<float>((0.8 * random.uniform(2)) - 0.5)};
}

std::vector<DateMask> plan_date_masks(const Observations& observations, const RegionalDonors& regional,
                                      const MaskingOptions& masking, Random random) {
  std::vector<Index> counts(observations.dates());
  for (Index date = 0; date < observations.dates(); ++date) counts[date] = observations.count(date);
  const Donors donors(counts, observations.domain().water_pixels);
  std::vector<Index> order = dates_in({0, observations.dates()});
  std::ranges::sort(order, {}, [&](Index date) { return random.bits(-1 - date); });
  std::vector<DateMask> date_masks(order.size());
  for (const Range& blackout : masking.blackouts)
    std::fill_n(date_masks.begin() + blackout.first, blackout.size(), DateMask{.clouds = FullMask{}});
  double left_to_hide = masking.share * static_cast<double>(observations.count());
  for (const Index date : order) {
    DateMask& date_mask = date_masks[date];

    if (!std::holds_alternative<EmptyMask>(date_mask.clouds) || left_to_hide <= 0) continue;
    const Random draws = random.branch(date);
    const std::optional<Index> donor = donors.draw(date, draws.branch(0));
    date_mask.spares_sensors = draws.uniform(4) < masking.spared_sensors;
    double hidden_share = 0.5;
    // Hiding a date that holds most of the record would leave too little to go by.
    const bool spared =
        3 * static_cast<double>(observations.count(date)) >= masking.band * static_cast<double>(observations.count());
    if (draws.uniform(1) < masking.whole_dates && !spared) {
      date_mask.clouds = FullMask{};
      left_to_hide -= masking.band * static_cast<double>(observations.count(date));
      continue;
    }
    if (donor && draws.uniform(2) >= masking.generated) {
      date_mask.clouds = TransplantedCloudMask{&regional.regions, regional.draw(date, *donor, draws.branch(-1))};
      hidden_share = 1 - donors.cover(*donor);
    } else {
      date_mask.clouds = generate_clouds(observations.domain(), draws.branch(3));
    }
    date_mask.band = Band::drawn(observations.domain().tiling.grid, masking.band, draws.branch(5));
    for (Index last = date;; date_masks[++last] = date_mask) {
      left_to_hide -= masking.band * hidden_share * static_cast<double>(observations.count(last));
      const bool free =
          last + 1 < observations.dates() && std::holds_alternative<EmptyMask>(date_masks[last + 1].clouds);
      if (!free || left_to_hide <= 0 || draws.uniform(6 + last - date) >= masking.persistence) break;
    }
  }
  return date_masks;
}

/// Each source borrows its own gaps of the donor date.
Cover cloud_cover(const DateMask& date_mask, const Observations& source) {
  if (const auto* borrowed = std::get_if<TransplantedCloudMask>(&date_mask.clouds)) {
    // Where each donor is clear, within its own region.
    std::vector<bool> clear(source.domain().tile.area());
    for (const Index donor : std::set(borrowed->donors.begin(), borrowed->donors.end())) {
      for (const Observation& observation : source.scene(donor)) {
        if (borrowed->donors.size() == 1 || borrowed->donors[borrowed->regions->get_slot(observation.pixel)] == donor)
          clear[observation.pixel] = true;
      }
    }
    return [clear = std::move(clear)](Index pixel) { return !clear[pixel]; };
  }
  if (const auto* clouds = std::get_if<GeneratedCloudMask>(&date_mask.clouds)) {
    const Box tile = source.domain().tile;
    return [clouds, tile, row = std::vector<float>(), row_end = Index{0}](Index pixel) mutable {
      if (pixel >= row_end) {
        row.assign(tile.width(), 0);
        clouds->noise.add_to(row, 0, tile.get_y(pixel), tile.x0);
        row_end = tile.pixel_at(tile.get_y(pixel), tile.x1);
      }
      return row[pixel - row_end + tile.width()] > clouds->threshold;
    };
  }
  return std::holds_alternative<FullMask>(date_mask.clouds) ? [](Index) { return true; } : Cover();
}

Cover get_cover(const DateMask& date_mask, const Observations& source) {
  Cover clouds = cloud_cover(date_mask, source);
  if (date_mask.band.share >= 1 || !clouds) return clouds;
  return [clouds, band = date_mask.band, tile = source.domain().tile](Index pixel) {
    return clouds(pixel) && band.contains(tile.get_y(pixel), tile.get_x(pixel));
  };
}

Split part(const Observations& source, const std::function<Cover(Index date)>& cover_on) {
  const auto& storage = source.domain().resources.storage();
  std::vector<SpillableArray<Observation>> visible = source.scenes();
  std::vector<SpillableArray<Observation>> hidden(visible.size());
  parallel_for(source.dates(), [&](Index date) {
    const Cover covered = cover_on(date);
    if (!covered) return;
    Scene seen;
    Scene unseen;
    for (const Observation& observation : source.scene(date))
      (covered(observation.pixel) ? unseen : seen).push_back(observation);
    visible[date] = {storage, std::move(seen)};
    hidden[date] = {storage, std::move(unseen)};
  });
  return {source.with_scenes(std::move(visible)), {source.shared_domain(), std::move(hidden)}};
}

Split part_all(const Observations& observations,
               const std::function<Cover(const Observations& source, Index date)>& cover_on) {
  const auto parted = [&](const Observations& source) {
    return part(source, [&](Index date) { return cover_on(source, date); });
  };
  std::vector<Observations> sensors;
  for (const Observations& sensor : observations.sensors()) sensors.push_back(parted(sensor).visible);
  std::vector<Observations> covariates;
  for (const Observations& covariate : observations.covariates()) {
    // Depth, or a model's field, is known under any cloud.
    const bool gapless = 10 * covariate.count() >= 9 * covariate.dates() * covariate.domain().water_pixels;
    covariates.push_back(gapless ? covariate : parted(covariate).visible);
  }
  Split split = parted(observations);
  split.visible = split.visible.with(std::move(sensors), std::move(covariates));
  return split;
}

Split hide(const Observations& observations, const std::vector<DateMask>& date_masks) {
  return part_all(observations, [&](const Observations& source, Index date) {
    return date_masks[date].spares_sensors && &source != &observations ? Cover() : get_cover(date_masks[date], source);
  });
}

}  // namespace

Split hide_where(const Observations& observations, const std::function<bool(Index, Index)>& covered) {
  return part_all(observations, [&](const Observations& /*source*/, Index date) -> Cover {
    return [&covered, date](Index pixel) { return covered(date, pixel); };
  });
}

Split hide_under_clouds(const Observations& observations, const MaskingOptions& masking, Random random) {
  const RegionalDonors donors(observations);
  Split split = hide(observations, plan_date_masks(observations, donors, masking, random));
  const double requested = masking.share * static_cast<double>(observations.count());
  if (static_cast<double>(split.hidden.count()) >= requested / 10 && split.visible.count() > 0) return split;
  MaskingOptions all_generated = masking;
  all_generated.generated = 1;
  return hide(observations, plan_date_masks(observations, donors, all_generated, random.branch(-1)));
}

Observations draw_sample(const Observations& observations, Index count, Random random) {
  if (observations.count() <= count) return observations;
  const Domain& domain = observations.domain();
  const double share = static_cast<double>(count) / static_cast<double>(observations.count());
  std::vector<SpillableArray<Observation>> scenes(observations.dates());
  parallel_for(observations.dates(), [&](Index date) {
    Scene kept;
    for (const Observation& observation : observations.scene(date)) {
      if (random.uniform(domain.cell_key(date, observation.pixel)) < share) kept.push_back(observation);
    }
    scenes[date] = {domain.resources.storage(), std::move(kept)};
  });
  return {observations.shared_domain(), std::move(scenes)};
}

}  // namespace halocline
