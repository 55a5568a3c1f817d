#include "retrieve/matchup/early_matches.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/parallel.h"

namespace halocline {

EarlyMatches::EarlyMatches(const WindowReader& reader, const SampleSites& sites, std::vector<Index> usable,
                           std::span<const Sampling> samplings)
    : reader_(&reader), sites_(&sites), by_time_(std::move(usable)), samplings_(samplings) {
  std::ranges::sort(by_time_, {}, [&](Index sample) { return sites.moments[sample].days; });
}

/// An image is read if the file alone says that some sample needs it. It then also gets the samples that would need it
/// if other files held more images of that day.
std::vector<Visits> EarlyMatches::guess(const io::FileImages& file) const {
  const ImageTimes likely(file.time, file.period_length, file.swath);
  const ImageTimes passes(file.time, file.period_length, !likely.has_labels());
  const auto get_days = [&](Index sample) { return sites_->moments[sample].days; };
  std::vector<Visits> visits(file.time.size());
  std::vector<bool> needed(visits.size());
  for (const Sampling& sampling : samplings_) {
    const auto [earliest, latest] = likely.days_served(sampling);
    for (const Index sample : std::span(std::ranges::lower_bound(by_time_, earliest, {}, get_days),
                                        std::ranges::upper_bound(by_time_, latest, {}, get_days))) {
      for (const Index image : likely.dates_for(sites_->moments[sample], sampling)) {
        needed[image] = true;
        visits[image].samples.push_back(sample);
      }
      if (likely.has_labels()) continue;
      for (const Index image : passes.dates_for(sites_->moments[sample], sampling))
        visits[image].samples.push_back(sample);
    }
  }
  for (std::size_t image = 0; image < visits.size(); ++image) {
    std::vector<Index>& samples = visits[image].samples;
    if (!needed[image]) samples.clear();
    std::ranges::sort(samples);
    samples.erase(std::ranges::unique(samples).begin(), samples.end());
  }
  return visits;
}

void EarlyMatches::take(const io::FileImages& file) {
  if (!std::ranges::is_sorted(file.time.days)) return;
  std::vector<Visits> visits = guess(file);
  const Index batch = round_up(2 * thread_count(), file.chunk_records);
  for (Index first = 0; first < file.time.size(); first += batch)
    reader_->read({}, {first, std::min(first + batch, file.time.size())}, visits, file.scan);
  const std::scoped_lock lock(adding_);
  for (const auto& [time, image] : std::views::zip(file.time.days, visits)) {
    for (const auto& [sample, match] : std::views::zip(image.samples, image.matches))
      taken_.push_back({time, sample, match});
  }
}

void EarlyMatches::settle(const mpi::Communicator& world, const TimeAxis& time, std::span<Visits> visits) const {
  constexpr double kHalfSecond = 0.5 / 86400;
  std::vector<Visits> early(visits.size());
  for (const Taken& taken : world.all_gather(taken_)) {
    const auto date = std::ranges::lower_bound(time.days, taken.time - kHalfSecond);
    if (date == time.days.end() || *date > taken.time + kHalfSecond) continue;
    early[date - time.days.begin()].samples.push_back(taken.sample);
    early[date - time.days.begin()].matches.push_back(taken.match);
  }
  for (std::size_t date = 0; date < visits.size(); ++date) {
    if (std::ranges::includes(early[date].samples, visits[date].samples)) visits[date] = std::move(early[date]);
  }
}

}  // namespace halocline
