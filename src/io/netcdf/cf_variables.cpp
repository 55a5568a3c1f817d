#include "io/netcdf/cf_variables.h"

#include <algorithm>
#include <optional>
#include <ranges>
#include <string_view>

#include "core/error.h"
#include "core/text.h"

namespace halocline::io {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> words) {
  return std::ranges::contains(words, word);
}

/// Products seldom declare their ancillary variables, but name them alike.
bool has_ancillary_name(const Variable& variable) {
  const std::vector<std::string> words = split(lowercase(variable.name()), "_ ");
  return std::ranges::any_of(words, [](const std::string& word) {
    return is_one_of(
        word, {"mask",        "landmask", "flag", "flags", "qual", "quality", "qc",   "palette", "error", "err",
               "uncertainty", "unc",      "rmsd", "bias",  "sses", "dtime",   "nobs", "count",   "bnds",  "bounds"});
  });
}

}  // namespace

bool is_ice_concentration(const Variable& variable) {
  return variable.attributes.text("standard_name") == "sea_ice_area_fraction" ||
         is_one_of(variable.name(), {"ice", "sea_ice_fraction", "siconc"});
}

bool is_goci_image(const Variable& variable) { return variable.path.ends_with(" Image Pixel Values"); }

std::optional<Role> degrees_role(const Variable& variable) {
  const std::string name = lowercase(variable.name().substr(0, variable.name().find(' ')));
  const std::string standard = variable.attributes.text("standard_name");
  const std::string units = lowercase(variable.attributes.text("units"));
  if (standard == "latitude" || is_one_of(name, {"lat", "latitude", "nav_lat"}) ||
      is_one_of(units, {"degrees_north", "degree_north"})) {
    return Role::y;
  }
  if (standard == "longitude" || is_one_of(name, {"lon", "longitude", "nav_lon"}) ||
      is_one_of(units, {"degrees_east", "degree_east"})) {
    return Role::x;
  }
  return std::nullopt;
}

std::optional<Role> get_role(const std::string& name, const Attributes& attributes) {
  const std::string units = lowercase(attributes.text("units"));
  const std::string axis = lowercase(attributes.text("axis"));
  const std::string standard = attributes.text("standard_name");
  const bool degrees = units.starts_with("degree");
  if (units.contains(" since ") || axis == "t" || standard == "time") return Role::time;
  if (axis == "y" || is_one_of(standard, {"latitude", "projection_y_coordinate", "grid_latitude"}) ||
      (degrees && (units.ends_with("north") || units.ends_with('n')))) {
    return Role::y;
  }
  if (axis == "x" || is_one_of(standard, {"longitude", "projection_x_coordinate", "grid_longitude"}) ||
      (degrees && (units.ends_with("east") || is_one_of(units, {"degree_e", "degrees_e", "degreee", "degreese"})))) {
    return Role::x;
  }
  if (axis == "z" || attributes.has("positive")) return Role::other;

  const std::string lower = lowercase(name);
  if (lower.starts_with("time") || is_one_of(lower, {"t", "date", "day"})) return Role::time;
  if (is_one_of(lower, {"y", "lat", "latitude", "nav_lat", "row", "rows", "nj", "northing"})) return Role::y;
  if (is_one_of(lower, {"x", "lon", "long", "longitude", "nav_lon", "col", "cols", "columns", "ni", "easting"}))
    return Role::x;
  if (lower.starts_with("depth") || is_one_of(lower, {"z", "zlev", "lev", "level", "altitude", "height"}))
    return Role::other;
  return std::nullopt;
}

const Variable* CfVariables::find(std::string_view name) const {
  if (name.starts_with('/')) name.remove_prefix(1);
  auto found = std::ranges::find(variables_, name, &Variable::path);
  if (found == variables_.end()) found = std::ranges::find(variables_, name, &Variable::name);
  if (found == variables_.end())
    found = std::ranges::find(variables_, std::string(name) + " Image Pixel Values", &Variable::name);
  return found == variables_.end() ? nullptr : &*found;
}

const Variable* CfVariables::coordinate(const Dimension& dimension) const {
  const Variable* best = nullptr;
  int best_score = 0;
  // What a swath records for each of its lines, such as the day or the first latitude, is no coordinate.
  const bool of_swath = std::ranges::any_of(variables_, [&](const Variable& variable) {
    return variable.dimensions.size() == 2 && std::ranges::contains(variable.dimensions, dimension) &&
           degrees_role(variable) == Role::y && !has_ancillary_name(variable);
  });
  for (const Variable& variable : variables_) {
    if (!variable.type || variable.dimensions.size() != 1 || variable.dimensions.front() != dimension) continue;
    if (of_swath && variable.name() != dimension.name) continue;
    // NEMO's real time is a second variable on the axis, and some files name no coordinate after its dimension.
    const int score = (lowercase(variable.attributes.text("units")).contains(" since ") &&
                               get_role(dimension.name, {}).value_or(Role::time) == Role::time
                           ? 4
                           : 0) +
                      (variable.name() == dimension.name ? 2 : 0) +
                      (get_role(variable.name(), variable.attributes) ? 1 : 0);
    if (score <= best_score) continue;
    best = &variable;
    best_score = score;
  }
  return best;
}

