#include "jobs/validation/score.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <utility>
#include <vector>

#include "core/error.h"
#include "prepare/transform.h"

namespace halocline::jobs {
namespace {

/// One date on the whole grid, with NaN where there is no value.
std::vector<float> make_image(const io::Cube& cube, Index date, Transform transform) {
  std::vector<float> image(cube.domain->tiling.grid.area(), kMissing);
  for (const auto [pixel, value] : cube.samples[date].load())
    image[cube.domain->cell_key(0, pixel)] = forward(transform, value);
  return image;
}

/// Sums over the scored cells of one cube.
struct Texture {
  double total = 0;
  double squares = 0;
  std::array<double, Score::kLags.size()> differences{};

  void add(const Box& grid, const std::vector<float>& image) {
    for (Index pixel = 0; pixel < grid.area(); ++pixel) {
      const double value = image[pixel];
      if (std::isnan(value)) continue;
      total += value;
      squares += value * value;
      for (std::size_t i = 0; i < differences.size(); ++i) {
        const Index lag = Score::kLags.at(i);
        for (const auto& [y, x] :
             {std::pair(grid.get_y(pixel) + lag, grid.get_x(pixel)), {grid.get_y(pixel), grid.get_x(pixel) + lag}}) {
          if (grid.contains(y, x) && !std::isnan(image[grid.pixel_at(y, x)]))
            differences.at(i) += std::pow(image[grid.pixel_at(y, x)] - value, 2);
        }
      }
    }
  }
  [[nodiscard]] double scatter(Index cells) const { return squares - (total * total / static_cast<double>(cells)); }
};

}  // namespace

Score score(const ScoreOptions& options) {
  const mpi::Communicator alone;
  const Resources resources(alone, options.filled.limits);
  const auto read = [&](const io::CubeRequest& request) {
    return io::read_cube(alone, resources, io::Catalogue(alone, request), options.filled.mask);
  };
  io::CubeRequest request = options.filled.cube;
  const io::Catalogue catalogue(alone, request);
  const io::Cube observed = io::read_cube(alone, resources, catalogue, options.filled.mask);
  request.with_estimates = true;
  const io::Cube filled = read(request);
  request.as_means = true;
  const io::Cube lifted = read(request);
  request.as_means = false;
  // The truth is cut and described like the fill, but has none of its flags.
  request.inputs = {options.truth};
  request.quality = {};
  const io::Cube truth = read(request);
  if (truth.header.box() != filled.header.box() || truth.domain->time.days != filled.domain->time.days) {
    fail("{} and {} differ in their grid or dates", truth.header.file, filled.header.file);
  }

  const std::string filled_in = catalogue.get_global_attributes().text("halocline_transform");
  const Transform transform = options.transform == "auto" && !filled_in.empty()
                                  ? parse_transform(filled_in)
                                  : choose_transform(options.transform, filled.header);
  Score result{.transform = std::string(transform_name(transform))};
  double true_total = 0;
  Texture of_estimates;
  Texture of_answers;
  for (Index date = 0; date < filled.domain->time.size(); ++date) {
    const std::vector<float> given = make_image(observed, date, Transform::none);
    std::vector<float> estimates = make_image(filled, date, transform);
    std::vector<float> answers = make_image(truth, date, transform);
    for (std::size_t pixel = 0; pixel < given.size(); ++pixel) {
      const double error = estimates[pixel] - answers[pixel];
      if (!std::isnan(given[pixel]) || !std::isfinite(error)) {
        estimates[pixel] = answers[pixel] = kMissing;
        continue;
      }
      ++result.cells;
      result.bias += error;
      result.rmse += error * error;
    }
    const auto compute_total = [&](const io::Cube& cube) {
      const std::vector<float> image = make_image(cube, date, Transform::none);
      return std::transform_reduce(image.begin(), image.end(), answers.begin(), 0.0, std::plus(),
                                   [](double value, float answer) { return std::isnan(answer) ? 0 : value; });
    };
    true_total += compute_total(truth);
    result.plain_mean += compute_total(filled);
    result.summarized_mean += compute_total(lifted);
    of_estimates.add(filled.domain->tiling.grid, estimates);
    of_answers.add(filled.domain->tiling.grid, answers);
  }
  if (result.cells == 0) fail("{} has no value where {} has an estimate", truth.header.file, filled.header.file);
  result.bias /= static_cast<double>(result.cells);
  result.rmse = std::sqrt(result.rmse / static_cast<double>(result.cells));
  result.plain_mean /= true_total;
  result.summarized_mean /= true_total;
  result.variance = of_estimates.scatter(result.cells) / of_answers.scatter(result.cells);
  std::ranges::transform(of_estimates.differences, of_answers.differences, result.roughness.begin(), std::divides());
  return result;
}

}  // namespace halocline::jobs
