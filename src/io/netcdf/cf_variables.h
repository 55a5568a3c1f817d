#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/netcdf/netcdf_file.h"
#include "io/raster/cube_layout.h"

namespace halocline::io {

/// The variables of one file, and what the CF conventions and common habit say they are.
class CfVariables {
 public:
  CfVariables() = default;
  explicit CfVariables(const NetcdfFile& file) : file_name_(file.name()), variables_(file.variables()) {}

  [[nodiscard]] const std::vector<Variable>& all() const { return variables_; }

  /// By its path, or by its bare name in any group. Null if there is none.
  [[nodiscard]] const Variable* find(std::string_view name) const;
  /// The variable that gives a dimension's values. Null if there is none.
  [[nodiscard]] const Variable* coordinate(const Dimension& dimension) const;

  /// The role of each dimension. Those that nothing identifies are taken in the order time, y, x.
  [[nodiscard]] std::vector<Role> roles(const Variable& variable) const;

  /// Whether a variable is an image of this shape.
  [[nodiscard]] bool lies_on(const Variable& variable, const Box& image) const;

  /// The named image variable or, with no name, the only one that is not ancillary.
  [[nodiscard]] const Variable& data_variable(const std::string& name) const;
  /// The named image variable or, with no name, the one that looks like a mask.
  [[nodiscard]] const Variable& mask_variable(const std::string& name) const;

 private:
  [[nodiscard]] bool is_image(const Variable& variable) const;
  [[nodiscard]] bool is_ancillary(const Variable& variable) const;
  [[nodiscard]] std::vector<std::string> images() const;
  [[nodiscard]] const Variable& named_image(const std::string& name) const;

  std::string file_name_;
  std::vector<Variable> variables_;
};

/// y for a latitude, x for a longitude, and otherwise empty.
std::optional<Role> degrees_role(const Variable& variable);

bool is_ice_concentration(const Variable& variable);

/// GOCI's HDF-EOS files have no CF attributes.
bool is_goci_image(const Variable& variable);

/// What a coordinate measures, by its attributes, or else by `name`. Empty if they do not say.
std::optional<Role> get_role(const std::string& name, const Attributes& attributes);

}  // namespace halocline::io
