#include "io/netcdf/netcdf_file.h"

#include <mpi.h>
#include <netcdf.h>
#include <netcdf_mem.h>
#include <netcdf_par.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "io/fs/open_file.h"
#include "io/netcdf/classic_size.h"
#include "io/netcdf/hdf5_chunks.h"

namespace halocline::io {
namespace {

using Name = std::array<char, NC_MAX_NAME + 1>;

/// The library reads this much of a file just to learn its format. So a smaller one is read once, and opened in memory.
constexpr std::size_t kProbedBytes = std::size_t{4} << 20U;
/// It reads a classic header in pieces, of which the last may pass the end of the file.
constexpr std::size_t kHeaderOverrun = 8192;

/// Coordinates and other arrays that are read whole.
constexpr double kMaxArraySize = 1 << 28;

std::vector<std::size_t> as_sizes(std::span<const Index> values) { return {values.begin(), values.end()}; }

/// The start and the count of some steps along a variable's first dimension. A scalar has one step.
std::array<std::vector<std::size_t>, 2> make_hyperslab(const Variable& variable, Range rows) {
  std::vector<std::size_t> count = as_sizes(variable.shape());
  count.resize(std::max<std::size_t>(1, count.size()));
  std::vector<std::size_t> start(count.size());
  start.front() = rows.first;
  count.front() = rows.size();
  return {start, count};
}

std::optional<NumberType> number_type(nc_type type) {
  if (type == NC_CHAR || type < NC_BYTE || type > NC_UINT64) return std::nullopt;
  return static_cast<NumberType>(type);
}

}  // namespace

std::vector<Index> Variable::shape() const {
  std::vector<Index> lengths;
  lengths.reserve(dimensions.size());
  for (const Dimension& dimension : dimensions) lengths.push_back(dimension.length);
  return lengths;
}

NetcdfFile NetcdfFile::open(const std::filesystem::path& path) { return open(OpenFile(path)); }

NetcdfFile NetcdfFile::open(OpenFile source) {
  NetcdfFile file(source.path().string());
  if (source.starts_with("CDF") || source.starts_with("\211HDF")) file.image_ = source.whole(kProbedBytes);
  if (source.starts_with("CDF")) {
    require_whole_classic_file(source.path(), file.image_);
    if (!file.image_.empty()) file.image_.resize(file.image_.size() + kHeaderOverrun);
  }
  // The library would take a relative name that looks like an address for one.
  const std::filesystem::path path = std::filesystem::canonical(source.path());
  const auto lock = lock_netcdf();
  int status = NC_NOERR;
  // Given the real name of a file in memory, it would open that once more.
  file.hdf5_id_ = hdf5_file_opened_by([&] {
    status = file.image_.empty()
                 ? nc_open(path.c_str(), NC_NOWRITE, &file.id_)
                 : nc_open_mem("/dev/null/image", NC_NOWRITE, file.image_.size(), file.image_.data(), &file.id_);
  });
  if (status == NC_ENOTNC) fail("{} is not a netCDF file or a GeoTIFF", file.name_);
  file.check(status);
  return file;
}

NetcdfFile NetcdfFile::create(const std::filesystem::path& path, Format format, std::string shown_name) {
  NetcdfFile file(std::move(shown_name));
  file.format_ = format;
  file.writing_ = true;
  file.check(nc_create(path.c_str(), format == Format::cdf5 ? NC_64BIT_DATA : NC_NETCDF4, &file.id_));
  if (format == Format::cdf5) file.check(nc_set_fill(file.id_, NC_NOFILL, nullptr));
  return file;
}

NetcdfFile NetcdfFile::open_for_writing(const mpi::Communicator& world, const std::filesystem::path& path,
                                        std::string shown_name) {
  NetcdfFile file(std::move(shown_name));
  file.writing_ = true;
  file.collective_ = world.size() > 1;
  if (!file.collective_) {
    file.check(nc_open(path.c_str(), NC_WRITE, &file.id_));
    return file;
  }
  file.check(nc_open_par(path.c_str(), NC_WRITE, MPI_Comm_f2c(world.handle()), MPI_INFO_NULL, &file.id_));
  file.check(nc_var_par_access(file.id_, NC_GLOBAL, NC_INDEPENDENT));
  return file;
}

NetcdfFile::NetcdfFile(NetcdfFile&& other) noexcept
    : name_(std::move(other.name_)),
      image_(std::move(other.image_)),
      hdf5_id_(other.hdf5_id_),
      id_(std::exchange(other.id_, -1)),
      format_(other.format_),
      writing_(other.writing_),
      collective_(other.collective_) {}

NetcdfFile::~NetcdfFile() {
  const auto lock = lock_netcdf();
  // Other ranks may not be unwinding, so a collective close could wait for ever.
  if (id_ >= 0 && !collective_) nc_close(id_);
}

void NetcdfFile::close() {
  if (writing_) check(nc_sync(id_));
  check(nc_close(std::exchange(id_, -1)));
}

void NetcdfFile::check(int status) const {
  if (status == NC_NOERR) return;
  if (writing_) fail("cannot write {}: {}; check that the disk has room", name_, nc_strerror(status));
  fail("cannot read {}: {}; it may be damaged or cut short, so copy or download it again", name_, nc_strerror(status));
}

NetcdfFile::Location NetcdfFile::locate(const Variable& variable) const {
  Location location{.group = id_, .variable = 0};
  const std::vector<std::string> names = split(variable.path, "/");
  for (std::size_t i = 0; i + 1 < names.size(); ++i) {
    check(nc_inq_ncid(location.group, names[i].c_str(), &location.group));
  }
  check(nc_inq_varid(location.group, names.back().c_str(), &location.variable));
  return location;
}

Attributes NetcdfFile::attributes_at(Location location) const {
  const auto [group, variable] = location;
  Attributes attributes;
  int count = 0;
  check(nc_inq_varnatts(group, variable, &count));
  for (int index = 0; index < count; ++index) {
    Name name{};
    nc_type type = NC_NAT;
    std::size_t length = 0;
    check(nc_inq_attname(group, variable, index, name.data()));
    check(nc_inq_att(group, variable, name.data(), &type, &length));
    if (type == NC_CHAR) {
      std::string text(length, '\0');
      check(nc_get_att_text(group, variable, name.data(), text.data()));
      attributes.set(name.data(), std::string(trimmed(text)));
    } else if (type == NC_STRING) {
      std::vector<char*> strings(length);
      check(nc_get_att_string(group, variable, name.data(), strings.data()));
      std::vector<std::string> texts;
      texts.reserve(length);
      for (const char* text : strings) texts.emplace_back(text == nullptr ? "" : text);
      nc_free_string(length, strings.data());
      attributes.set(name.data(), joined(texts, " "));
    } else if (const auto numeric = number_type(type); numeric && length > 0) {
      std::vector<double> numbers(length);
      check(nc_get_att_double(group, variable, name.data(), numbers.data()));
      attributes.set(name.data(), std::move(numbers), *numeric);
    }
  }
  return attributes;
}

Attributes NetcdfFile::global_attributes() const {
  const auto lock = lock_netcdf();
  return attributes_at({id_, NC_GLOBAL});
}

void NetcdfFile::list_variables(int group, const std::string& prefix, std::vector<Variable>& variables) const {
  Name name{};
  int count = 0;
  check(nc_inq_nvars(group, &count));
  for (int id = 0; id < count; ++id) {
    nc_type type = NC_NAT;
    int rank = 0;
    std::array<int, NC_MAX_VAR_DIMS> dimensions{};
    check(nc_inq_var(group, id, name.data(), &type, &rank, dimensions.data(), nullptr));
    Variable variable{prefix + name.data(), {}, number_type(type), attributes_at({group, id}), {}};
    for (const int dimension : std::span(dimensions).first(rank)) {
      std::size_t length = 0;
      check(nc_inq_dim(group, dimension, name.data(), &length));
      variable.dimensions.push_back({name.data(), static_cast<Index>(length)});
    }
    int storage = NC_CONTIGUOUS;
    std::vector<std::size_t> chunks(rank);
    check(nc_inq_var_chunking(group, id, &storage, chunks.data()));
    if (storage == NC_CHUNKED) variable.chunks.assign(chunks.begin(), chunks.end());
    variables.push_back(std::move(variable));
  }
  check(nc_inq_grps(group, &count, nullptr));
  std::vector<int> children(count);
  check(nc_inq_grps(group, &count, children.data()));
  for (const int child : children) {
    check(nc_inq_grpname(child, name.data()));
    list_variables(child, prefix + name.data() + "/", variables);
  }
}

std::vector<Variable> NetcdfFile::variables() const {
  std::vector<Variable> variables;
  const auto lock = lock_netcdf();
  list_variables(id_, "", variables);
  return variables;
}

void NetcdfFile::read(const Variable& variable, std::span<const Index> start, std::span<const Index> count,
                      std::span<std::byte> values) const {
  // Less than a few rows is better served from the library's cache.
  const bool large = std::ranges::count_if(count, [](Index length) { return length > 1; }) > 1;
  if (large && hdf5_id_ >= 0 && read_deflated(hdf5_id_, variable, start, count, values)) return;
  const auto lock = lock_netcdf();
  const auto [group, id] = locate(variable);
  check(nc_get_vara(group, id, as_sizes(start).data(), as_sizes(count).data(), values.data()));
}

std::vector<double> NetcdfFile::read_all(const Variable& variable) const {
  return read_rows(variable, variable.rows());
}

std::vector<double> NetcdfFile::read_rows(const Variable& variable, Range rows) const {
  const auto [start, count] = make_hyperslab(variable, rows);
  double size = 1;
  for (const std::size_t length : count) size *= static_cast<double>(length);
  if (size > kMaxArraySize) fail("{} claims that {} has {:g} values, which is absurd", name_, variable.path, size);
  std::vector<double> values(static_cast<std::size_t>(size));
  const auto lock = lock_netcdf();
  const auto [group, id] = locate(variable);
  if (!values.empty()) check(nc_get_vara_double(group, id, start.data(), count.data(), values.data()));
  return values;
}

std::vector<std::uint64_t> NetcdfFile::attribute_bits(const Variable& variable, const std::string& name) const {
  const Attribute* attribute = variable.attributes.find(name);
  if (attribute == nullptr || attribute->numbers.empty()) return {};
  const auto lock = lock_netcdf();
  const Location location = locate(variable);
  return with_type(attribute->type, [&]<class T>(T) {
    std::vector<T> stored(attribute->numbers.size());
    check(nc_get_att(location.group, location.variable, name.c_str(), stored.data()));
    std::vector<std::uint64_t> bits;
    bits.reserve(stored.size());
    for (const T value : stored) bits.push_back(static_cast<std::uint64_t>(static_cast<std::int64_t>(value)));
    return bits;
  });
}

void NetcdfFile::put_attributes(Location location, const Attributes& attributes) {
  const auto [group, id] = location;
  for (const auto& [name, text, numbers, type] : attributes.all()) {
    check(numbers.empty()
              ? nc_put_att_text(group, id, name.c_str(), text.size(), text.data())
              : nc_put_att_double(group, id, name.c_str(), static_cast<nc_type>(type), numbers.size(), numbers.data()));
  }
}

void NetcdfFile::define_global(const Attributes& attributes) { put_attributes({id_, NC_GLOBAL}, attributes); }

void NetcdfFile::define(const Variable& variable, int compression) {
  std::vector<int> dimensions;
  for (const auto& [name, length] : variable.dimensions) {
    int& dimension = dimensions.emplace_back();
    if (nc_inq_dimid(id_, name.c_str(), &dimension) == NC_NOERR) continue;
    check(nc_def_dim(id_, name.c_str(), static_cast<std::size_t>(length), &dimension));
  }
  int id = 0;
  check(nc_def_var(id_, variable.path.c_str(), static_cast<nc_type>(variable.type.value_or(NumberType::int32)),
                   static_cast<int>(dimensions.size()), dimensions.data(), &id));
  if (format_ == Format::netcdf4 && !variable.chunks.empty()) {
    check(nc_def_var_chunking(id_, id, NC_CHUNKED, as_sizes(variable.chunks).data()));
    check(nc_def_var_deflate(id_, id, 1, 1, std::max(1, compression)));
  }
  put_attributes({id_, id}, variable.attributes);
}

void NetcdfFile::end_definitions() { check(nc_enddef(id_)); }

void NetcdfFile::write_rows(const Variable& variable, Range rows, std::span<const double> values) {
  const auto [group, id] = locate(variable);
  const auto [start, count] = make_hyperslab(variable, rows);
  if (!values.empty()) check(nc_put_vara_double(group, id, start.data(), count.data(), values.data()));
}

void NetcdfFile::write(const Variable& variable, std::span<const Index> start, std::span<const Index> count,
                       std::span<const std::byte> values) {
  const auto [group, id] = locate(variable);
  check(nc_put_vara(group, id, as_sizes(start).data(), as_sizes(count).data(), values.data()));
}

}  // namespace halocline::io
