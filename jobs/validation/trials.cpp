#include "jobs/validation/trials.h"

#include <array>
#include <bit>
#include <chrono>
#include <cstdint>
#include <format>
#include <span>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "io/checkpoint/archive_file.h"
#include "jobs/provenance.h"

namespace halocline::jobs {
namespace {

constexpr std::string_view kKind = "trial";

}  // namespace

Trials::Trials(TestSet test_set, std::string identity, const Method& method, Index seed,
               std::filesystem::path directory)
    : test_set_(std::move(test_set)),
      identity_(std::move(identity)),
      method_(&method),
      seed_(seed),
      directory_(std::move(directory)) {}

std::string Trials::describe(const Settings& settings) const {
  return std::format("{} {} {} {} {}", version(), identity_, method_->name, seed_, settings.describe());
}

std::filesystem::path Trials::file_for(const Settings& settings) const {
  return directory_ / std::format("{:016x}", std::hash<std::string>()(describe(settings)));
}

std::optional<TrialResult> Trials::load_cached_result(Index number, const Settings& settings) const {
  const mpi::Communicator& world = test_set_.split.hidden.domain().world;
  std::vector<double> kept;
  try {
    if (world.is_root()) kept = io::read_archive(file_for(settings), kKind).get<double>("result");
  } catch (const Error&) {
    // An absent or damaged record costs one trial.
    kept.clear();
  }
  world.broadcast(kept);
  if (kept.size() != 5) return std::nullopt;
  return TrialResult{number, {.rmse = kept[0], .mae = kept[1], .bias = kept[2], .r2 = kept[3]}, kept[4]};
}

TrialResult Trials::run(Index number, const Settings& settings) const {
  const auto& [training, visible, hidden] = test_set_.split;
  const auto start = std::chrono::steady_clock::now();
  Scorecard card(test_set_);
  method_->make(settings)
      ->fit(training, Random(seed_))
      ->predict_slabs(visible, Targets::make_cells(hidden), [&](Slab dates, const Field<float>& estimates) {
        card.add(dates, [&](Index layer, Index pixel) {
          const float value = estimates.layer(layer)[pixel];
          return Estimate{value, value, value};
        });
      });
  const Metrics metrics = Metrics::of(compute_total(card.by_date(Space::transformed)));
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();

  Archive record;
  record.put("result", std::array{metrics.rmse, metrics.mae, metrics.bias, metrics.r2, seconds});
  io::StagedFile file(hidden.domain().world, file_for(settings), {});
  io::write_archive(hidden.domain().world, file, kKind, record);
  return {number, metrics, seconds};
}

}  // namespace halocline::jobs
