#pragma once

#include <utility>
#include <vector>

#include "io/ingest/catalogue.h"
#include "retrieve/matchup/sampling.h"

namespace halocline {

/// When a value is wanted, in days since 1970.
struct Moment {
  double days = 0;
  /// Whether only the day is known. `days` is then its noon.
  bool whole_day = false;
};

/// What time each image of a product stands for: an instant, a UTC day, eight days or a month.
class ImageTimes {
 public:
  explicit ImageTimes(const io::Catalogue& catalogue);
  /// For some images of a series. `period_length` is in days, or 0. `passes` says that others may share their days.
  ImageTimes(const TimeAxis& time, double period_length, bool passes);

  [[nodiscard]] bool has_labels() const { return labels_; }
  /// No moment before the first or after the second needs any of the images.
  [[nodiscard]] std::pair<double, double> days_served(const Sampling& sampling) const;

  [[nodiscard]] Moment compute_moment(Index date) const;
  /// The dates to average, or else those to try in turn, the nearest first. A map without a date serves always.
  [[nodiscard]] std::vector<Index> dates_for(Moment moment, const Sampling& sampling) const;

  /// No later moment needs an earlier date.
  [[nodiscard]] Index earliest_for(Moment moment, const Sampling& sampling) const;

 private:
  struct Image {
    double stamp;
    /// Both are the stamp where a day has several images.
    double first;
    double last;
  };

  std::vector<Image> images_;
  bool dated_ = true;
  bool several_a_day_ = false;
  /// Whether the stamps are labels of periods, and not times of observation.
  bool labels_ = false;
};

}  // namespace halocline
