#include "jobs/cube/fingerprint.h"

#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "core/parallel.h"
#include "core/random.h"
#include "io/fs/checksum.h"

namespace halocline::jobs {
namespace {

/// Short enough that the sum over the ranks cannot overflow.
constexpr Index kModulus = Index{1} << 42;

Index get_pixel(std::int32_t ice) { return ice; }
Index get_pixel(const auto& cell) { return cell.pixel; }
double get_value(std::int32_t /*ice*/) { return 0; }
double get_value(const auto& cell) { return cell.value; }

template <class Cell>
std::uint64_t sum_of_hashes(const Domain& domain, const std::vector<SpillableArray<Cell>>& dates, Random random) {
  std::atomic<std::uint64_t> total = 0;
  parallel_for(std::ssize(dates), [&](Index date) {
    std::uint64_t sum = 0;
    for (const Cell& cell : dates[date].load())
      sum += random.branch(domain.cell_key(date, get_pixel(cell))).bits(std::bit_cast<Index>(get_value(cell)));
    total += sum;
  });
  return total;
}

}  // namespace

Index compute_fingerprint(const PreprocessedInput& preprocessed) {
  const Domain& domain = *preprocessed.cube.domain;
  Archive description = preprocessed.record;
  description.put("days", domain.time.days);
  const io::ValidRange& range = preprocessed.cube.header.packing.range;
  description.put(
      "range", std::array{range.lowest, range.highest, preprocessed.cube.header.packing.double_precision ? 1.0 : 0.0});
  std::string order;
  for (const io::Axis& axis : preprocessed.cube.header.layout.axes) order += axis.name + (axis.descending ? "-" : "+");
  description.put_text("order", order);

  const Random random(compute_fingerprint(description));
  std::uint64_t sum = sum_of_hashes(domain, preprocessed.cube.samples, random) +
                      sum_of_hashes(domain, preprocessed.cube.ice, random.branch(-1));
  sum += sum_of_hashes(domain, preprocessed.outliers, random.branch(1));
  for (Index pixel = 0; pixel < domain.tile.area(); ++pixel) {
    if (domain.water.values()[pixel] != 0) sum += random.bits(domain.cell_key(0, pixel));
  }
  Index source = -2;
  for (const auto others : {preprocessed.observations.sensors(), preprocessed.observations.covariates()}) {
    for (const Observations& other : others) sum += sum_of_hashes(domain, other.scenes(), random.branch(source--));
  }
  return domain.world.sum(static_cast<Index>(sum % kModulus)) % kModulus;
}

Index compute_fingerprint(const Archive& archive) {
  std::uint32_t checksum = 0;
  for (const auto& [name, entry] : archive.entries())
    checksum = io::compute_checksum(entry.bytes, io::compute_checksum(std::as_bytes(std::span(name)), checksum));
  return checksum;
}

}  // namespace halocline::jobs
