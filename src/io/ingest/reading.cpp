#include "io/ingest/reading.h"

#include <functional>
#include <span>

#include "io/ingest/flag.h"

namespace halocline::io {
namespace {

/// Replaces the value of each sample whose pixel is in `source` by `convert` of that entry's.
template <class Convert>
void overlay(std::span<Sample> samples, std::span<const Sample> source, const Convert& convert) {
  auto next = source.begin();
  for (auto sample = samples.begin(); sample != samples.end() && next != source.end(); ++sample) {
    while (next != source.end() && next->pixel < sample->pixel) ++next;
    if (next != source.end() && next->pixel == sample->pixel) sample->value = convert(next->value);
  }
}

}  // namespace

std::vector<Sample> Reading::compute_filled_shares() const {
  std::vector<Sample> shares = samples;
  for (Sample& share : shares) share.value = 0;
  overlay(shares, flags, [](double flag) { return is_filled(static_cast<Flag>(flag)) ? 1.0 : 0.0; });
  overlay(shares, get(Ancillary::filled_share), std::identity());
  return shares;
}

std::vector<Sample> Reading::compute_means() const {
  std::vector<Sample> means = samples;
  overlay(means, get(Ancillary::mean), std::identity());
  return means;
}

}  // namespace halocline::io
