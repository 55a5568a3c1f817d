#include "io/erddap/erddap_download.h"

#include <algorithm>
#include <array>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <format>
#include <numeric>
#include <optional>
#include <random>
#include <span>
#include <string>
#include <string_view>
#include <utility>

#include "core/log.h"
#include "io/netcdf/cf_variables.h"

namespace halocline::io {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kReplyEnding = ".erddap-v1";

fs::path user_cache() {
  if (const char* cache = std::getenv("XDG_CACHE_HOME"); cache != nullptr && *cache != '\0') return cache;
  if (const char* home = std::getenv("HOME"); home != nullptr && *home != '\0') return fs::path(home) / ".cache";
  fail("there is no home directory for the cache; name a directory with --cache");
}

/// The server snaps each value to its nearest, so a reply need not hold what was asked for.
void require_piece(const fs::path& path, const ErddapQuery& query, const std::vector<ErddapRun>& runs) {
  const NetcdfFile file = NetcdfFile::open(path);
  const CfVariables variables(file);
  std::vector<Index> shape;
  for (std::size_t i = 0; i < runs.size(); ++i) {
    const ErddapAxis& axis = query.axes[i];
    const Variable* values = variables.find(axis.name);
    const auto requested = std::span(axis.values).subspan(runs[i].indices.first, runs[i].indices.size());
    if (values == nullptr || !std::ranges::equal(file.read_all(*values), requested)) fail("another {}", axis.name);
    shape.push_back(std::ssize(requested));
  }
  for (const std::string& name : query.variables) {
    if (variables.find(name) == nullptr || variables.find(name)->shape() != shape) fail("no {}", name);
  }
}

/// Downloads the runs of a query's axes, and halves their dates for as long as the server asks for less.
class Download {
 public:
  Download(ErddapClient& server, const ErddapQuery& query, const ErddapCache& cache)
      : server_(&server), query_(&query), cache_(&cache) {
    // A server opens a file for each date, and times out over many.
    constexpr Index kMaxDates = 32;
    constexpr Index kMaxCells = Index{1} << 23;
    Index cells = std::ssize(query.variables);
    for (std::size_t i = 0; i < query.axes.size(); ++i) {
      const bool is_time = query.axes[i].role == Role::time && !time_;
      if (is_time) time_ = i;
      if (!is_time) cells *= std::ssize(query.axes[i].kept);
    }
    max_dates_ = static_cast<Index>(
        std::bit_floor(static_cast<std::size_t>(std::clamp<Index>(kMaxCells / cells, 1, kMaxDates))));
  }

  std::vector<ErddapPiece> run() {
    std::vector<std::vector<ErddapRun>> parts = {{}};
    for (const ErddapAxis& axis : query_->axes) {
      for (const std::vector<ErddapRun>& before : std::exchange(parts, {})) {
        for (const ErddapRun& run : axis.runs) parts.emplace_back(before).push_back(run);
      }
    }
    const Range dates = get_dates(parts.front());
    Progress progress("fetching", dates.size() * std::ssize(parts));
    // Cuts at fixed places let a longer period reuse the replies for a shorter one.
    const Index step = max_dates_;
    for (Index first = dates.first - (dates.first % step); first < dates.last; first += step) {
      for (const auto& part : parts)
        obtain(on_dates(part, {std::max(first, dates.first), std::min(first + step, dates.last)}), progress);
    }
    if (reused_ > 0) log_info("{} of {} parts were in the cache", reused_, pieces_.size());
    return std::move(pieces_);
  }

 private:
  using Runs = std::vector<ErddapRun>;

  [[nodiscard]] Range get_dates(const Runs& runs) const { return time_ ? runs[*time_].indices : Range{0, 1}; }
  [[nodiscard]] Runs on_dates(Runs runs, Range dates) const {
    if (time_) runs[*time_] = {dates, runs[*time_].offset + dates.first - runs[*time_].indices.first};
    return runs;
  }
  [[nodiscard]] std::array<Runs, 2> halves(const Runs& runs) const {
    const auto [first, last] = get_dates(runs);
    return {on_dates(runs, {first, std::midpoint(first, last)}), on_dates(runs, {std::midpoint(first, last), last})};
  }
  [[nodiscard]] fs::path get_path(const Runs& runs) const {
    return cache_->get_path(server_->base() + query_->text(runs));
  }

  [[nodiscard]] bool is_cached(const Runs& runs) const try {
    require_piece(get_path(runs), *query_, runs);
    return true;
  } catch (const Error&) {
    return false;
  }

  /// Whether an earlier run had to split these dates. It did the first half first.
  [[nodiscard]] bool was_split(const Runs& runs) const {
    return get_dates(runs).size() > 1 && (is_cached(halves(runs)[0]) || was_split(halves(runs)[0]));
  }

  void obtain(const Runs& runs, Progress& progress) {
    const Index dates = get_dates(runs).size();
    const auto check = [&](const fs::path& file) { require_piece(file, *query_, runs); };
    if (is_cached(runs)) {
      ++reused_;
    } else if (dates <= max_dates_ && !was_split(runs) &&
               server_->download(query_->text(runs), cache_->scratch(), check, dates > 1)) {
      fs::rename(cache_->scratch(), get_path(runs));
    } else {
      max_dates_ = std::min(max_dates_, ceil_div(dates, 2));
      for (const Runs& half : halves(runs)) obtain(half, progress);
      return;
    }
    pieces_.push_back({get_path(runs), runs});
    progress.advance(dates);
  }

  ErddapClient* server_;
  const ErddapQuery* query_;
  const ErddapCache* cache_;
  std::optional<std::size_t> time_;
  Index max_dates_ = 1;
  Index reused_ = 0;
  std::vector<ErddapPiece> pieces_;
};

}  // namespace

ErddapCache::ErddapCache(fs::path directory)
    : directory_(directory.empty() ? user_cache() / "halocline/erddap" : std::move(directory)) {
  std::error_code error;
  fs::create_directories(directory_, error);
  if (error)
    fail("cannot make the cache directory {}: {}; name another with --cache", directory_.string(), error.message());
  scratch_ = directory_ / std::format("partial-{:08x}{}", std::random_device()(), kReplyEnding);
  const auto oldest = fs::file_time_type::clock::now() - std::chrono::weeks(1);
  for (const fs::directory_entry& entry : fs::directory_iterator(directory_)) {
    if (entry.path().extension() == kReplyEnding && entry.last_write_time(error) < oldest)
      fs::remove(entry.path(), error);
  }
}

ErddapCache::~ErddapCache() {
  std::error_code ignored;
  fs::remove(scratch_, ignored);
}

fs::path ErddapCache::get_path(const std::string& url) const {
  return directory_ / std::format("{:016x}{}", std::hash<std::string>()(url), kReplyEnding);
}

std::vector<ErddapPiece> download_pieces(ErddapClient& server, const ErddapQuery& query, const ErddapCache& cache) {
  return Download(server, query, cache).run();
}

}  // namespace halocline::io
