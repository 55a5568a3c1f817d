#include "retrieve/matchup/windows.h"

#include <algorithm>
#include <cmath>
#include <mutex>
#include <numeric>

#include "core/parallel.h"
#include "retrieve/matchup/pixel_finder.h"

namespace halocline {
namespace {

Match judge(std::vector<double>& valid, const WindowRules& rules) {
  if (std::ssize(valid) < rules.min_valid) return {.outcome = Outcome::too_few_valid};
  std::ranges::sort(valid);
  const auto count = static_cast<double>(valid.size());
  const double mean = std::accumulate(valid.begin(), valid.end(), 0.0) / count;
  double squares = 0;
  for (const double value : valid) squares += (value - mean) * (value - mean);
  if (std::sqrt(squares / count) > rules.max_variation * std::abs(mean)) return {.outcome = Outcome::too_variable};
  return {static_cast<float>(std::midpoint(valid[(valid.size() - 1) / 2], valid[valid.size() / 2])), Outcome::matched};
}

}  // namespace

WindowReader::WindowReader(const io::RasterHeader& header, const io::Points& degrees, const WindowRules& rules)
    : grid_(header.box()),
      periodic_(header.layout.grid().periodic()),
      separate_(header.chunk[0] == 1),
      rules_(rules.for_variable(header)),
      pixels_(pixels_at(header, degrees)) {}

void WindowReader::read(const mpi::Communicator& world, Range images, std::span<Visits> visits,
                        const Scan& scan) const {
  // Images that are compressed together are read together.
  std::vector<Range> runs;
  for (Index image = images.first; image < images.last; ++image) {
    if (!visits[image].pending()) continue;
    if (runs.empty() || (separate_ && runs.back().last < image)) runs.push_back({image, image});
    runs.back().last = image + 1;
  }
  for (const Range run : runs) read_run(world, run, visits.subspan(run.first, run.size()), scan);
}

void WindowReader::read_run(const mpi::Communicator& world, Range run, std::span<Visits> visits,
                            const Scan& scan) const {
  // Each cell of each window has a sum and a count, since binned swaths give a cell several values.
  const Index numbers = 2 * rules_.size * rules_.size;
  std::vector<Index> starts = {0};
  for (const Visits& image : visits) starts.push_back(starts.back() + (numbers * std::ssize(image.samples)));
  std::vector<double> cells(starts.back());
  std::vector<std::mutex> locks(visits.size());
  scan(run, [&](Index image, io::Reading reading) {
    if (reading.samples.empty()) return;
    if (!std::ranges::is_sorted(reading.samples, {}, &io::Sample::pixel))
      std::ranges::stable_sort(reading.samples, {}, &io::Sample::pixel);
    const std::scoped_lock lock(locks[image - run.first]);
    for (Index at = starts[image - run.first]; const Index sample : visits[image - run.first].samples) {
      add_window(reading.samples, pixels_[sample], &cells[at]);
      at += numbers;
    }
  });
  world.reduce(cells, mpi::Reduction::sum);
  parallel_for(run.size(), [&](Index image) {
    visits[image].matches.clear();
    std::vector<double> valid;
    for (Index first = starts[image]; first < starts[image + 1]; first += numbers) {
      valid.clear();
      for (Index at = first; at < first + numbers; at += 2) {
        if (cells[at + 1] > 0) valid.push_back(cells[at] / cells[at + 1]);
      }
      visits[image].matches.push_back(judge(valid, rules_));
    }
  });
}

void WindowReader::add_window(std::span<const io::Sample> values, Index centre, double* cells) const {
  const Index reach = rules_.size / 2;
  if (std::max(values.front().pixel - centre, centre - values.back().pixel) > (reach + 1) * grid_.width()) return;
  const Box window = Box{0, 1, 0, 1}.shifted(grid_.get_y(centre), grid_.get_x(centre)).grown(reach);
  for (Index y = window.y0; y < window.y1; ++y) {
    auto found = values.end();
    for (Index x = window.x0; x < window.x1; ++x, cells += 2) {
      const Index column = periodic_ ? (x + grid_.width()) % grid_.width() : x;
      if (!grid_.contains(y, column)) continue;
      const Index pixel = grid_.pixel_at(y, column);
      if (x == window.x0 || column == 0) found = std::ranges::lower_bound(values, pixel, {}, &io::Sample::pixel);
      for (; found != values.end() && found->pixel == pixel; ++found) {
        cells[0] += found->value;
        cells[1] += 1;
      }
    }
  }
}

}  // namespace halocline
