#pragma once

#include <array>
#include <filesystem>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/box.h"
#include "io/dineof/dineof_name.h"
#include "io/dineof/gher_file.h"
#include "io/fs/staged_file.h"
#include "io/netcdf/netcdf_file.h"
#include "io/netcdf/packing.h"

namespace halocline::io {

/// DINEOF's mark for land and for missing values.
constexpr double kDineofFill = 9999;

/// The dimensions of an array, slowest first, with what places it on the earth and in time.
struct ArrayDescription {
  std::vector<Dimension> dimensions;
  Attributes attributes;
  std::vector<Array> coordinates;
};

/// An input of dineof.init. Its dimensions count by position alone: x is the fastest, then y, and all slower ones fold
/// into layers.
class DineofArray {
 public:
  /// A file whose name ends in .gz is inflated into `directory`, which all ranks share. Collective.
  DineofArray(const mpi::Communicator& world, std::string_view text, const std::filesystem::path& directory);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] Box box() const { return {0, ranges_[1].size(), 0, ranges_[0].size()}; }
  [[nodiscard]] Index layers() const;
  /// The layers and the rows that are compressed together.
  [[nodiscard]] std::array<Index, 2> chunk() const;
  /// As layers, y and x. Dimensions that the file does not name are called time, y and x.
  [[nodiscard]] ArrayDescription describe() const;

  /// Calls `take(layer, y, values)` for each row, with NaN where a value is missing. Layers are shared out among the
  /// threads, and the rows of each come in order.
  void scan(Range layers, const Box& part, const std::function<void(Index, Index, std::span<const double>)>& take);
  /// With no value taken as missing.
  [[nodiscard]] std::vector<double> read_plain(Range layers, const Box& part);
  [[nodiscard]] std::vector<double> read_all() { return read_plain({0, layers()}, box()); }

 private:
  void open(const std::filesystem::path& path, const DineofName& name);
  /// In the type of the packing.
  [[nodiscard]] std::span<const std::byte> read_stored(Range layers, const Box& part);
  void decode(std::span<const std::byte> stored, const Packing& packing, std::span<double> values) const;
  [[nodiscard]] Array make_subset(const Variable& coordinate) const;

  std::string name_;
  std::optional<StagedFile> inflated_;
  std::optional<NetcdfFile> netcdf_;
  std::optional<GherReader> gher_;
  Variable variable_;
  /// For each dimension, fastest first, and for at least three.
  std::vector<Range> ranges_;
  /// The dimension along which layers follow each other.
  std::size_t layer_axis_ = 2;
  Packing packing_;
  std::vector<double> buffer_;
};

}  // namespace halocline::io
