#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "decomposition/memory/resources.h"
#include "io/ingest/cube_reader.h"

namespace halocline::jobs {

/// The options of every command that reads a cube.
struct InputOptions {
  io::CubeRequest cube;
  io::MaskRequest mask;
  Limits limits;
  /// False for `--screen none`.
  bool screen = true;

  /// For a command that streams the cube, and so has no outlier test.
  [[nodiscard]] io::CubeRequest get_streaming_request() const {
    io::CubeRequest request = cube;
    if (screen) request.screening = io::CodeScreening::all;
    return request;
  }
  /// Every file that is read, so that no output replaces one.
  [[nodiscard]] std::vector<std::filesystem::path> files() const;
};

/// Scratch files go beside `output` unless the options name a directory: a temporary directory is often in memory.
/// Collective.
Resources resources_for(const mpi::Communicator& world, Limits limits, const std::filesystem::path& output);

/// The global attributes of an output that say what was read. `of_sources` is a catalogue's provenance.
io::Attributes record_of_reading(const std::string& command, const InputOptions& options,
                                 const io::Attributes& of_sources);

/// Logs what is about to be read.
void announce(const mpi::Communicator& world, const io::Catalogue& catalogue);

/// Calls `read`, and again with each undeclared missing-value code that the screening finds. Collective.
void read_with_screening(io::CubeRequest request, const std::function<void(const io::CubeRequest&)>& read);

/// Collective.
io::Cube load_cube(const mpi::Communicator& world, const Resources& resources, const io::CubeRequest& request,
                   const io::MaskRequest& mask = {});

/// The day of a date, as in 2021-03-04.
std::string date_text(const TimeAxis& time, Index date);

/// The dates from `FIRST/LAST`, in whole days. Fails if there are none. `option` is for messages.
Range dates_within(const TimeAxis& time, const std::string& period, const std::string& option);

}  // namespace halocline::jobs
