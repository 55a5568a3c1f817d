#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "io/netcdf/attributes.h"
#include "mpi/communicator.h"

namespace halocline::io {

enum class Format : std::uint8_t { netcdf4, cdf5 };

struct Dimension {
  std::string name;
  Index length = 0;

  bool operator==(const Dimension&) const = default;
};

struct Variable {
  /// With its groups, as in `geophysical_data/chlor_a`.
  std::string path;
  std::vector<Dimension> dimensions;
  /// Empty for text and compound types.
  std::optional<NumberType> type;
  Attributes attributes;
  /// Empty when the variable is stored in one piece.
  std::vector<Index> chunks;

  /// Without its groups.
  [[nodiscard]] std::string name() const { return path.substr(path.rfind('/') + 1); }
  [[nodiscard]] std::vector<Index> shape() const;
  /// The steps along its first dimension. A scalar has one.
  [[nodiscard]] Range rows() const { return {0, dimensions.empty() ? 1 : dimensions.front().length}; }
};

/// A variable that is small enough to hold whole, such as a coordinate.
struct Array {
  Variable variable;
  std::vector<double> values;
};

class OpenFile;

/// An open netCDF file of any format. Every error names it. Threads may read files at the same time.
class NetcdfFile {
 public:
  /// Opens for reading. Refuses a file that is cut short, which the library would read as zeros.
  static NetcdfFile open(const std::filesystem::path& path);
  static NetcdfFile open(OpenFile source);
  /// `shown_name` stands for the file in messages.
  static NetcdfFile create(const std::filesystem::path& path, Format format, std::string shown_name);
  /// Opens a CDF-5 file for all ranks to write to, through PnetCDF. Collective.
  static NetcdfFile open_for_writing(const mpi::Communicator& world, const std::filesystem::path& path,
                                     std::string shown_name);

  NetcdfFile(NetcdfFile&& other) noexcept;
  NetcdfFile& operator=(NetcdfFile&&) = delete;
  ~NetcdfFile();

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] Attributes global_attributes() const;
  /// Those of all groups.
  [[nodiscard]] std::vector<Variable> variables() const;

  /// Reads values as they are stored.
  void read(const Variable& variable, std::span<const Index> start, std::span<const Index> count,
            std::span<std::byte> values) const;
  [[nodiscard]] std::vector<double> read_all(const Variable& variable) const;
  /// Some steps along the first dimension.
  [[nodiscard]] std::vector<double> read_rows(const Variable& variable, Range rows) const;
  /// Reads a numeric attribute without the rounding of a double.
  [[nodiscard]] std::vector<std::uint64_t> attribute_bits(const Variable& variable, const std::string& name) const;

  void define_global(const Attributes& attributes);
  /// Also defines its dimensions. In netCDF-4, a variable with chunks is shuffled and deflated.
  void define(const Variable& variable, int compression = 1);
  void end_definitions();

  void write_rows(const Variable& variable, Range rows, std::span<const double> values);
  void write(const Variable& variable, std::span<const Index> start, std::span<const Index> count,
             std::span<const std::byte> values);
  /// Reports what the destructor could not. Collective, if opening was.
  void close();

 private:
  struct Location {
    int group;
    int variable;
  };

  explicit NetcdfFile(std::string name) : name_(std::move(name)) {}
  void check(int status) const;
  [[nodiscard]] Location locate(const Variable& variable) const;
  [[nodiscard]] Attributes attributes_at(Location location) const;
  void put_attributes(Location location, const Attributes& attributes);
  void list_variables(int group, const std::string& prefix, std::vector<Variable>& variables) const;

  std::string name_;
  /// The bytes of a small file that is open for reading.
  std::vector<char> image_;
  /// The library's own handle of a netCDF-4 file that is open for reading.
  std::int64_t hdf5_id_ = -1;
  int id_ = -1;
  Format format_ = Format::netcdf4;
  bool writing_ = false;
  bool collective_ = false;
};

}  // namespace halocline::io
