#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/dineof/dineof_netcdf.h"

namespace halocline::io {

/// The files that a dineof.init asks for. They appear together, once all are complete. The first rank writes them, and
/// only its arguments count. Every call is collective.
class DineofOutputs {
 public:
  enum class Existing : std::uint8_t { replace, add_to };

  /// No output may replace one of `inputs`. New netCDF files get the `global` attributes.
  DineofOutputs(const mpi::Communicator& world, std::vector<std::filesystem::path> inputs, Attributes global,
                Index max_cells);

  /// Fails at once if the name cannot be written, or is taken. All names are reserved before any is defined.
  void reserve(const std::string& name, Existing existing);
  /// The arrays of one file are all defined before any is written.
  void define(const std::string& name, const ArrayDescription& description);
  /// The next whole steps along the slowest dimension.
  void append(const std::string& name, std::span<const double> values);
  void write_text(const std::string& name, std::string_view text);
  void publish();

 private:
  struct File {
    File(const mpi::Communicator& world, const std::filesystem::path& path,
         std::span<const std::filesystem::path> inputs);

    std::filesystem::path place;
    StagedFile staged;
    Existing existing = Existing::add_to;
    /// One empty name, unless the file is netCDF.
    std::vector<std::string> variables;
    std::optional<DineofNetcdf> netcdf;
    std::optional<GherWriter> gher;
  };

  [[nodiscard]] std::list<File>::iterator find(const std::filesystem::path& path);
  void on_root(const std::string& name, const std::function<void(File&, const std::string& variable)>& work);

  mpi::Communicator world_;
  std::vector<std::filesystem::path> inputs_;
  Attributes global_;
  bool large_;
  std::list<File> files_;
};

}  // namespace halocline::io
