#include "io/ingest/granule.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <mutex>
#include <span>
#include <string>

#include "core/error.h"
#include "core/parallel.h"
#include "core/text.h"
#include "io/ingest/file_dates.h"
#include "io/ingest/flag.h"
#include "io/netcdf/levels.h"
#include "io/netcdf/netcdf_raster.h"
#include "io/quality/screening.h"

namespace halocline::io {
namespace {

constexpr Index kRun = 16;

bool all_missing(std::span<const double, kRun> values) {
  // In integers, so that it vectorises: of all doubles, only NaNs lie above infinity once their sign is gone.
  constexpr auto kInfinity = std::bit_cast<std::int64_t>(HUGE_VAL);
  std::int64_t excesses = -1;
  for (const double value : values) excesses &= kInfinity - std::bit_cast<std::int64_t>(std::abs(value));
  return excesses < 0;
}

TimeAxis checked_time(const RasterHeader& header) try {
  constexpr double kFurthestDay = 1e9;
  TimeAxis time = header.layout.time();
  if (std::ranges::any_of(time.days, [](double day) { return std::abs(day) > kFurthestDay; }))
    fail("its values are not dates; give it CF units");
  return time;
} catch (const Error& error) {
  fail("cannot use the time axis of {}: {}", header.file, error.what());
}

/// The step of a time axis that has several, all nearly alike; otherwise 0.
double even_step(const std::vector<double>& days) {
  if (days.size() < 4) return 0;
  const double mean = std::abs(days.back() - days.front()) / static_cast<double>(days.size() - 1);
  const auto uneven = [&](double a, double b) { return std::abs(std::abs(b - a) - mean) > mean / 8; };
  return std::ranges::adjacent_find(days, uneven) == days.end() ? mean : 0;
}

/// The length of the first record's time bounds; otherwise 0.
double bounded_length(const RasterFile& file, const Axis& axis, Calendar calendar) {
  const Variable* time = file.variables().find(axis.name);
  const Variable* bounds = time == nullptr ? nullptr : file.variables().find(time->attributes.text("bounds"));
  if (bounds == nullptr || !bounds->type) return 0;
  const std::vector<double> edges = file.netcdf().read_all(*bounds);
  if (edges.size() < 2 || !std::isfinite(edges[1] - edges[0])) return 0;
  return std::abs(edges[1] - edges[0]) / TimeUnits::parse(calendar, axis.attributes.text("units")).units_per_day;
}

}  // namespace

Granule::Granule(const VariablePath& source, const CubeRequest& request)
    : file_(source.file),
      siblings_(open_siblings(file_)),
      requested_(request.ancillaries),
      with_estimates_(request.with_estimates),
      as_means_(request.as_means || (request.with_estimates && (request.composite || request.resolution))) {
  const bool level_2 = !siblings_.empty() || is_level_2(file_);
  data_ = file_.data(source.variable, request.depth, !level_2);
  header_ = data_->header();
  std::vector<const RasterFile*> files = {&file_};
  for (const auto& sibling : siblings_) files.push_back(sibling.get());
  if (!header_.layout.grid().geographic && (level_2 || request.resolution)) swath_ = Swath::find(files, header_.box());
  if (level_2 && !swath_) header_ = file_.data(source.variable, request.depth)->header();

  screens_ = screens_for(header_, files, request.quality, swath_.has_value());
  const Variable* origins = file_.variables().find(header_.path + "_flag");
  if (origins != nullptr && origins->attributes.text("flag_meanings").starts_with(kFirstFlagMeanings) &&
      origins->dimensions == file_.variables().find(header_.path)->dimensions) {
    origins_ = file_.data(origins->path, {}, false);
  }
  ancillaries_ = {file_, header_.path, requested_ | (as_means_ ? to_set(Ancillary::mean) : AncillarySet())};
  describe(request);
  find_dates();
}

void Granule::describe(const CubeRequest& request) {
  const Depth& depth = request.depth;
  if (depth.strict && depth.level.value_or(depth.bottom ? 1 : 0) != 0 &&
      std::ranges::none_of(header_.layout.axes, is_vertical))
    fail("'{}' in {} has no depth axis; leave out --depth", header_.name, header_.file);
  if (std::ranges::contains(header_.layout.axes, request.name, &Axis::name))
    fail("'{}' is an axis of {}; choose another --name", request.name, header_.file);
  if (!request.name.empty()) header_.name = request.name;
  if (!request.units.empty()) header_.attributes.set("units", request.units);
  if (request.valid_range) header_.packing.limit_to(*request.valid_range);
}

void Granule::find_dates() {
  time_ = checked_time(header_);
  Axis& axis = header_.layout.axis(Role::time);
  // An OLCI product has its date in the name of its directory.
  const std::filesystem::path path = std::filesystem::absolute(file_.path());
  const std::string name = (path.parent_path().extension() == ".SEN3" ? path.parent_path() : path).filename();
  const std::optional<Coverage> coverage = coverage_of_file(time_.calendar, name, file_.globals());
  if (!header_.layout.dated()) {
    if (!coverage || header_.records() > 1) return;
    time_.days = {coverage->start};
    period_length_ = coverage->length;
    axis = make_time_axis(time_, axis.name);
    return;
  }
  period_length_ = bounded_length(file_, axis, time_.calendar);
  if (period_length_ == 0) period_length_ = even_step(time_.days);
  // Tools that cut a file leave its attributes behind, so they count only if they agree with the axis.
  if (period_length_ == 0 && header_.records() == 1 && coverage &&
      std::abs(time_.days.front() - coverage->start - (coverage->length / 2)) <= (coverage->length / 2) + 1) {
    period_length_ = coverage->length;
  }
}

bool Granule::has_flags() const {
  return origins_ || std::ranges::any_of(screens_, [](const Screen& screen) {
           return std::ranges::any_of(screen.rules,
                                      [](const Rule& rule) { return rule.effect != Rule::Effect::reject; });
         });
}

bool Granule::is_stored_like(const Granule& other) const {
  const auto plain = [](const Granule& granule) {
    const bool alone =
        granule.screens_.empty() && !granule.origins_ && granule.ancillaries_.get_available().none() && !granule.swath_;
    return alone ? dynamic_cast<const NetcdfRaster*>(granule.data_.get()) : nullptr;
  };
  return plain(*this) != nullptr && plain(other) != nullptr && plain(*this)->is_stored_like(*plain(other));
}

std::optional<RawBlock> Granule::load_from(const std::filesystem::path& twin, const Block& block) const {
  return dynamic_cast<const NetcdfRaster&>(*data_).read_from(twin, block);
}

void Granule::add_ancillaries(const AncillaryReader::Blocks& blocks, Index record, Index y, Index first_pixel,
                              std::span<const double> values, Reading& reading) const {
  std::vector<double> row;
  for (std::size_t index = 0; index < requested_.size(); ++index) {
    const auto ancillary = static_cast<Ancillary>(index);
    if (!requested_[index] || !blocks.at(index)) continue;
    row.assign(values.begin(), values.end());
    if (ancillary != Ancillary::mean || !as_means_) ancillaries_.read_row(ancillary, blocks, record, y, row);
    for (Index i = 0; i < std::ssize(row); ++i) {
      if (!std::isnan(row[i]) && !std::isnan(values[i]))
        reading.ancillaries.at(index).push_back({first_pixel + i, row[i]});
    }
  }
}

void Granule::decode(const RawBlock& raw, const Box& frame, Removals& removals,
                     const std::function<void(Index, Reading)>& take) const {
  const Block& block = raw.block;
  const Screening screening(screens_, origins_.get(), with_estimates_, block);
  const AncillaryReader::Blocks ancillary_blocks = ancillaries_.load(block);
  const Box& box = block.box;

  std::mutex counting;
  parallel_for(block.records.size(), [&](Index offset) {
    const Index record = block.records.first + offset;
    Reading reading;
    Removals removed;
    std::vector<double> values(box.width());
    std::vector<Sample> row(box.width());
    for (Index y = box.y0; y < box.y1; ++y) {
      raw.row(record, y, std::span(values));
      header_.packing.decode(values);
      if (as_means_) ancillaries_.read_row(Ancillary::mean, ancillary_blocks, record, y, values);
      const Index first = frame.pixel_at(y, box.x0);
      screening.apply(record, y, first, values, reading.flags, removed);
      if ((requested_ & ancillaries_.get_available()).any())
        add_ancillaries(ancillary_blocks, record, y, first, values, reading);
      Index kept = 0;
      for (Index start = 0; start < box.width(); start += kRun) {
        // Land and clouds come in long runs.
        if (start + kRun <= box.width() && all_missing(std::span(values).subspan(start).first<kRun>())) continue;
        for (Index i = start; i < std::min(box.width(), start + kRun); ++i) {
          row[kept] = {first + i, values[i]};
          kept += static_cast<Index>(!std::isnan(values[i]));
        }
      }
      reading.samples.insert(reading.samples.end(), row.begin(), row.begin() + kept);
    }
    take(record, std::move(reading));
    const std::scoped_lock lock(counting);
    for (const auto& [name, count] : removed) removals[name] += count;
  });
}

}  // namespace halocline::io
