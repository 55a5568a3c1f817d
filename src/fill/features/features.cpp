#include "fill/features/features.h"

#include <algorithm>
#include <cmath>

#include "core/vectors.h"
#include "decomposition/filters/row_kernels.h"

namespace halocline {

void ColumnWriter::add(const float* values) {
  if (count_ == std::ssize(requested_)) {
    std::copy_n(values, count_, next_);
  } else {
    compress(values, requested_, next_);
  }
  skip();
}

void ColumnWriter::add_constant(float value) {
  for_lanes(round_up(count_, 16), [out = next_, value](Index i) { out[i] = value; });
  skip();
}

PlaceAndSeason::PlaceAndSeason(const Domain& domain) : x_({0, 1, domain.tile.x0, domain.tile.x1}) {
  for (Index x = domain.tile.x0; x < domain.tile.x1; ++x) x_(0, 0, x) = static_cast<float>(x);
  for (Index date = 0; date < domain.time.size(); ++date) {
    const double season = domain.time.season(date);
    sines_.push_back(static_cast<float>(std::sin(season)));
    cosines_.push_back(static_cast<float>(std::cos(season)));
  }
}

void PlaceAndSeason::gather(const Segment& segment, ColumnWriter& columns) const {
  columns.add_constant(static_cast<float>(segment.y));
  columns.add(&x_(0, 0, segment.x0));
  columns.add_constant(sines_[segment.date]);
  columns.add_constant(cosines_[segment.date]);
}

}  // namespace halocline
