#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "io/fs/checksum.h"
#include "io/output/chunk_sink.h"

namespace halocline::io {
namespace {

class Cdf5Sink final : public ChunkSink {
 public:
  Cdf5Sink(const mpi::Communicator& world, const StagedFile& staged)
      : world_(world), staged_(&staged), file_(NetcdfFile::open_for_writing(world, staged.path(), staged.name())) {}

  void write(const Variable& variable, std::span<const Chunk> chunks) override {
    world_.run_and_propagate_errors([&] {
      for (const Chunk& chunk : chunks) {
        file_.write(variable, chunk.start, chunk.count, chunk.bytes);
        chunk_headers_.push_back(
            {&variable, chunk.start, chunk.count, chunk.bytes.size(), compute_checksum(chunk.bytes)});
      }
    });
  }

  void finish() override {
    file_.close();
    world_.run_and_propagate_errors([&] { staged_->sync(); });
    world_.run_and_propagate_errors([&] {
      const NetcdfFile written = NetcdfFile::open(staged_->path());
      std::vector<std::byte> bytes;
      for (const ChunkHeader& chunk_header : chunk_headers_) {
        bytes.resize(chunk_header.size);
        written.read(*chunk_header.variable, chunk_header.start, chunk_header.count, bytes);
        require_checksum(bytes, chunk_header.checksum, *staged_);
      }
    });
  }

 private:
  struct ChunkHeader {
    const Variable* variable;
    std::vector<Index> start;
    std::vector<Index> count;
    std::size_t size;
    std::uint32_t checksum;
  };

  mpi::Communicator world_;
  const StagedFile* staged_;
  NetcdfFile file_;
  std::vector<ChunkHeader> chunk_headers_;
};

}  // namespace

std::unique_ptr<ChunkSink> cdf5_sink(const mpi::Communicator& world, const StagedFile& file) {
  return std::make_unique<Cdf5Sink>(world, file);
}

}  // namespace halocline::io
