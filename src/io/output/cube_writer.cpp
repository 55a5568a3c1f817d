#include "io/output/cube_writer.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <span>
#include <utility>

#include "core/parallel.h"

namespace halocline::io {
namespace {

/// The rows and columns of a chunk. It holds one date, so that any slab is made of whole chunks.
std::pair<Index, Index> chunk_shape(const Box& grid, Format format, Index side) {
  const auto even_part = [](Index length, Index most) { return ceil_div(length, ceil_div(length, most)); };
  // CDF-5 has no chunks of its own, and whole rows lie together in it.
  const Index width = format == Format::cdf5 ? grid.width() : even_part(grid.width(), side);
  return {even_part(grid.height(), ceil_div(side * side, width)), width};
}

Variable definition(const OutputVariable& output, const CubeLayout& layout, Index chunk_height, Index chunk_width) {
  Variable variable{output.name, {}, output.type, output.attributes, {}};
  for (const Axis& axis : layout.axes) {
    if (!output.timed && axis.role != Role::y && axis.role != Role::x) continue;
    variable.dimensions.push_back({axis.name, axis.size()});
    variable.chunks.push_back(std::array<Index, 4>{1, chunk_height, chunk_width, 1}.at(std::to_underlying(axis.role)));
  }
  return variable;
}

void write_header(const StagedFile& staged, const OutputCube& cube, std::span<const Variable> variables) {
  NetcdfFile file = NetcdfFile::create(staged.path(), cube.format, staged.name());
  const std::vector<Companion> coordinates = cube.layout.coordinates();
  file.define_global(cube.attributes);
  for (const Companion& coordinate : coordinates) file.define(coordinate.variable);
  for (const Variable& variable : variables) file.define(variable, cube.chunks.compression);
  file.end_definitions();
  for (const auto& [variable, scan] : coordinates)
    scan(variable.rows(), [&](Range rows, std::span<const double> values) { file.write_rows(variable, rows, values); });
  file.close();
}

}  // namespace

CubeWriter::CubeWriter(const mpi::Communicator& world, Tiling tiling, StagedFile& file, OutputCube cube)
    : world_(world), tiling_(std::move(tiling)), file_(&file), cube_(std::move(cube)) {
  const Box& grid = tiling_.grid;
  const auto [height, width] = chunk_shape(grid, cube_.format, cube_.chunks.side);
  for (Index y = 0; y < grid.y1; y += height) {
    for (Index x = 0; x < grid.x1; x += width) {
      const Range rows = cube_.layout.axis(Role::y).mirrored({y, std::min(grid.y1, y + height)});
      const Range columns = cube_.layout.axis(Role::x).mirrored({x, std::min(grid.x1, x + width)});
      chunk_boxes_.push_back({rows.first, rows.last, columns.first, columns.last});
    }
  }
  for (const OutputVariable& output : cube_.variables)
    variables_.push_back(definition(output, cube_.layout, height, width));
  world.run_and_propagate_errors([&] {
    if (world.is_root()) write_header(file, cube_, variables_);
  });
  sink_ = cube_.format == Format::cdf5 ? cdf5_sink(world, file) : netcdf4_sink(world, file, cube_.chunks.compression);
}

template <class T>
Chunk CubeWriter::in_file_order(const Variable& variable, Index date, const Field<T>& image) const {
  const Box& box = image.box();
  const std::array<Range, 4> ranges = {Range{date, date + 1}, {box.y0, box.y1}, {box.x0, box.x1}, {0, 1}};
  const std::size_t rank = variable.dimensions.size();
  Chunk chunk{.start = std::vector<Index>(rank), .count = std::vector<Index>(rank), .bytes = {}};
  std::array<Index, 4> steps{};
  Index origin = 0;
  Index size = 1;
  for (std::size_t i = rank; i-- > 0;) {
    const Axis& axis = *std::ranges::find(cube_.layout.axes, variable.dimensions[i].name, &Axis::name);
    const auto role = std::to_underlying(axis.role);
    chunk.start[i] = axis.mirrored(ranges.at(role)).first;
    chunk.count[i] = ranges.at(role).size();
    steps.at(role) = axis.descending ? -size : size;
    if (axis.descending) origin += (chunk.count[i] - 1) * size;
    size *= cube_.format == Format::cdf5 ? chunk.count[i] : variable.chunks[i];
  }
  chunk.bytes.resize(size * bytes_of<T>);
  for (Index y = box.y0; y < box.y1; ++y) {
    const std::span<const T> row = image.row(0, y);
    const Index first = origin + ((y - box.y0) * steps[1]);
    // Only a row that runs the file's way can be copied in one go.
    const Index run = steps[2] == 1 ? box.width() : 1;
    for (Index x = 0; x < box.width(); x += run) {
      std::memcpy(&chunk.bytes[(first + (x * steps[2])) * bytes_of<T>], &row[x], run * sizeof(T));
    }
  }
  return chunk;
}

template <class T>
void CubeWriter::write(const std::string& variable, Slab dates, const Field<T>& field, Index first_layer) {
  const Variable& defined = *std::ranges::find(variables_, variable, &Variable::path);
  const auto outside = static_cast<T>(defined.attributes.number("_FillValue").value_or(0));

  struct Owned {
    Index layer;
    Box box;
    /// Where this chunk's piece starts in each rank's message.
    std::vector<Index> offsets;
  };
  std::vector<Owned> owned;
  std::vector<Index> offsets(world_.size());
  std::vector<std::vector<T>> outgoing(world_.size());
  for (Index layer = first_layer; layer < first_layer + std::ssize(dates); ++layer) {
    for (const Box& box : chunk_boxes_) {
      const Index owner = chunks_written_++ % world_.size();
      if (owner != world_.rank()) {
        field.pack(layer, box.intersect(field.box()), outgoing[owner]);
        continue;
      }
      owned.push_back({layer, box, offsets});
      for (int rank = 0; rank < world_.size(); ++rank) offsets[rank] += box.intersect(tiling_.tiles[rank]).area();
    }
  }
  const std::vector<std::vector<T>> incoming = world_.all_to_all(std::move(outgoing));

  std::vector<Chunk> chunks(owned.size());
  parallel_for(std::ssize(owned), [&](Index index) {
    const auto& [layer, box, starts] = owned[index];
    Field<T> image(box, 1, outside);
    for (int rank = 0; rank < world_.size(); ++rank) {
      const Box part = box.intersect(tiling_.tiles[rank]);
      if (rank != world_.rank()) {
        image.unpack(0, part, std::span(incoming[rank]).subspan(starts[rank]));
        continue;
      }
      for (Index y = part.y0; y < part.y1; ++y)
        std::copy_n(&field(layer, y, part.x0), part.width(), &image(0, y, part.x0));
    }
    chunks[index] = in_file_order(defined, dates[layer - first_layer], image);
  });
  sink_->encode(defined, chunks);
  if (log_ != nullptr) world_.run_and_propagate_errors([&] { log_->append(&defined - variables_.data(), chunks); });
  sink_->write(defined, chunks);
}

template void CubeWriter::write(const std::string&, Slab, const Field<std::int8_t>&, Index);
template void CubeWriter::write(const std::string&, Slab, const Field<float>&, Index);
template void CubeWriter::write(const std::string&, Slab, const Field<double>&, Index);

void CubeWriter::replay(std::span<const std::filesystem::path> logs) {
  constexpr Index kBatchBytes = Index{2} << 20;
  std::ifstream log;
  for (Index held = 1; world_.max(held) > 0;) {
    std::vector<std::vector<Chunk>> chunks(variables_.size());
    world_.run_and_propagate_errors([&] {
      for (held = 0; held < kBatchBytes;) {
        if (auto next = next_chunk(log)) {
          held += std::ssize(next->second.bytes);
          chunks.at(next->first).push_back(std::move(next->second));
        } else if (logs.empty()) {
          break;
        } else {
          log = std::ifstream(std::exchange(logs, logs.subspan(1)).front(), std::ios::binary);
        }
      }
    });
    for (std::size_t i = 0; i < variables_.size(); ++i) sink_->write(variables_[i], chunks[i]);
  }
}

void CubeWriter::finish() { sink_->finish(); }

void CubeWriter::commit() {
  finish();
  file_->publish();
}

}  // namespace halocline::io
