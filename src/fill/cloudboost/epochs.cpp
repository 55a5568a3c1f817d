#include "fill/cloudboost/epochs.h"

#include <memory>
#include <optional>
#include <span>
#include <vector>

namespace halocline {
namespace {

class EpochFeatureExtractor final : public FeatureExtractor {
 public:
  EpochFeatureExtractor(const Observations& observations, EpochStart start)
      : observations_(&observations), start_(std::move(start)) {
    Index so_far = 0;
    Index at_last_start = 0;
    for (Index date = 0; date < observations.dates(); ++date) {
      so_far += observations.count(date);
      if (2 * so_far <= 3 * at_last_start) continue;
      first_dates_.push_back(date);
      at_last_start = so_far;
    }
  }

  void prepare(Slab slab) override {
    if (slab.front() >= epoch_end_) {
      // Dates before the first observation have no past, and so join its epoch.
      const auto next = std::upper_bound(first_dates_.begin() + 1, first_dates_.end(), slab.front());
      epoch_end_ = next == first_dates_.end() ? observations_->dates() : *next;
      sweep_.reset();
      sweep_ = start_(past_.emplace(observations_->before(epoch_end_)), next[-1] + 1);
    }
    sweep_->prepare(slab);
  }
  void gather(const Segment& segment, ColumnWriter& columns) const override { sweep_->gather(segment, columns); }
  void finish(Table& rows, std::span<float> first_guess) const override { sweep_->finish(rows, first_guess); }

 private:
  const Observations* observations_;
  EpochStart start_;
  std::vector<Index> first_dates_;
  Index epoch_end_ = 0;
  std::optional<Observations> past_;
  std::unique_ptr<FeatureExtractor> sweep_;
};

}  // namespace

std::unique_ptr<FeatureExtractor> in_epochs(const Observations& observations, EpochStart start) {
  return std::make_unique<EpochFeatureExtractor>(observations, std::move(start));
}

}  // namespace halocline
