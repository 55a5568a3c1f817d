#include "io/dineof/dineof_netcdf.h"

#include <netcdf.h>

#include <algorithm>
#include <array>
#include <format>
#include <numeric>
#include <utility>

#include "core/error.h"
#include "core/text.h"

namespace halocline::io {
namespace {

constexpr std::array kReferences = {"coordinates", "grid_mapping"};

Attributes with_fill(Attributes attributes, const std::string& suffix) {
  for (const char* reference : kReferences) {
    std::vector<std::string> names = split(attributes.text(reference), " ");
    for (std::string& name : names) name += suffix;
    if (!names.empty()) attributes.set(reference, joined(names, " "));
  }
  attributes.set("missing_value", std::vector{kDineofFill});
  attributes.set("_FillValue", std::vector{kDineofFill});
  return attributes;
}

std::map<std::string, std::vector<double>> axes_in(const NetcdfFile& file) {
  std::map<std::string, std::vector<double>> axes;
  for (const Variable& variable : file.variables()) {
    if (variable.type && variable.dimensions.size() == 1 && variable.dimensions.front().name == variable.path)
      axes[variable.path] = file.read_all(variable);
  }
  return axes;
}

}  // namespace

bool DineofNetcdf::holds_others(const std::filesystem::path& path, std::span<const std::string> variables) {
  if (!std::filesystem::exists(path) || std::filesystem::is_empty(path)) return false;
  const std::vector<Variable> held = NetcdfFile::open(path).variables();
  std::vector<std::string> ours(variables.begin(), variables.end());
  for (const Variable& variable : held) {
    if (!std::ranges::contains(variables, variable.path)) continue;
    for (const Dimension& dimension : variable.dimensions) ours.push_back(dimension.name);
    for (const char* reference : kReferences)
      std::ranges::copy(split(variable.attributes.text(reference), " "), std::back_inserter(ours));
  }
  return !std::ranges::all_of(held,
                              [&](const Variable& variable) { return std::ranges::contains(ours, variable.path); });
}

DineofNetcdf::DineofNetcdf(const StagedFile& staged, const Attributes& global, bool large) : name_(staged.name()) {
  // The library moves classic files through a buffer of this size. Its own choice is far too small.
  std::size_t buffer_bytes = 1U << 18U;
  if (std::filesystem::is_empty(staged.path())) {
    check(nc__create(staged.path().c_str(), large ? NC_64BIT_DATA : NC_64BIT_OFFSET, 0, &buffer_bytes, &id_));
    put_attributes(NC_GLOBAL, global);
  } else {
    coordinates_ = axes_in(NetcdfFile::open(staged.path()));
    check(nc__open(staged.path().c_str(), NC_WRITE, &buffer_bytes, &id_));
    check(nc_redef(id_));
  }
  check(nc_set_fill(id_, NC_NOFILL, nullptr));
}

DineofNetcdf::~DineofNetcdf() {
  if (id_ >= 0) nc_abort(id_);
}

void DineofNetcdf::check(int status) const {
  if (status != NC_NOERR) fail("cannot write {}: {}", name_, nc_strerror(status));
}

std::vector<std::size_t> DineofNetcdf::get_shape(int variable) const {
  int rank = 0;
  std::array<int, NC_MAX_VAR_DIMS> dimensions{};
  check(nc_inq_var(id_, variable, nullptr, nullptr, &rank, dimensions.data(), nullptr));
  std::vector<std::size_t> shape(rank);
  for (int axis = 0; axis < rank; ++axis) check(nc_inq_dimlen(id_, dimensions[axis], &shape[axis]));
  return shape;
}

/// Whether these names, with the suffix, are free or already mean the same.
bool DineofNetcdf::fits(const ArrayDescription& description, const std::string& suffix) const {
  const auto dimension_fits = [&](const Dimension& dimension) {
    int id = 0;
    std::size_t length = 0;
    if (nc_inq_dimid(id_, (dimension.name + suffix).c_str(), &id) != NC_NOERR) return true;
    check(nc_inq_dimlen(id_, id, &length));
    return std::cmp_equal(length, dimension.length);
  };
  const auto coordinate_fits = [&](const Array& coordinate) {
    const std::string name = coordinate.variable.path + suffix;
    int id = 0;
    if (nc_inq_varid(id_, name.c_str(), &id) != NC_NOERR) return true;
    return coordinates_.contains(name) && std::ranges::equal(std::as_bytes(std::span(coordinates_.at(name))),
                                                             std::as_bytes(std::span(coordinate.values)));
  };
  return std::ranges::all_of(description.dimensions, dimension_fits) &&
         std::ranges::all_of(description.coordinates, coordinate_fits);
}

void DineofNetcdf::put_attributes(int variable, const Attributes& attributes) {
  for (const Attribute& attribute : attributes.all()) {
    // Classic files have neither unsigned nor 64-bit integers.
    const auto type = static_cast<nc_type>(std::min(attribute.type, NumberType::float64));
    const char* name = attribute.name.c_str();
    check(attribute.numbers.empty()
              ? nc_put_att_text(id_, variable, name, attribute.text.size(), attribute.text.data())
              : nc_put_att_double(id_, variable, name, type, attribute.numbers.size(), attribute.numbers.data()));
  }
}

int DineofNetcdf::add_variable(const Variable& variable, const std::string& name, const std::string& suffix) {
  std::vector<int> dimensions;
  for (const Dimension& dimension : variable.dimensions) {
    const std::string label = dimension.name + suffix;
    if (nc_inq_dimid(id_, label.c_str(), &dimensions.emplace_back()) != NC_NOERR)
      check(nc_def_dim(id_, label.c_str(), dimension.length, &dimensions.back()));
  }
  int id = 0;
  check(nc_def_var(id_, name.c_str(), static_cast<nc_type>(variable.type.value_or(NumberType::float64)),
                   static_cast<int>(dimensions.size()), dimensions.data(), &id));
  put_attributes(id, variable.attributes);
  return id;
}

void DineofNetcdf::define(const std::string& name, const ArrayDescription& description) {
  std::vector<std::size_t> shape(description.dimensions.size());
  std::ranges::transform(description.dimensions, shape.begin(), &Dimension::length);
  int id = 0;
  if (nc_inq_varid(id_, name.c_str(), &id) == NC_NOERR) {
    nc_type type = NC_NAT;
    check(nc_inq_vartype(id_, id, &type));
    if (type != NC_DOUBLE || get_shape(id) != shape)
      fail("{} already has a variable '{}' of another shape or type; remove it, or choose another name", name_, name);
    // Whatever described the old values does not hold for the new.
    for (const char* packing : {"scale_factor", "add_offset", "valid_range", "valid_min", "valid_max"})
      nc_del_att(id_, id, packing);
    check(nc_put_att_double(id_, id, "missing_value", NC_DOUBLE, 1, &kDineofFill));
  } else {
    std::string suffix;
    for (int copy = 2; !fits(description, suffix); ++copy) suffix = std::format("_{}", copy);
    for (const auto& [variable, values] : description.coordinates) {
      const std::string label = variable.path + suffix;
      if (coordinates_.emplace(label, values).second) unwritten_[add_variable(variable, label, suffix)] = label;
    }
    id =
        add_variable({name, description.dimensions, NumberType::float64, with_fill(description.attributes, suffix), {}},
                     name, suffix);
  }
  targets_[name] = {id, std::move(shape)};
}

void DineofNetcdf::append(const std::string& name, std::span<const double> values) {
  if (std::exchange(defining_, false)) {
    check(nc_enddef(id_));
    for (const auto& [id, label] : unwritten_) check(nc_put_var_double(id_, id, coordinates_.at(label).data()));
  }
  Target& target = targets_.at(name);
  std::vector<std::size_t> start(target.shape.size());
  std::vector<std::size_t> count = target.shape;
  const std::size_t step = std::reduce(count.begin() + 1, count.end(), std::size_t{1}, std::multiplies());
  const std::size_t first = std::exchange(target.written, target.written + values.size());
  start[0] = first / step;
  count[0] = std::max<std::size_t>(1, values.size() / step);
  if (values.size() < step && count.size() == 3) {
    start[1] = first % step / count[2];
    count[1] = values.size() / count[2];
  }
  if (!values.empty()) check(nc_put_vara_double(id_, target.id, start.data(), count.data(), values.data()));
}

void DineofNetcdf::close() {
  check(nc_sync(id_));
  check(nc_close(std::exchange(id_, -1)));
}

}  // namespace halocline::io
