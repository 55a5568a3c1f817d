#include "io/quality/value_monitor.h"

#include <algorithm>
#include <format>
#include <optional>
#include <string>
#include <vector>

#include "io/quality/missing_codes.h"
#include "io/quality/scale_jump.h"

namespace halocline::io {
namespace {

constexpr std::size_t kMaxCodeCount = 64;

void require_declared_codes(const Catalogue& catalogue, const ValueSample& sample) {
  const CubeRequest& request = catalogue.request();
  const MissingCodes codes = find_missing_codes(sample, catalogue.header().find_quantity(), request.screening);
  if (codes.certain.empty() && codes.ambiguous.empty()) return;
  const std::string message = std::format(
      "'{}' in {} often holds {:g}, which lies apart from its other values but is not declared as missing; exclude it "
      "with --valid-range, or keep it with --screen none",
      catalogue.header().name, catalogue.label(), (codes.certain.empty() ? codes.ambiguous : codes.certain).front());
  if (codes.certain.empty() || request.missing_codes.size() > kMaxCodeCount) throw Error(message);
  throw UndeclaredCodesError(message, codes.certain);
}

void require_one_scale(const Catalogue& catalogue, const ValueSample& sample) {
  const std::optional<ScaleJump> jump = find_scale_jump(sample, catalogue.header().find_quantity(), catalogue.time());
  if (!jump) return;
  const auto describe = [&](Index date, double median) {
    return std::format("{:.4g} on {:.10} in {}", median,
                       format_time(catalogue.time().calendar, catalogue.time().days[date]),
                       catalogue.get_file_name(date));
  };
  fail(
      "the median of '{}' jumps from {} to {}, so the two seem to differ in units or scale; convert or leave out one, "
      "or "
      "give --screen none if the jump is real",
      catalogue.header().name, describe(jump->date_before, jump->median_before),
      describe(jump->date_after, jump->median_after));
}

}  // namespace

ValueMonitor::ValueMonitor(const Catalogue& catalogue) : catalogue_(&catalogue), sampler_(catalogue.time().size()) {}

void ValueMonitor::process(Index date, Reading& reading) {
  for (const double code : catalogue_->request().missing_codes) {
    const auto count = std::erase_if(reading.samples, [&](const Sample& sample) { return sample.value == code; });
    const std::scoped_lock lock(mutex_);
    removals_[std::format("the undeclared code {:g}", code)] += static_cast<Index>(count);
  }
  sampler_.add(date, reading.samples);
}

ValueSample ValueMonitor::finish(const mpi::Communicator& world, Removals& removals) const {
  removals.insert(removals_.begin(), removals_.end());
  ValueSample sample = sampler_.finish(world);
  // A fill has screened its input, and its estimates may pile up at a physical limit.
  if (catalogue_->request().screening != CodeScreening::none &&
      !catalogue_->get_global_attributes().has("halocline_method")) {
    require_declared_codes(*catalogue_, sample);
    require_one_scale(*catalogue_, sample);
  }
  return sample;
}

}  // namespace halocline::io
