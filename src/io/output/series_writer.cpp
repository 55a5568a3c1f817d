#include "io/output/series_writer.h"

#include <algorithm>
#include <filesystem>
#include <format>
#include <memory>
#include <optional>
#include <random>
#include <span>
#include <utility>
#include <vector>

#include "core/log.h"
#include "core/stored_numbers.h"
#include "io/output/cube_append.h"

namespace halocline::io {
namespace {

namespace fs = std::filesystem;

constexpr const char* kProgress = "dates";

}  // namespace

SeriesWriter::SeriesWriter(const mpi::Communicator& world, Tiling tiling, OutputCube cube,
                           std::vector<OutputFile> files, CheckpointDirectory& store, bool append)
    : world_(world),
      tiling_(std::move(tiling)),
      cube_(std::move(cube)),
      files_(std::move(files)),
      store_(&store),
      append_(append),
      done_(files_.back().dates.last) {
  world_.run_and_propagate_errors([&] {
    for (const OutputFile& file : files_) {
      if (append_ && world_.is_root() && fs::exists(file.path)) require_appendable(file.path, cube_);
    }
  });
  if (const std::optional<Archive> progress = store.find(kProgress)) restore(*progress);
}

fs::path SeriesWriter::log_path(Index token, Index rank) const {
  return store_->get_path(std::format("{:x}-{}.chunks", token, rank));
}

void SeriesWriter::restore(const Archive& progress) {
  std::error_code ignored;
  if (const fs::path abandoned = progress.text("staged"); abandoned.extension() == ".partial")
    fs::remove(abandoned, ignored);
  const auto published = std::min(stored_index(progress, "published"), std::ssize(files_));
  while (current_ < published && fs::exists(files_[current_].path, ignored)) ++current_;
  current_ = world_.reduced(current_, mpi::Reduction::min);

  for (Index part = 0; current_ == published && progress.has(std::format("kept/{}", part)); ++part) {
    const std::vector<Index> numbers = progress.get<Index>(std::format("kept/{}", part));
    Archive::require(numbers.size() > 3 && numbers[0] >= 0 && numbers[1] <= std::ssize(done_), "kept");
    const Kept kept{{numbers[0], numbers[1]}, numbers[2], {numbers.begin() + 3, numbers.end()}};
    Index damaged = 0;
    for (Index rank = world_.rank(); rank < std::ssize(kept.checksums); rank += world_.size()) {
      damaged += checksum_of_log(log_path(kept.token, rank)) == kept.checksums[rank] ? 0 : 1;
    }
    // Later parts leave out the dates that were already done, so they fall with an earlier one.
    if (world_.sum(damaged) > 0) break;
    kept_.push_back(kept);
    std::fill(done_.begin() + kept.dates.first, done_.begin() + kept.dates.last, true);
  }
  log_info("{} of {} dates are left to fill", pending().size(), files_.back().dates.last - files_.front().dates.first);
}

std::vector<Index> SeriesWriter::pending() const {
  if (current_ == std::ssize(files_)) return {};
  std::vector<Index> dates = dates_in({files_[current_].dates.first, std::ssize(done_)});
  std::erase_if(dates, [&](Index date) { return done_[date]; });
  return dates;
}

void SeriesWriter::open() {
  const auto& [path, dates] = files_[current_];
  world_.run_and_propagate_errors([&] {
    if (world_.is_root() && path.has_parent_path()) fs::create_directories(path.parent_path());
  });
  staged_ = std::make_unique<StagedFile>(world_, path, std::span<const fs::path>());
  save_progress();
  OutputCube cube = cube_;
  std::vector<double>& times = cube.layout.axis(Role::time).values;
  times = std::vector(times.begin() + dates.first, times.begin() + dates.last);
  writer_ = std::make_unique<CubeWriter>(world_, tiling_, *staged_, std::move(cube));

  std::vector<fs::path> logs;
  Index turn = 0;
  for (const Kept& kept : kept_) {
    for (Index rank = 0; rank < std::ssize(kept.checksums); ++rank) {
      if (turn++ % world_.size() == world_.rank()) logs.push_back(log_path(kept.token, rank));
    }
  }
  if (!kept_.empty()) writer_->replay(logs);
}

void SeriesWriter::publish() {
  const fs::path& path = files_[current_].path;
  std::error_code ignored;
  if (append_ && world_.max(world_.is_root() && fs::exists(path, ignored) ? 1 : 0) > 0) {
    writer_->finish();
    writer_.reset();
    StagedFile merged(world_, path, {});
    merge_products(world_, path, staged_->path(), cube_, merged);
  } else {
    writer_->commit();
  }
  if (files_.size() == 1) log_info("wrote {}", staged_->name());
  writer_.reset();
  staged_.reset();
  ++current_;
  if (log_) kept_.push_back({logged_.dates, logged_.token, std::vector<Index>(world_.size())});
  log_.reset();
  const std::vector<Kept> spent = std::exchange(kept_, {});
  if (current_ == std::ssize(files_)) return;
  save_progress();
  for (const Kept& kept : spent) {
    for (Index rank = world_.rank(); rank < std::ssize(kept.checksums); rank += world_.size())
      fs::remove(log_path(kept.token, rank), ignored);
  }
}

void SeriesWriter::start_log(Index first_date) {
  logged_ = {{first_date, first_date}, world_.max(std::random_device()()), {}};
  log_ = std::make_unique<ChunkLog>(log_path(logged_.token, world_.rank()));
}

void SeriesWriter::save_progress() {
  if (!store_->active()) return;
  if (log_) {
    Index checksum = 0;
    world_.run_and_propagate_errors([&] { checksum = std::exchange(log_, nullptr)->close(); });
    kept_.push_back({logged_.dates, logged_.token, world_.all_gather(std::vector{checksum})});
  }
  Archive progress;
  progress.put_number("published", static_cast<double>(current_));
  progress.put_text("staged", staged_ ? staged_->path().string() : "");
  for (std::size_t part = 0; part < kept_.size(); ++part) {
    std::vector<Index> numbers = kept_[part].checksums;
    numbers.insert(numbers.begin(), {kept_[part].dates.first, kept_[part].dates.last, kept_[part].token});
    progress.put(std::format("kept/{}", part), numbers);
  }
  store_->save_checkpoint(kProgress, progress);
}

void SeriesWriter::write(Slab dates, const Part& part) {
  for (Index layer = 0; layer < std::ssize(dates);) {
    if (!writer_) open();
    const Range own = files_[current_].dates;
    std::vector<Index> records;
    for (const Index date : dates.subspan(layer)) {
      if (!own.contains(date)) break;
      records.push_back(date - own.first);
      done_[date] = true;
    }
    if (!records.empty()) {
      if (!log_ && store_->active() && own.size() > 1) start_log(dates[layer]);
      writer_->log_to(log_.get());
      part(*writer_, records, layer);
      layer += std::ssize(records);
      logged_.dates.last = dates[layer - 1] + 1;
    }
    if (std::all_of(done_.begin() + own.first, done_.begin() + own.last, std::identity())) publish();
  }
  if (current_ < std::ssize(files_) && store_->is_checkpoint_due()) save_progress();
}

void SeriesWriter::finish() {
  if (current_ < std::ssize(files_)) {
    open();
    publish();
  }
  if (files_.size() > 1)
    log_info("wrote {} files, from {} to {}", files_.size(), files_.front().path.string(), files_.back().path.string());
}

}  // namespace halocline::io
