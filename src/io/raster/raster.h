#pragma once

#include <array>
#include <cstddef>
#include <cstring>
#include <span>
#include <string>
#include <vector>

#include "core/field.h"
#include "core/quantities.h"
#include "io/netcdf/packing.h"
#include "io/raster/cube_layout.h"

namespace halocline::io {

/// Far above any product: the globe at 100 m is 400,000 pixels wide.
constexpr Index kMaxAxisLength = 10'000'000;
constexpr Index kMaxPixels = Index{1} << 34;

/// An axis without a coordinate. Refuses an absurd length.
Axis index_axis(const std::string& file, const std::string& name, Role role, Index length);
void require_sane_size(const std::string& file, Index records, Index height, Index width);

/// Cuts a box into runs of rows that are small enough to hold as doubles.
std::vector<Box> make_bands(const Box& box);

/// Some records of a file, over a box of its ascending grid.
struct Block {
  Range records;
  Box box;
};

/// A block as it is stored, with the steps that walk it in ascending order.
struct RawBlock {
  Block block;
  NumberType type = NumberType::float32;
  std::vector<std::byte> bytes;
  /// In numbers, not bytes.
  Index origin = 0;
  Index record_step = 0;
  Index y_step = 0;
  Index x_step = 0;

  /// Converts one row of stored numbers.
  template <class Out>
  void row(Index record, Index y, std::span<Out> out) const {
    convert(origin + ((record - block.records.first) * record_step) + ((y - block.box.y0) * y_step), x_step, out);
  }

  /// Converts every `stride`th stored number from the `first`.
  template <class Out>
  void convert(Index first, Index stride, std::span<Out> out) const {
    with_type(type, [&]<class T>(T) {
      const auto walk = [&](Index step) {
        for (Index x = 0; x < std::ssize(out); ++x) {
          T stored;
          std::memcpy(&stored, &bytes[(first + (x * step)) * bytes_of<T>], sizeof(T));
          out[x] = static_cast<Out>(stored);  // NOLINT(bugprone-signed-char-misuse): it is a number.
        }
      };
      // The constant step vectorises.
      stride == 1 ? walk(1) : walk(stride);
    });
  }
};

/// What a file says about one variable.
struct RasterHeader {
  std::string file;
  std::string name;
  Attributes attributes;
  Packing packing;
  /// Its time axis is in the order of the file's records, which need not ascend.
  CubeLayout layout;
  /// The records, rows and columns that are compressed together.
  std::array<Index, 3> chunk = {1, 1, 1};
  /// What finds the variable in its file: its name with its groups, or its band.
  std::string path;
  /// In words, the level that was chosen among several.
  std::string level;

  [[nodiscard]] Index records() const { return layout.axis(Role::time).size(); }
  [[nodiscard]] Box box() const { return {0, layout.axis(Role::y).size(), 0, layout.axis(Role::x).size()}; }

  [[nodiscard]] Quantity find_quantity() const;
  /// The records, rows and columns of a block: whole chunks of about a million cells in all, or one chunk.
  [[nodiscard]] std::array<Index, 3> block_shape() const;
  /// The blocks that cover a part of the variable, cut to it.
  [[nodiscard]] std::vector<Block> blocks(const Block& part) const;
  [[nodiscard]] std::vector<Block> blocks() const { return blocks({{0, records()}, box()}); }
};

/// One image variable of an open file.
class Raster {
 public:
  virtual ~Raster() = default;

  [[nodiscard]] const RasterHeader& header() const { return header_; }
  [[nodiscard]] virtual RawBlock read(const Block& block) const = 0;
  /// Row by row, with NaN where a value is missing.
  [[nodiscard]] std::vector<double> decoded(Index record, const Box& box) const;

 protected:
  RasterHeader header_;
};

}  // namespace halocline::io
