#include "io/ingest/catalogue.h"

#include <algorithm>
#include <array>
#include <format>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <utility>

#include "core/error.h"
#include "core/log.h"
#include "core/parallel.h"
#include "core/text.h"
#include "io/ingest/grid_mapper.h"
#include "io/ingest/series.h"

namespace halocline::io {

namespace {

/// With enough files, each has one reader. With few, the ranks share the blocks of each.
bool each_has_one_reader(const mpi::Communicator& world, std::size_t files) {
  return static_cast<Index>(files) >= Index{2} * world.size();
}

HeaderScan::Visit visit_for(const mpi::Communicator& world, const HeaderScan& header_scan, const CubeRequest& request,
                            const Preview& preview) {
  const bool averaged = request.composite || (header_scan.reference->swath() && !request.keep_passes);
  if (!preview || averaged || !each_has_one_reader(world, header_scan.files.size()) ||
      GridMapper::needs_all_files(header_scan, request))
    return {};
  const GridMapper grid_mapper(header_scan, request);
  return [grid_mapper, look = preview(grid_mapper.header())](const Granule& granule) {
    const auto scan = [&](Range records, const Catalogue::Take& take) {
      Removals ignored;
      grid_mapper.read(granule, records, [&](const Block& block) { return granule.load(block); }, ignored, take);
    };
    look({granule.time(), granule.period_length(), granule.header().chunk[0], granule.swath().has_value(), scan});
  };
}

}  // namespace

struct Catalogue::Sources {
  HeaderScan header_scan;
  GridMapper grid_mapper;
  Series series;
};

Catalogue::Catalogue(const mpi::Communicator& world, const CubeRequest& request, const Preview& preview)
    : world_(world), request_(request) {
  const HeaderScan header_scan = HeaderScan::of(
      world, request, [&](const HeaderScan& begun) { return visit_for(world, begun, request, preview); });
  world.run_and_propagate_errors([&] {
    sources_ = std::make_unique<Sources>(header_scan, GridMapper(header_scan, request));
    sources_->series = Series::of(header_scan, request, is_swath());
  });
  header_ = sources_->grid_mapper.header();
  header_.layout.axis(Role::time) = sources_->series.axis;
  ValidRange& range = header_.packing.range;
  for (const FileMetadata& metadata : header_scan.metadata) {
    header_.packing.double_precision |= metadata.double_precision;
    range = {std::min(range.lowest, metadata.range.lowest), std::max(range.highest, metadata.range.highest)};
  }
  record_provenance();
}

Catalogue::~Catalogue() = default;

void Catalogue::record_provenance() {
  const auto& [header_scan, grid_mapper, series] = *sources_;
  if (const std::optional<double> resolution = grid_mapper.resolution()) {
    provenance_.set("halocline_resolution", std::format("{:g}", *resolution));
    if (!request_.resolution)
      log_info("binning swaths to cells of {:g} degrees; --resolution changes that", *resolution);
  }
  for (const char* name : {"institution", "license", "acknowledgement", "acknowledgment", "references"}) {
    if (const std::string text = header_scan.reference->globals().text(name); !text.empty())
      provenance_.set(name, text);
  }
  if (!header_scan.skipped.empty()) provenance_.set("halocline_skipped_files", joined(header_scan.skipped, "\n"));
  if (series.composite) {
    constexpr std::array kNames = {"day", "8day", "month"};
    provenance_.set("halocline_composite", kNames.at(std::to_underlying(*series.composite)));
    if (header_scan.records.size() > 1)
      log_info("averaging {} images by {}", header_scan.records.size(), provenance_.text("halocline_composite"));
  }
  Index empty = series.time.size() - 1;
  for (std::size_t i = 1; i < series.dates.size(); ++i) empty -= series.dates[i] == series.dates[i - 1] ? 0 : 1;
  if (empty > 0) log_info("{} of {} dates have no image, and are wholly missing", empty, series.time.size());
  if (!header_.level.empty()) {
    provenance_.set("halocline_level", header_.level);
    log_info("taking {}; --depth changes that", header_.level);
  }
}

const TimeAxis& Catalogue::time() const { return sources_->series.time; }

Index Catalogue::file_count() const { return std::ssize(sources_->header_scan.metadata); }

std::string Catalogue::label() const {
  return file_count() == 1 ? header_.file : std::format("{} and {} more files", header_.file, file_count() - 1);
}

bool Catalogue::averages() const { return sources_->grid_mapper.resolution() || sources_->series.composite; }

bool Catalogue::has_flags() const {
  return std::ranges::any_of(sources_->header_scan.metadata, &FileMetadata::has_flags);
}

AncillarySet Catalogue::get_ancillaries() const {
  AncillarySet available;
  for (const FileMetadata& metadata : sources_->header_scan.metadata) available |= metadata.ancillaries;
  const double level = get_interval_level();
  const auto has_other_level = [&](const FileMetadata& metadata) {
    return metadata.interval_level > 0 && metadata.interval_level != level;
  };
  if (std::ranges::any_of(sources_->header_scan.metadata, has_other_level))
    available &= ~(to_set(Ancillary::lower) | to_set(Ancillary::upper));
  return available & request_.ancillaries;
}

double Catalogue::get_interval_level() const {
  return std::ranges::max(sources_->header_scan.metadata, {}, &FileMetadata::interval_level).interval_level;
}

const Attributes& Catalogue::get_global_attributes() const { return sources_->header_scan.reference->globals(); }

std::string Catalogue::get_file_name(Index date) const {
  const auto& [header_scan, grid_mapper, series] = *sources_;
  return header_scan
      .files[header_scan.records.at(std::ranges::lower_bound(series.dates, date) - series.dates.begin()).file]
      .file;
}

bool Catalogue::is_swath() const {
  return sources_->grid_mapper.resolution() && sources_->header_scan.reference->swath();
}

Index Catalogue::scan_bytes() const {
  const RasterHeader& stored = sources_->header_scan.reference->header();
  const std::array<Index, 3> block = stored.block_shape();
  const Index cells = block[0] * block[1] * block[2];
  // A chunk is held compressed, inflated and unshuffled, beside our copy.
  const Index one_file = (4 * cells * get_size(stored.packing.stored_type)) +
                         (2 * std::min(block[0], thread_count()) * block[1] * block[2] * bytes_of<Sample>);
  return (std::min(file_count(), thread_count()) * one_file);
}

std::vector<Range> Catalogue::batches() const {
  constexpr Index kBatchCells = Index{1} << 21;
  const auto& [header_scan, grid_mapper, series] = *sources_;
  const Index least = world_.size() * std::max(kBatchCells / header_.box().area(), 2 * world_.max(thread_count()));
  const auto get_chunk = [&](const Record& record) {
    const auto metadata = std::ranges::lower_bound(header_scan.metadata, record.file, {}, &FileMetadata::file);
    return std::pair(record.file, record.record / metadata->chunk_records);
  };
  std::vector<Range> batches = {{0, time().size()}};
  for (Index i = 1, first = 0; i < std::ssize(header_scan.records); ++i) {
    if (i - first < least || series.dates[i] == series.dates[i - 1]) continue;
    if (get_chunk(header_scan.records[i]) == get_chunk(header_scan.records[i - 1])) continue;
    batches.back().last = series.dates[i];
    batches.push_back({series.dates[i], time().size()});
    first = i;
  }
  return batches;
}

void Catalogue::scan_file(Index file, std::span<const Index> records, bool shared, const Take& take,
                          Removals& removals) const {
  const auto& [header_scan, grid_mapper, series] = *sources_;
  // Opening a small file takes longer than reading it, so the reference reads those that are stored like it.
  bool borrowed = std::ranges::lower_bound(header_scan.metadata, file, {}, &FileMetadata::file)->like_reference;
  const auto open = [&] { return std::make_shared<const Granule>(header_scan.files[file], request_); };
  auto granule = borrowed || file == header_scan.reference_file ? header_scan.reference : open();
  const auto load = [&](const Block& block) {
    if (auto raw = borrowed ? granule->load_from(header_scan.files[file].file, block) : std::nullopt)
      return *std::move(raw);
    if (std::exchange(borrowed, false)) granule = open();
    return granule->load(block);
  };
  std::map<Index, Index> dates;
  for (const Index at : records) dates.emplace(header_scan.records[at].record, series.dates[at]);
  const Range requested{dates.begin()->first, dates.rbegin()->first + 1};
  Index turn = file + requested.first;
  const auto load_mine = [&](const Block& block) {
    return shared && turn++ % world_.size() != world_.rank() ? std::nullopt : std::optional(load(block));
  };
  grid_mapper.read(*granule, requested, load_mine, removals, [&](Index record, Reading reading) {
    if (dates.contains(record)) take(dates.at(record), std::move(reading));
  });
}

void Catalogue::scan(Range dates, Removals& removals, const Take& take) const {
  const auto& [header_scan, grid_mapper, series] = *sources_;
  std::map<Index, std::vector<Index>> by_file;
  for (Index at = std::ranges::lower_bound(series.dates, dates.first) - series.dates.begin();
       at < std::ssize(series.dates) && series.dates[at] < dates.last; ++at) {
    by_file[header_scan.records[at].file].push_back(at);
  }
  const std::vector<std::pair<Index, std::vector<Index>>> files(by_file.begin(), by_file.end());
  const bool shared = !each_has_one_reader(world_, files.size());
  std::mutex counting;
  world_.run_and_propagate_errors([&] {
    for_my_files(shared ? mpi::Communicator() : world_, std::ssize(files), [&](Index i) {
      Removals removed;
      scan_file(files[i].first, files[i].second, shared, take, removed);
      const std::scoped_lock lock(counting);
      for (const auto& [name, count] : removed) removals[name] += count;
    });
  });
}

}  // namespace halocline::io
