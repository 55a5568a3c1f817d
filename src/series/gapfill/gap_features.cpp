#include "series/gapfill/gap_features.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

namespace halocline::series {
namespace {

constexpr Index kMaxMembers = kMaxLinks + Relations::kFixedMembers;
using Numbers = std::array<float, kMaxMembers>;

/// A step's place in its gap, at which any series can be read.
struct Place {
  Place(Gap gap, Index at, float reach)
      : step(at),
        before(gap.before == Gap::kOpen ? gap.after : gap.before),
        after(gap.after == Gap::kOpen ? gap.before : gap.after),
        early(gap.weight_before(at)),
        late(1 - early),
        sides(gap.sides()),
        widths{1, 2 + static_cast<Index>(reach), 10 + static_cast<Index>(4 * reach)} {}

  [[nodiscard]] float interpolated(const Track& track, Index lag, float mean) const {
    if (sides == 0) return mean;
    return track.value(after + lag) + (early * (track.value(before + lag) - track.value(after + lag)));
  }
  [[nodiscard]] float interpolation_uncertainty(const Track& track, Index lag) const {
    if (sides == 0) return track.interpolation_uncertainty(step + lag);
    return track.interpolation_uncertainty(step + lag) +
           (early * early * track.interpolation_uncertainty(before + lag)) +
           (late * late * track.interpolation_uncertainty(after + lag));
  }
  /// Adds the means outside the gap, and that of its sides, less the interpolation.
  void add_means(const Track& track, Index lag, float mean, float weight, float* means, float& middle) const {
    if (sides == 0) return;
    const float base = interpolated(track, lag, mean);
    for (const Index width : widths) {
      const float left = early > 0 ? track.mean(before + lag - width, before + lag - 1) - base : 0;
      const float right = late > 0 ? track.mean(after + lag + 1, after + lag + width) - base : 0;
      *means++ += weight * ((early * left) + (late * right));
    }
    *means += weight * (mean - base);
    middle += weight * (std::midpoint(track.value(before + lag), track.value(after + lag)) - base);
  }

  Index step;
  Index before;
  Index after;
  float early;
  float late;
  Index sides;
  std::array<Index, 3> widths;
};

/// The relations at one reach, between two of their levels.
class Level {
 public:
  Level(const Relations& relations, float reach) : relations_(&relations), members_(relations.members()) {
    const float level = std::clamp(std::log(reach) / std::log(3.0F), 0.0F, static_cast<float>(relations.levels() - 1));
    lower_ = static_cast<Index>(level);
    upper_ = std::min(lower_ + 1, relations.levels() - 1);
    share_ = level - static_cast<float>(lower_);
  }

  [[nodiscard]] float deviation(Index member) const { return between(relations_->deviations, members_, member); }
  [[nodiscard]] float correlation(Index one, Index other) const {
    return between(relations_->correlations, members_ * members_, (one * members_) + other);
  }

 private:
  [[nodiscard]] float between(const std::vector<float>& values, Index size, Index at) const {
    const float low = values[(lower_ * size) + at];
    return low + (share_ * (values[(upper_ * size) + at] - low));
  }

  const Relations* relations_;
  Index members_;
  Index lower_;
  Index upper_;
  float share_;
};

/// Solves for the weights of the members that are offered, by a Cholesky factor that grows with each.
class Kriging {
 public:
  explicit Kriging(const Level& level) : level_(&level) {}

  /// Correlations from different periods may contradict each other. A member that would bring that about is left out.
  void offer(Index member, float noise) {
    Numbers& row = factor_[count_];
    float pivot = level_->correlation(member, member) + noise;
    float toward = level_->correlation(member, 0);
    for (Index other = 0; other < count_; ++other) {
      float sum = level_->correlation(member, members_[other]);
      for (Index inner = 0; inner < other; ++inner) sum -= row[inner] * factor_[other][inner];
      row[other] = sum * factor_[other][other];
      pivot -= row[other] * row[other];
      toward -= row[other] * solved_[other];
    }
    if (pivot < 0.02F || explained_ + (toward * toward / pivot) > 1) return;
    // The diagonal holds its inverse.
    row[count_] = 1 / std::sqrt(pivot);
    solved_[count_] = toward * row[count_];
    explained_ += solved_[count_] * solved_[count_];
    members_[count_++] = member;
  }

  [[nodiscard]] float explained() const { return explained_; }

  /// By member, in standard units.
  [[nodiscard]] Numbers weights() {
    Numbers by_member{};
    for (Index at = count_ - 1; at >= 0; --at) {
      const float weight = solved_[at] * factor_[at][at];
      for (Index inner = 0; inner < at; ++inner) solved_[inner] -= weight * factor_[at][inner];
      by_member[members_[at]] = weight;
    }
    return by_member;
  }

