#include "io/ingest/header_scan.h"

#include <algorithm>
#include <atomic>
#include <format>
#include <functional>
#include <mutex>

#include "core/error.h"
#include "core/log.h"
#include "core/parallel.h"
#include "core/text.h"
#include "io/fs/file_list.h"
#include "io/raster/agreement.h"
#include "io/raster/geolocation.h"

namespace halocline::io {
namespace {

bool is_selected(const Granule& granule, double time, const CubeRequest& request) {
  return !granule.header().layout.dated() || request.dates.contains(granule.time().calendar, time);
}

std::shared_ptr<const Granule> open_dated(const HeaderScan& header_scan, Index file, const CubeRequest& request) {
  auto granule = std::make_shared<const Granule>(header_scan.files[file], request);
  if (header_scan.files.size() > 1 && !granule->header().layout.dated()) {
    fail("{} has no date in a time axis, its attributes or its name; put one like 2021-03-04 in its name",
         granule->header().file);
  }
  return granule;
}

/// Opens the first file that can be read.
void open_reference(HeaderScan& header_scan, Index first, const CubeRequest& request) {
  std::exception_ptr failure;
  for (header_scan.reference_file = first; header_scan.reference_file < std::ssize(header_scan.files);
       ++header_scan.reference_file) {
    try {
      header_scan.reference = open_dated(header_scan, header_scan.reference_file, request);
      break;
    } catch (const Error&) {
      if (!failure) failure = std::current_exception();
    }
  }
  if (header_scan.reference_file == std::ssize(header_scan.files)) std::rethrow_exception(failure);
  const RasterHeader& header = header_scan.reference->header();
  for (VariablePath& file : header_scan.files) {
    if (file.variable.empty()) file.variable = header.path;
  }
  if (request.box && !header_scan.reference->swath())
    header_scan.bounds = on_axes(header.layout, *request.box, header.file);
}

Calendar modern(Calendar calendar) { return calendar == Calendar::proleptic_gregorian ? Calendar::standard : calendar; }

/// Why two files cannot be in one series. Empty if they can.
std::string difference(const HeaderScan& header_scan, const CubeLayout& requested, const Granule& other) {
  const Granule& first = *header_scan.reference;
  const std::string units = first.header().attributes.text("units");
  if (const std::string theirs = other.header().attributes.text("units"); !same_units(units, theirs))
    return std::format("units: '{}' against '{}'; convert one, or give --units if they mean the same", units, theirs);
  if (modern(first.time().calendar) != modern(other.time().calendar))
    return std::format("calendars: {} against {}", calendar_name(first.time().calendar),
                       calendar_name(other.time().calendar));
  if (first.swath().has_value() != other.swath().has_value()) return "kind: one is a swath, and the other a grid";
  if (first.swath()) return "";
  const Window window = Window::of(other.header().layout, header_scan.bounds);
  const std::string how = window.empty() ? "one misses the box" : grid_difference(requested, window.layout);
  return how.empty() ? "" : std::format("grids: {}; leave one out, or add it as another sensor", how);
}

/// What one pass over the headers has found on this rank.
struct LocalScanResult {
  std::vector<Record> records;
  std::vector<FileMetadata> metadata;
  std::vector<double> times;
  std::vector<Index> bad_files;
  std::vector<std::string> errors;
  std::vector<std::string> differences;
};

FileMetadata read_file_metadata(const Granule& granule, Index file, const CubeRequest& request) {
  const RasterHeader& header = granule.header();
  const std::optional<Swath>& swath = granule.swath();
  return {file,
          granule.period_length(),
          header.chunk[0],
          header.packing.double_precision,
          granule.has_flags(),
          granule.get_ancillaries().get_available(),
          granule.globals().number("halocline_interval_level").value_or(0),
          header.packing.range,
          swath && !request.box ? swath->footprint() : Footprint()};
}

/// A file can be left out only if its damage is found before any of it is used.
void read_through(const Granule& granule, const HeaderScan& header_scan) {
  const RasterHeader& header = granule.header();
  const Window window = Window::of(header.layout, header_scan.bounds);
  Removals ignored;
  for (const Range& columns : window.columns) {
    for (const Block& block :
         header.blocks({{0, header.records()}, {window.rows.first, window.rows.last, columns.first, columns.last}})) {
      granule.decode(granule.load(block), header.box(), ignored, [](Index, const Reading&) {});
      if (const std::optional<Swath>& swath = granule.swath()) std::ignore = swath->centres(block.box);
    }
  }
}

bool stays_reference(const HeaderScan& header_scan, const CubeRequest& request) {
  const auto selected = [&](double time) { return is_selected(*header_scan.reference, time, request); };
  return header_scan.metadata.empty() && !request.skip_bad_files &&
         std::ranges::any_of(header_scan.reference->time().days, selected);
}

LocalScanResult read_headers(const mpi::Communicator& world, const HeaderScan& header_scan, const CubeRequest& request,
                             const std::function<HeaderScan::Visit(const HeaderScan&)>& plan_visit) {
  const RasterHeader& reference = header_scan.reference->header();
  const Window requested = Window::of(reference.layout, header_scan.bounds);
  if (requested.empty()) fail("no pixel of {} lies in the box; --bbox is W,S,E,N in degrees", reference.file);
  const HeaderScan::Visit visit = stays_reference(header_scan, request) ? plan_visit(header_scan) : HeaderScan::Visit();
  std::optional<Progress> progress;
  if (visit) progress.emplace("reading " + reference.name, ceil_div(std::ssize(header_scan.files), world.size()));
  LocalScanResult found;
  std::mutex adding;
  const auto examine = [&](Index file) {
    const auto granule =
        file == header_scan.reference_file ? header_scan.reference : open_dated(header_scan, file, request);
    const std::string& name = granule->header().file;
    std::vector<Record> records;
    const std::vector<double>& days = granule->time().days;
    for (Index record = 0; record < std::ssize(days); ++record) {
      if (is_selected(*granule, days[record], request)) records.push_back({file, record, days[record]});
    }
    const bool used = !records.empty();
    const std::string how =
        used && granule != header_scan.reference ? difference(header_scan, requested.layout, *granule) : "";
    if (used && request.skip_bad_files) read_through(*granule, header_scan);
    if (used && how.empty() && visit) visit(*granule);
    FileMetadata metadata = used ? read_file_metadata(*granule, file, request) : FileMetadata();
    metadata.like_reference = granule != header_scan.reference && header_scan.reference->is_stored_like(*granule);
    const std::scoped_lock lock(adding);
    found.times.insert(found.times.end(), days.begin(), days.end());
    found.records.insert(found.records.end(), records.begin(), records.end());
    if (used) found.metadata.push_back(metadata);
    if (progress) progress->advance();
    if (!how.empty())
      found.differences.push_back(std::format("{} and {} differ in their {}", reference.file, name, how));
  };
  for_my_files(world, std::ssize(header_scan.files), [&](Index file) {
    try {
      examine(file);
    } catch (const Error& error) {
      const std::scoped_lock lock(adding);
      found.bad_files.push_back(file);
      found.errors.emplace_back(error.what());
    }
  });
  return found;
}

/// `run_and_propagate_errors` would drop the type of a `NoImagesError`. Collective.
std::vector<VariablePath> list_files_on_all_ranks(const mpi::Communicator& world, const CubeRequest& request) {
  std::vector<VariablePath> files;
  std::vector<std::string> absences;
  world.run_and_propagate_errors([&] {
    try {
      files = list_files(request.inputs, request.variable);
    } catch (const NoImagesError& error) {
      absences.emplace_back(error.what());
    }
  });
  absences = gather_texts(world, absences);
  if (!absences.empty()) throw NoImagesError(absences.front());
  return files;
}

void refuse_or_skip(const mpi::Communicator& world, const LocalScanResult& found, const CubeRequest& request,
                    HeaderScan& header_scan) {
  std::vector<Index> bad = world.all_gather(found.bad_files);
  std::vector<std::string> errors = gather_texts(world, found.errors);
  if (bad.empty()) return;
  const std::string first = errors[std::ranges::min_element(bad) - bad.begin()];
  if (bad.size() == header_scan.files.size()) fail("{}", first);
  if (!request.skip_bad_files) {
    fail("{}. --skip-bad-files goes on without it{}", first,
         bad.size() > 1 ? std::format(" and {} more that cannot be used", bad.size() - 1) : "");
  }
  std::ranges::sort(bad);
  std::ranges::sort(errors);
  for (const std::string& error : errors) log_info("skipping a file: {}", error);
  for (const Index file : bad) header_scan.skipped.push_back(header_scan.files[file].file.string());
}

}  // namespace

void for_my_files(const mpi::Communicator& world, Index count, const std::function<void(Index)>& use) {
  std::atomic<Index> next = world.rank();
  parallel_for(std::min(thread_count(), count), [&](Index) {
    try {
      for (Index file = next.fetch_add(world.size()); file < count; file = next.fetch_add(world.size())) use(file);
    } catch (...) {
      next = count;
      throw;
    }
  });
}

std::vector<std::string> gather_texts(const mpi::Communicator& world, const std::vector<std::string>& mine) {
  std::vector<char> letters;
  for (const std::string& text : mine) letters.insert(letters.end(), text.c_str(), text.c_str() + text.size() + 1);
  letters = world.all_gather(letters);
  return split({letters.data(), letters.size()}, {"\0", 1});
}

HeaderScan HeaderScan::of(const mpi::Communicator& world, const CubeRequest& request,
                          const std::function<Visit(const HeaderScan&)>& plan_visit) {
  HeaderScan header_scan;
  LocalScanResult found;
  const auto compare_with = [&](Index first) {
    world.run_and_propagate_errors([&] {
      open_reference(header_scan, first, request);
      found = read_headers(world, header_scan, request, plan_visit);
    });
    header_scan.metadata = world.all_gather(found.metadata);
    std::ranges::sort(header_scan.metadata, {}, &FileMetadata::file);
  };
  header_scan.files = list_files_on_all_ranks(world, request);
  compare_with(0);
  // What lies outside the period, or is left out, sets no standard for the rest.
  if (!header_scan.metadata.empty() && header_scan.metadata.front().file != header_scan.reference_file) {
    if (world.sum(std::ssize(found.differences)) > 0) {
      compare_with(header_scan.metadata.front().file);
    } else {
      // Those that were like the old reference are like the new one, if it was itself.
      const bool alike = header_scan.metadata.front().like_reference;
      for (FileMetadata& metadata : header_scan.metadata) metadata.like_reference &= alike;
      header_scan.metadata.front().like_reference = false;
      world.run_and_propagate_errors([&] { open_reference(header_scan, header_scan.metadata.front().file, request); });
    }
  }
  refuse_or_skip(world, found, request, header_scan);
  if (const auto differences = gather_texts(world, found.differences); !differences.empty())
    fail("{}", std::ranges::min(differences));

  header_scan.times = world.all_gather(found.times);
  std::ranges::sort(header_scan.times);
  const auto same_second = [](double a, double b) { return b - a < 0.5 / 86400; };
  header_scan.times.erase(std::ranges::unique(header_scan.times, same_second).begin(), header_scan.times.end());
  header_scan.records = world.all_gather(found.records);
  std::ranges::sort(header_scan.records, {}, [](const Record& at) { return std::tuple(at.time, at.file, at.record); });
  if (header_scan.records.empty()) {
    const Calendar calendar = header_scan.reference->time().calendar;
    throw NoImagesError(std::format("no date of {} lies in the period; they run from {:.10} to {:.10}",
                                    request.inputs.front(), format_time(calendar, header_scan.times.front()),
                                    format_time(calendar, header_scan.times.back())));
  }
  return header_scan;
}

}  // namespace halocline::io
