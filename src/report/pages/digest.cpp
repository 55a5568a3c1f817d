#include "report/pages/digest.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <ranges>

namespace halocline::report {

Digest::Digest(const MapGrid& map, Index dates, std::span<const Index> frame_dates)
    : map_(&map),
      frame_of_date_(dates, -1),
      frames_(map.blocks(), std::ssize(frame_dates)),
      frame_counts_(frames_),
      block_sums_(map.blocks().area()),
      block_counts_(map.blocks().area()),
      date_sums_(dates),
      date_areas_(dates),
      date_counts_(dates) {
  for (const auto& [frame, date] : std::views::enumerate(frame_dates)) frame_of_date_[date] = frame;
}

void Digest::add(Index date, const Box& tile, std::span<const io::Sample> samples) {
  const Index frame = frame_of_date_[date];
  Range row;
  Index first_block = 0;
  double area = 1;
  for (const auto [pixel, value] : samples) {
    if (!row.contains(pixel)) {
      const Index y = tile.get_y(pixel);
      row = {tile.pixel_at(y, tile.x0), tile.pixel_at(y, tile.x1)};
      first_block = map_->get_block(y, 0);
      if (map_->grid.geographic) area = std::cos(map_->grid.y[y] * std::numbers::pi / 180);
    }
    const Index block = first_block + ((tile.x0 + pixel - row.first) / map_->step);
    block_sums_[block] += value;
    ++block_counts_[block];
    date_sums_[date] += area * value;
    date_areas_[date] += area;
    if (frame < 0) continue;
    frames_.layer(frame)[block] += static_cast<float>(value);
    ++frame_counts_.layer(frame)[block];
  }
  date_counts_[date] += std::ssize(samples);
}

void Digest::finish(const mpi::Communicator& world) {
  for (auto* sums : {&block_sums_, &date_sums_, &date_areas_}) world.reduce(*sums, mpi::Reduction::sum);
  for (auto* counts : {&block_counts_, &date_counts_}) world.reduce(*counts, mpi::Reduction::sum);
  const auto compute_total = [&](std::span<const float> mine) {
    std::vector<double> total(mine.begin(), mine.end());
    world.reduce(total, mpi::Reduction::sum);
    return total;
  };
  for (Index frame = 0; frame < frames_.layers(); ++frame) {
    const std::vector<double> sums = compute_total(frames_.layer(frame));
    std::ranges::transform(sums, compute_total(frame_counts_.layer(frame)), frames_.layer(frame).begin(),
                           [](double sum, double count) { return static_cast<float>(sum / count); });
  }
  frame_counts_ = {};
}

Field<float> Digest::mean_map() const {
  Field<float> means(map_->blocks());
  std::ranges::transform(block_sums_, block_counts_, means.values().begin(),
                         [](double sum, Index count) { return static_cast<float>(sum / static_cast<double>(count)); });
  return means;
}

Index Digest::count() const { return std::reduce(date_counts_.begin(), date_counts_.end()); }

double Digest::mean(Range dates) const {
  return std::reduce(date_sums_.begin() + dates.first, date_sums_.begin() + dates.last) /
         std::reduce(date_areas_.begin() + dates.first, date_areas_.begin() + dates.last);
}

std::vector<Index> choose_frames(const MapGrid& map, std::span<const Index> dates, Index most, Index working_bytes) {
  constexpr Index kMaxCells = 6'000'000;
  // Four digests and an image of each, with room to spare for reading.
  constexpr Index kBytesPerCell = 64;
  const Index room = std::min(kMaxCells, working_bytes / kBytesPerCell) / map.blocks().area();
  const Index count = std::min(std::ssize(dates), std::clamp<Index>(room, 1, most));
  std::vector<Index> chosen(count);
  for (Index frame = 0; frame < count; ++frame)
    chosen[frame] = dates[((2 * frame) + 1) * std::ssize(dates) / (2 * count)];
  return chosen;
}

}  // namespace halocline::report
