#include "io/netcdf/hdf5_chunks.h"

#include <hdf5.h>

#include <algorithm>
#include <atomic>
#include <cstring>

#include "core/parallel.h"
#include "io/fs/inflate.h"

namespace halocline::io {
namespace {

/// Owns any kind of HDF5 object.
class Handle {
 public:
  explicit Handle(hid_t id) : id_(id) {}
  Handle(const Handle&) = delete;
  Handle& operator=(const Handle&) = delete;
  ~Handle() {
    const auto lock = lock_netcdf();
    if (id_ >= 0) H5Idec_ref(id_);
  }
  [[nodiscard]] hid_t id() const { return id_; }

 private:
  hid_t id_;
};

struct RawChunk {
  std::vector<Index> start;
  std::vector<std::byte> bytes;
};

/// Steps through all indices from `first` up to `last`, the last axis fastest. False after the final one.
bool advance(std::span<Index> index, std::span<const Index> first, std::span<const Index> last,
             std::span<const Index> step) {
  for (std::size_t axis = index.size(); axis-- > 0;) {
    index[axis] += step[axis];
    if (index[axis] < last[axis]) return true;
    index[axis] = first[axis];
  }
  return false;
}

std::vector<H5Z_filter_t> get_filters(hid_t dataset) {
  const Handle creation(H5Dget_create_plist(dataset));
  std::vector<H5Z_filter_t> filters(std::max(0, H5Pget_nfilters(creation.id())));
  for (unsigned i = 0; i < filters.size(); ++i)
    filters[i] = H5Pget_filter2(creation.id(), i, nullptr, nullptr, nullptr, 0, nullptr, nullptr);
  return filters;
}

std::vector<hid_t> open_files() {
  std::vector<hid_t> files(std::max<ssize_t>(0, H5Fget_obj_count(H5F_OBJ_ALL, H5F_OBJ_FILE)));
  if (!files.empty()) H5Fget_obj_ids(H5F_OBJ_ALL, H5F_OBJ_FILE, files.size(), files.data());
  return files;
}

/// Copies the part of an inflated chunk that lies between `start` and `end`.
void copy_part(std::span<const std::byte> chunk, std::span<const Index> corner, std::span<const Index> shape,
               std::span<const Index> start, std::span<const Index> end, Index width, std::span<std::byte> values) {
  const std::size_t rank = shape.size();
  std::vector<Index> first(rank);
  std::vector<Index> last(rank);
  for (std::size_t axis = 0; axis < rank; ++axis) {
    first[axis] = std::max(start[axis], corner[axis]);
    last[axis] = std::min(end[axis], corner[axis] + shape[axis]);
  }
  std::vector<Index> step(rank, 1);
  step.back() = last.back() - first.back();
  std::vector<Index> index = first;
  do {
    Index from = 0;
    Index to = 0;
    for (std::size_t axis = 0; axis < rank; ++axis) {
      from = (from * shape[axis]) + index[axis] - corner[axis];
      to = (to * (end[axis] - start[axis])) + index[axis] - start[axis];
    }
    std::memcpy(&values[to * width], &chunk[from * width], step.back() * width);
  } while (advance(index, first, last, step));
}

}  // namespace

std::unique_lock<std::recursive_mutex> lock_netcdf() {
  static std::recursive_mutex library;
  std::unique_lock lock(library);
  // HDF5 prints its errors on each thread that has not told it otherwise.
  [[maybe_unused]] thread_local const herr_t silenced = H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
  return lock;
}

bool read_raw_chunk(std::int64_t dataset, std::span<const Index> start, std::vector<std::byte>& bytes) {
  const std::vector<hsize_t> corner(start.begin(), start.end());
  hsize_t stored = 0;
  constexpr hsize_t kMaxChunkSize = hsize_t{1} << 32U;
  if (H5Dget_chunk_storage_size(dataset, corner.data(), &stored) < 0 || stored == 0 || stored > kMaxChunkSize)
    return false;
  bytes.resize(stored);
  std::uint32_t skipped_filters = 0;
#if H5_VERSION_GE(2, 0, 0)
  std::size_t room = bytes.size();
  const herr_t status = H5Dread_chunk2(dataset, H5P_DEFAULT, corner.data(), &skipped_filters, bytes.data(), &room);
#else
  const herr_t status = H5Dread_chunk(dataset, H5P_DEFAULT, corner.data(), &skipped_filters, bytes.data());
#endif
  return status >= 0 && skipped_filters == 0;
}

std::int64_t hdf5_file_opened_by(const std::function<void()>& open) {
  const std::vector<hid_t> before = open_files();
  open();
  for (const hid_t file : open_files()) {
    if (!std::ranges::contains(before, file)) return file;
  }
  return -1;
}

bool read_deflated(const std::filesystem::path& path, const Variable& variable, std::span<const Index> start,
                   std::span<const Index> count, std::span<std::byte> values) {
  auto lock = lock_netcdf();
  const Handle file(H5Fopen(path.c_str(), H5F_ACC_RDONLY, H5P_DEFAULT));
  lock.unlock();
  return read_deflated(file.id(), variable, start, count, values);
}

bool read_deflated(std::int64_t file, const Variable& variable, std::span<const Index> start,
                   std::span<const Index> count, std::span<std::byte> values) {
  const std::vector<Index>& shape = variable.chunks;
  if (shape.empty() || !variable.type) return false;
  const Index width = get_size(*variable.type);
  std::vector<Index> first;
  std::vector<Index> end;
  Index chunk_bytes = width;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    first.push_back(start[axis] - (start[axis] % shape[axis]));
    end.push_back(start[axis] + count[axis]);
    chunk_bytes *= shape[axis];
  }

  std::vector<RawChunk> chunks;
  bool shuffled = false;
  {
    const auto lock = lock_netcdf();
    const Handle dataset(H5Dopen2(file, variable.path.c_str(), H5P_DEFAULT));
    const Handle type(H5Dget_type(dataset.id()));
    const std::vector<H5Z_filter_t> filters = get_filters(dataset.id());
    shuffled = filters == std::vector{H5Z_FILTER_SHUFFLE, H5Z_FILTER_DEFLATE};
    if (!shuffled && filters != std::vector{H5Z_FILTER_DEFLATE}) return false;
    if (width > 1 && H5Tget_order(type.id()) != H5Tget_order(H5T_NATIVE_INT)) return false;
    std::vector<Index> corner = first;
    do {
      if (!read_raw_chunk(dataset.id(), corner, chunks.emplace_back(corner).bytes)) return false;
    } while (advance(corner, first, end, shape));
  }

  std::atomic<bool> whole = true;
  parallel_ranges(std::ssize(chunks), 1 + (65536 / chunk_bytes), [&](Range part) {
    std::vector<std::byte> chunk(chunk_bytes);
    for (const RawChunk& raw : std::span(chunks).subspan(part.first, part.size())) {
      if (!inflate_and_unshuffle(raw.bytes, shuffled ? width : 1, chunk)) whole = false;
      copy_part(chunk, raw.start, shape, start, end, width, values);
    }
  });
  return whole;
}

}  // namespace halocline::io
