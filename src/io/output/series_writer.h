#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <vector>

#include "io/checkpoint/checkpoint_directory.h"
#include "io/output/cube_writer.h"
#include "io/output/output_names.h"

namespace halocline::io {

/// Writes a cube to one file or several, and publishes each as its last date arrives. Finished dates go into
/// checkpoints, and those of a resumed run come back from there.
class SeriesWriter {
 public:
  /// Writes every variable for `records` of one file. Their layers start at `first_layer` of the slab.
  using Part = std::function<void(CubeWriter& writer, Slab records, Index first_layer)>;

  /// The cube's layout has all dates, also those in no file. With `append`, a file that exists keeps its other dates.
  /// `store` must outlive this. Collective.
  SeriesWriter(const mpi::Communicator& world, Tiling tiling, OutputCube cube, std::vector<OutputFile> files,
               CheckpointDirectory& store, bool append);

  /// The dates that `write` must be given, in order.
  [[nodiscard]] std::vector<Index> pending() const;
  /// Collective.
  void write(Slab dates, const Part& part);
  /// Publishes what an earlier run finished but for that. Collective.
  void finish();

 private:
  /// A run of finished dates of the first file that is not yet published, with a log from each rank.
  struct Kept {
    Range dates;
    Index token;
    std::vector<Index> checksums;
  };

  void restore(const Archive& progress);
  void open();
  void publish();
  void start_log(Index first_date);
  void save_progress();
  [[nodiscard]] std::filesystem::path log_path(Index token, Index rank) const;

  mpi::Communicator world_;
  Tiling tiling_;
  OutputCube cube_;
  std::vector<OutputFile> files_;
  CheckpointDirectory* store_;
  bool append_;
  /// The files before this one are published.
  Index current_ = 0;
  std::vector<bool> done_;
  std::vector<Kept> kept_;
  std::unique_ptr<StagedFile> staged_;
  std::unique_ptr<CubeWriter> writer_;
  std::unique_ptr<ChunkLog> log_;
  Kept logged_{};
};

}  // namespace halocline::io
