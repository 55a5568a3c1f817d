#include "retrieve/matchup/matchup.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "core/log.h"
#include "core/parallel.h"
#include "core/text.h"
#include "retrieve/matchup/early_matches.h"

namespace halocline {
namespace {

/// A deviation over the mean says nothing of a quantity that crosses zero.
bool crosses_zero(const io::RasterHeader& header) {
  const std::string words = lowercase(header.attributes.text("units") + " " + header.attributes.text("standard_name"));
  return std::ranges::any_of(split("deg celsius temperature velocity m/s anomaly", " "),
                             [&](const std::string& word) { return words.contains(word); }) ||
         words.starts_with("m s-1");
}

bool is_known(const SampleSites& sites, Index sample) {
  return !std::isnan(sites.degrees.x[sample] + sites.degrees.y[sample] + sites.moments[sample].days);
}

std::vector<Index> samples_on_grid(const SampleSites& sites, const WindowReader& reader) {
  std::vector<Index> samples;
  for (Index sample = 0; sample < std::ssize(sites.moments); ++sample) {
    if (is_known(sites, sample) && reader.get_pixel(sample) >= 0) samples.push_back(sample);
  }
  return samples;
}

void read_pending(const mpi::Communicator& world, const WindowReader& reader, const io::Catalogue& catalogue,
                  std::span<Visits> visits) {
  if (std::ranges::none_of(visits, &Visits::pending)) return;
  Progress progress("matching " + catalogue.header().name, std::ssize(visits));
  io::Removals removals;
  for (const Range batch : catalogue.batches()) {
    reader.read(world, batch, visits,
                [&](Range dates, const io::Catalogue::Take& take) { catalogue.scan(dates, removals, take); });
    progress.advance(batch.size());
  }
}

Match combined(Index sample, std::span<const Index> dates, std::span<const Visits> visits, bool averaged) {
  Match best;
  double sum = 0;
  double count = 0;
  for (const Index date : dates) {
    const auto& [samples, matches] = visits[date];
    const Match& match = matches[std::ranges::lower_bound(samples, sample) - samples.begin()];
    best.outcome = std::max(best.outcome, match.outcome);
    if (match.outcome != Outcome::matched) continue;
    if (!averaged) return match;
    sum += match.value;
    best.value = static_cast<float>(sum / ++count);
  }
  return best;
}

}  // namespace

WindowRules WindowRules::for_variable(const io::RasterHeader& header) const {
  return {size, min_valid, variation_given || !crosses_zero(header) ? max_variation : HUGE_VAL, true};
}

MatchedProduct::MatchedProduct(const mpi::Communicator& world, const io::CubeRequest& request, const SampleSites& sites,
                               std::span<const Sampling> samplings, const WindowRules& rules)
    : world_(world), sites_(&sites), samplings_(samplings) {
  catalogue_ = std::make_unique<io::Catalogue>(world, request, [&](const io::RasterHeader& header) {
    reader_ = std::make_unique<WindowReader>(header, sites.degrees, rules);
    early_ = std::make_unique<EarlyMatches>(*reader_, sites, samples_on_grid(sites, *reader_), samplings);
    return [&](const io::FileImages& file) { early_->take(file); };
  });
  if (!reader_) reader_ = std::make_unique<WindowReader>(catalogue_->header(), sites.degrees, rules);
}

MatchedProduct::~MatchedProduct() = default;

std::vector<std::vector<Match>> MatchedProduct::matches() const {
  const SampleSites& sites = *sites_;
  const ImageTimes times(*catalogue_);
  std::vector<Visits> visits(catalogue_->time().size());
  for (const Index sample : samples_on_grid(sites, *reader_)) {
    for (const Sampling& sampling : samplings_) {
      for (const Index date : times.dates_for(sites.moments[sample], sampling)) {
        std::vector<Index>& samples = visits[date].samples;
        if (samples.empty() || samples.back() != sample) samples.push_back(sample);
      }
    }
  }
  if (early_) early_->settle(world_, catalogue_->time(), visits);
  read_pending(world_, *reader_, *catalogue_, visits);

  std::vector<std::vector<Match>> all;
  for (const Sampling& sampling : samplings_) {
    std::vector<Match>& matches = all.emplace_back(sites.moments.size());
    const auto match = [&](Index sample) -> Match {
      if (!is_known(sites, sample)) return {.outcome = Outcome::no_place_or_time};
      if (reader_->get_pixel(sample) < 0) return {.outcome = Outcome::outside_grid};
      return combined(sample, times.dates_for(sites.moments[sample], sampling), visits, sampling.lag_window > 1);
    };
    parallel_for(std::ssize(matches), [&](Index sample) { matches[sample] = match(sample); }, 1024);
  }
  return all;
}

}  // namespace halocline
