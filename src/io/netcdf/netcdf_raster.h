#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "io/ingest/cube_request.h"
#include "io/netcdf/cf_variables.h"
#include "io/raster/raster.h"

namespace halocline::io {

/// One image variable of an open netCDF file, in any axis order and direction, at one depth.
class NetcdfRaster final : public Raster {
 public:
  /// `file` must outlive this.
  NetcdfRaster(const NetcdfFile& file, const CfVariables& variables, const Variable& variable, const Depth& depth = {},
               bool with_companions = true);

  [[nodiscard]] RawBlock read(const Block& block) const override;

  /// Whether the same bytes in the other's file mean the same values at the same places.
  [[nodiscard]] bool is_stored_like(const NetcdfRaster& other) const;
  /// Reads from a file that is stored like this one, without the cost of opening it as netCDF. Empty if it cannot.
  [[nodiscard]] std::optional<RawBlock> read_from(const std::filesystem::path& twin, const Block& block) const;

 private:
  /// A block that is yet to be read, and where it lies in the variable.
  struct Hyperslab {
    RawBlock raw;
    std::vector<Index> start;
    std::vector<Index> count;
  };

  [[nodiscard]] Hyperslab locate(const Block& block, Index level) const;
  void choose_level(Axis& axis, const Depth& depth);
  [[nodiscard]] RawBlock read_level(const Block& block, Index level) const;

  const NetcdfFile* file_;
  Variable variable_;
  std::vector<Role> roles_;
  /// From the surface down. Each cell takes the last that has a value.
  std::vector<Index> levels_ = {0};
};

}  // namespace halocline::io
