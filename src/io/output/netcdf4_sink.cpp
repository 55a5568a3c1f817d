#include <fcntl.h>
#include <hdf5.h>

#include <array>
#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/error.h"
#include "core/parallel.h"
#include "io/fs/checksum.h"
#include "io/fs/deflate.h"
#include "io/netcdf/hdf5_chunks.h"
#include "io/output/chunk_sink.h"

namespace halocline::io {
namespace {

/// Travels in front of each deflated chunk.
struct ChunkHeader {
  std::array<hsize_t, 8> start;
  std::size_t size;
  std::uint64_t checksum;
};

/// The datasets of a netCDF-4 file, whose chunks are moved without passing through HDF5's filters.
class RawChunks {
 public:
  RawChunks(const StagedFile& staged, unsigned access) : staged_(&staged) {
    H5Eset_auto2(H5E_DEFAULT, nullptr, nullptr);
    file_ = checked(H5Fopen(staged.path().c_str(), access, H5P_DEFAULT));
  }
  RawChunks(const RawChunks&) = delete;
  RawChunks& operator=(const RawChunks&) = delete;
  ~RawChunks() {
    for (const auto& [name, dataset] : datasets_) H5Dclose(dataset);
    H5Fclose(file_);
  }

  void write(const std::string& name, const ChunkHeader& chunk_header, const std::byte* bytes) {
    checked(H5Dwrite_chunk(dataset(name), H5P_DEFAULT, 0, chunk_header.start.data(), chunk_header.size, bytes));
    // Sending pages to the disk while the run goes on leaves little for the final sync to wait for.
    constexpr std::size_t kWriteBackBytes = 8U << 20U;
    unflushed_ += chunk_header.size;
    if (unflushed_ < kWriteBackBytes) return;
    unflushed_ = 0;
    void* descriptor = nullptr;
    checked(H5Fget_vfd_handle(file_, H5P_DEFAULT, &descriptor));
    sync_file_range(*static_cast<int*>(descriptor), 0, 0, SYNC_FILE_RANGE_WRITE);
  }

  void read(const std::string& name, const ChunkHeader& chunk_header, std::vector<std::byte>& bytes) {
    const std::vector<Index> start(chunk_header.start.begin(), chunk_header.start.end());
    checked(read_raw_chunk(dataset(name), start, bytes) ? 0 : -1);
  }

  void flush() { checked(H5Fflush(file_, H5F_SCOPE_GLOBAL)); }

 private:
  template <class Status>
  Status checked(Status status) const {  // NOLINT(modernize-use-nodiscard): most statuses hold nothing more.
    if (status < 0) fail("cannot write {}: HDF5 failed; check that the disk has room", staged_->name());
    return status;
  }

  hid_t dataset(const std::string& name) {
    if (!datasets_.contains(name)) datasets_.emplace(name, checked(H5Dopen2(file_, name.c_str(), H5P_DEFAULT)));
    return datasets_.at(name);
  }

  const StagedFile* staged_;
  hid_t file_ = H5I_INVALID_HID;
  std::map<std::string, hid_t> datasets_;
  std::size_t unflushed_ = 0;
};

class Netcdf4Sink final : public ChunkSink {
 public:
  Netcdf4Sink(const mpi::Communicator& world, const StagedFile& staged, int compression)
      : world_(world), staged_(&staged), compression_(compression) {
    world.run_and_propagate_errors([&] {
      if (world.is_root()) file_.emplace(staged, H5F_ACC_RDWR);
    });
  }

  void encode(const Variable& variable, std::span<Chunk> chunks) override {
    const Index width = get_size(variable.type.value_or(NumberType::float32));
    parallel_for(1 + std::ssize(chunks), [&](Index task) {
      if (task == 0) return append_held();
      chunks[task - 1].bytes = shuffle_and_deflate(chunks[task - 1].bytes, width, compression_);
    });
  }

  void write(const Variable& variable, std::span<const Chunk> chunks) override {
    append_held();
    std::vector<ChunkHeader>& chunk_headers = chunk_headers_[variable.path];
    for (const Chunk& chunk : chunks) {
      ChunkHeader chunk_header{.start = {}, .size = chunk.bytes.size(), .checksum = compute_checksum(chunk.bytes)};
      for (std::size_t axis = 0; axis < chunk.start.size(); ++axis) chunk_header.start.at(axis) = chunk.start[axis];
      chunk_headers.push_back(chunk_header);
      const auto header = std::as_bytes(std::span(&chunk_header, 1));
      send_buffer_.insert(send_buffer_.end(), header.begin(), header.end());
      send_buffer_.insert(send_buffer_.end(), chunk.bytes.begin(), chunk.bytes.end());
    }
    held_variable_ = variable.path;
    if (world_.size() == 1) return;
    world_.stream_to_root(send_buffer_, [&](std::span<const std::byte> received) { append(variable.path, received); });
    send_buffer_.clear();
  }

  void finish() override {
    world_.run_and_propagate_errors([&] {
      if (!file_) return;
      append_held();
      file_->flush();
      file_.reset();
      staged_->sync();
    });
    world_.run_and_propagate_errors([&] {
      RawChunks written(*staged_, H5F_ACC_RDONLY);
      std::vector<std::byte> bytes;
      for (const auto& [name, chunk_headers] : chunk_headers_) {
        for (const ChunkHeader& chunk_header : chunk_headers) {
          written.read(name, chunk_header, bytes);
          require_checksum(bytes, static_cast<std::uint32_t>(chunk_header.checksum), *staged_);
        }
      }
    });
  }

 private:
  void append_held() {
    append(held_variable_, send_buffer_);
    send_buffer_.clear();
  }

  void append(const std::string& name, std::span<const std::byte> send_buffer) {
    while (file_ && !send_buffer.empty()) {
      ChunkHeader chunk_header{};
      std::memcpy(&chunk_header, send_buffer.data(), sizeof chunk_header);
      file_->write(name, chunk_header, send_buffer.data() + sizeof chunk_header);
      send_buffer = send_buffer.subspan(sizeof chunk_header + chunk_header.size);
    }
  }

  mpi::Communicator world_;
  const StagedFile* staged_;
  int compression_;
  std::optional<RawChunks> file_;
  /// A lone rank holds its chunks back, so that one thread appends them while the others deflate the next.
  std::vector<std::byte> send_buffer_;
  std::string held_variable_;
  /// Of this rank's own chunks, which it reads back.
  std::map<std::string, std::vector<ChunkHeader>> chunk_headers_;
};

}  // namespace

std::unique_ptr<ChunkSink> netcdf4_sink(const mpi::Communicator& world, const StagedFile& file, int compression) {
  return std::make_unique<Netcdf4Sink>(world, file, compression);
}

}  // namespace halocline::io