 private:
  const Level* level_;
  Index count_ = 0;
  float explained_ = 0;
  std::array<Index, kMaxMembers> members_;
  Numbers solved_;
  std::array<Numbers, kMaxMembers> factor_;
};

}  // namespace

GapDescriber::GapDescriber(std::span<const Track> tracks, const Cycles& cycles, Index station,
                           const Relations& relations)
    : tracks_(tracks),
      cycles_(&cycles),
      station_(station),
      relations_(&relations),
      cycle_(cycles.make_track(relations.cycle_weights)) {}

float GapDescriber::roughness_beside(Gap gap) const {
  constexpr Index kChanges = 10;
  const Track& track = tracks_[station_];
  const std::vector<Index>& observed = track.observed();
  float sum = relations_->roughness;
  float count = 1;
  for (const auto& [side, direction] : {std::pair<Index, Index>{gap.before, -1}, {gap.after, 1}}) {
    if (side == Gap::kOpen) continue;
    Index at = std::ranges::lower_bound(observed, side) - observed.begin();
    for (Index taken = 0; taken < kChanges && at + direction >= 0 && at + direction < std::ssize(observed);
         ++taken, at += direction) {
      const float weight = 1 - (static_cast<float>(taken) / static_cast<float>(kChanges));
      sum += weight * std::abs(track.value(observed[at + direction]) - track.value(observed[at]));
      count += weight;
    }
  }
  return sum / count / relations_->roughness;
}

GapRow GapDescriber::describe(Gap gap, Index step, std::uint32_t hidden) const {
  const Relations& relations = *relations_;
  const Track& own = tracks_[station_];
  const float reach = std::clamp(gap.reach(step), 1.0F, 1e6F);
  const Place place(gap, step, reach);
  GapRow row{.interpolated = place.interpolated(own, 0, relations.means.front())};
  if (relations.levels() == 0 || relations.deviation == 0) return row;

  const auto get_member = [&](Index member) {
    if (member < Relations::kFixedMembers) return std::pair<const Track*, Index>{&cycle_, 0};
    const Link link = relations.links[member - Relations::kFixedMembers];
    return std::pair{&tracks_[link.channel], link.lag};
  };
  const Level level(relations, reach);
  Kriging kriging(level);
  Numbers shrinkage{};
  for (Index member = 1; member < relations.members(); ++member) {
    const auto [track, lag] = get_member(member);
    if (member >= Relations::kFixedMembers && ((hidden >> (member - Relations::kFixedMembers)) & 1U) != 0) continue;
    const bool in_gap = gap.sides() == 2
                            ? std::abs(lag) < gap.after - gap.before
                            : (lag > 0) == (gap.after == Gap::kOpen) || std::abs(lag) < std::abs(step - place.before);
    if ((track == &own && in_gap) || level.deviation(member) <= 1e-6F * std::abs(relations.means[member])) continue;
    // Where a link is itself interpolated, its departure is known only in part.
    shrinkage[member] = 1 - (place.interpolation_uncertainty(*track, lag) / Track::interpolation_uncertainty_at(reach));
    if (shrinkage[member] > 0.25F) kriging.offer(member, (1 / shrinkage[member]) - 1);
  }

  const float roughness = roughness_beside(gap);
  const float deviation = std::max(level.deviation(0), 0.01F * relations.deviation);
  row.unit = deviation * (0.6F + (0.4F * roughness));
  auto& columns = row.columns;
  place.add_means(own, 0, relations.means.front(), 1 / row.unit, &columns[GapRow::own_means],
                  columns[GapRow::own_middle]);
  const Numbers weights = kriging.weights();
  float best = 0;
  for (Index member = 1; member < relations.members(); ++member) {
    if (weights[member] == 0) continue;
    const auto [track, lag] = get_member(member);
    const float scale = deviation / (level.deviation(member) * row.unit);
    const float departure = scale *
                            (track->value(step + lag) - place.interpolated(*track, lag, relations.means[member])) /
                            shrinkage[member];
    columns[GapRow::kriged] += weights[member] * departure;
    if (std::abs(weights[member]) > best) columns[GapRow::best_link] = departure * level.correlation(member, 0);
    best = std::max(best, std::abs(weights[member]));
    if (track == &own) continue;
    const float weight = weights[member] * scale;
    place.add_means(*track, lag, relations.means[member], weight, &columns[GapRow::linked_means],
                    columns[GapRow::linked_middle]);
    const Index half = 1 + static_cast<Index>(reach / 4);
    columns[GapRow::linked_smoothing] +=
        weight * (track->mean(step + lag - half, step + lag + half) - track->value(step + lag));
  }
  columns[GapRow::log_reach] = std::log(reach);
  columns[GapRow::sides] = static_cast<float>(gap.sides());
  columns[GapRow::weight_before] = place.early;
  columns[GapRow::explained] = kriging.explained();
  columns[GapRow::rise] = (own.value(place.after) - own.value(place.before)) / row.unit;
  columns[GapRow::level] = (row.interpolated - relations.means.front()) / relations.deviation;
  columns[GapRow::log_roughness] = std::log(roughness);
  columns[GapRow::year_sine] = cycles_->phases(step)[0];
  columns[GapRow::year_cosine] = cycles_->phases(step)[1];
  columns[GapRow::station] = static_cast<float>(station_);
  return row;
}

}  // namespace halocline::series