std::vector<Role> CfVariables::roles(const Variable& variable) const {
  std::vector<std::optional<Role>> known;
  for (const Dimension& dimension : variable.dimensions) {
    const Variable* values = coordinate(dimension);
    std::optional<Role> role = values == nullptr ? std::nullopt : get_role(values->name(), values->attributes);
    if (!role) role = get_role(dimension.name, {});
    known.push_back(std::ranges::contains(known, role) && role != Role::other ? std::nullopt : role);
  }
  std::vector<Role> unclaimed;
  for (const Role role : {Role::time, Role::y, Role::x}) {
    if (!std::ranges::contains(known, role)) unclaimed.push_back(role);
  }
  auto spare = std::ranges::count(known, std::optional<Role>()) - std::ssize(unclaimed);
  std::vector<Role> roles(known.size(), Role::other);
  for (std::size_t i = known.size(); i-- > 0;) {
    if (const std::optional<Role> role = known[i]) {
      roles[i] = *role;
    } else if (spare > 0 && variable.dimensions[i].length == 1) {
      --spare;
    } else if (!unclaimed.empty()) {
      roles[i] = unclaimed.back();
      unclaimed.pop_back();
    }
  }
  return roles;
}

bool CfVariables::is_image(const Variable& variable) const {
  if (!variable.type || variable.dimensions.size() < 2) return false;
  const std::vector<Role> found = roles(variable);
  return std::ranges::contains(found, Role::y) && std::ranges::contains(found, Role::x);
}

bool CfVariables::lies_on(const Variable& variable, const Box& image) const {
  if (!variable.type || variable.dimensions.size() < 2) return false;
  const std::vector<Role> found = roles(variable);
  const auto length = [&](Role role) {
    const auto at = std::ranges::find(found, role);
    return at == found.end() ? 0 : variable.dimensions[at - found.begin()].length;
  };
  return length(Role::y) == image.height() && length(Role::x) == image.width();
}

bool CfVariables::is_ancillary(const Variable& variable) const {
  if (variable.attributes.has("flag_meanings") || has_ancillary_name(variable) || is_ice_concentration(variable)) {
    return true;
  }
  const std::optional<Role> role = get_role(variable.name(), variable.attributes);
  if (role == Role::y || role == Role::x || degrees_role(variable) ||
      variable.attributes.text("units").contains(" since "))
    return true;
  return std::ranges::any_of(variables_, [&](const Variable& other) {
    const std::string named = other.attributes.text("ancillary_variables") + " " +
                              other.attributes.text("coordinates") + " " + other.attributes.text("bounds");
    return std::ranges::contains(split(named, " ,"), variable.name());
  });
}

std::vector<std::string> CfVariables::images() const {
  std::vector<std::string> paths;
  for (const Variable& variable : variables_) {
    if (is_image(variable)) paths.push_back(variable.path);
  }
  if (paths.empty()) fail("{} has no variable on a y and an x axis", file_name_);
  return paths;
}

const Variable& CfVariables::named_image(const std::string& name) const {
  const Variable* variable = find(name);
  if (variable == nullptr) fail("{} has no variable '{}'; {}", file_name_, name, suggestion(name, images()));
  if (!is_image(*variable))
    fail("'{}' in {} is not on a y and an x axis; choose from {}", name, file_name_, joined(images()));
  return *variable;
}

const Variable& CfVariables::data_variable(const std::string& name) const {
  if (!name.empty()) return named_image(name);
  std::vector<std::string> candidates = images();
  const auto prefer = [&](const auto& requested) {
    const auto unwanted = [&](const std::string& path) { return !requested(named_image(path)); };
    if (!std::ranges::all_of(candidates, unwanted)) std::erase_if(candidates, unwanted);
  };
  prefer([&](const Variable& variable) { return !is_ancillary(variable); });
  prefer([&](const Variable& variable) { return std::ranges::contains(roles(variable), Role::time); });
  // In GHRSST's products, all else serves the temperature.
  prefer([&](const Variable& variable) {
    return variable.path == "analysed_sst" ||
           (variable.path == "sea_surface_temperature" && find("quality_level") != nullptr);
  });
  if (candidates.size() > 1)
    fail("{} has several variables: {}; choose one with --var", file_name_, joined(candidates));
  return named_image(candidates.front());
}

const Variable& CfVariables::mask_variable(const std::string& name) const {
  if (!name.empty()) return named_image(name);
  const std::vector<std::string> all_images = images();
  std::vector<std::string> masks = all_images;
  if (masks.size() > 1) std::erase_if(masks, [](const std::string& path) { return !lowercase(path).contains("mask"); });
  if (masks.size() != 1)
    fail("which variable of {0} is the mask? Write {0}#VAR, with one of {1}", file_name_, joined(all_images));
  return named_image(masks.front());
}

}  // namespace halocline::io
