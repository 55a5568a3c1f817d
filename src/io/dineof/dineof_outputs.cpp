#include "io/dineof/dineof_outputs.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <fstream>
#include <functional>
#include <limits>
#include <span>
#include <string_view>

#include "core/error.h"
#include "io/fs/paths.h"

namespace halocline::io {
namespace {

namespace fs = std::filesystem;

/// The same for every name of one file, also before it exists.
fs::path get_place(const fs::path& path) { return fs::weakly_canonical(fs::absolute(path)); }

/// Sending pages to the disk while the run goes on leaves little for the final sync to wait for.
void start_write_back(const fs::path& path) {
  const int file = open(path.c_str(), O_RDONLY);
  sync_file_range(file, 0, 0, SYNC_FILE_RANGE_WRITE);
  close(file);
}

}  // namespace

DineofOutputs::File::File(const mpi::Communicator& world, const fs::path& path, std::span<const fs::path> inputs)
    : place(get_place(path)), staged(world, path, inputs) {}

DineofOutputs::DineofOutputs(const mpi::Communicator& world, std::vector<fs::path> inputs, Attributes global,
                             Index max_cells)
    : world_(world),
      inputs_(std::move(inputs)),
      global_(std::move(global)),
      large_(max_cells * bytes_of<double> > std::numeric_limits<std::uint32_t>::max() - 4) {}

std::list<DineofOutputs::File>::iterator DineofOutputs::find(const fs::path& path) {
  return std::ranges::find(files_, get_place(path), &File::place);
}

void DineofOutputs::reserve(const std::string& name, Existing existing) {
  const DineofName parts = DineofName::parse(name);
  if (!parts.subset.empty()) fail("the output {} cannot have a subset", name);
  File& file = find(parts.file) == files_.end() ? files_.emplace_back(world_, parts.file, inputs_) : *find(parts.file);
  for (const std::string& variable : file.variables) {
    if (variable == parts.variable || variable.empty() || !parts.is_netcdf())
      fail("{} is also the name of another output; choose another", name);
  }
  file.variables.push_back(parts.variable);
  file.existing = std::min(file.existing, existing);
}

void DineofOutputs::on_root(const std::string& name, const std::function<void(File&, const std::string&)>& work) {
  world_.run_and_propagate_errors([&] {
    const DineofName parts = DineofName::parse(name);
    if (world_.is_root()) work(*find(parts.file), parts.variable);
  });
}

void DineofOutputs::define(const std::string& name, const ArrayDescription& description) {
  on_root(name, [&](File& file, const std::string& variable) {
    if (variable.empty()) {
      std::array<Index, 3> shape = {1, 1, 1};
      std::ranges::transform(description.dimensions.rbegin(), description.dimensions.rend(), shape.begin(),
                             &Dimension::length);
      file.gher.emplace(file.staged.path(), file.staged.name(), shape, kDineofFill);
      return;
    }
    if (!file.netcdf && file.existing == Existing::add_to && DineofNetcdf::holds_others(file.place, file.variables))
      fs::copy_file(file.place, file.staged.path(), fs::copy_options::overwrite_existing);
    (file.netcdf ? *file.netcdf : file.netcdf.emplace(file.staged, global_, large_)).define(variable, description);
  });
}

void DineofOutputs::append(const std::string& name, std::span<const double> values) {
  on_root(name, [&](File& file, const std::string& variable) {
    if (file.netcdf) file.netcdf->append(variable, values);
    if (file.gher) file.gher->append(values);
    start_write_back(file.staged.path());
  });
}

void DineofOutputs::write_text(const std::string& name, std::string_view text) {
  on_root(name, [&](File& file, const std::string& /*variable*/) {
    if (!(std::ofstream(file.staged.path()) << text << std::flush)) fail("cannot write {}: {}", name, system_cause());
  });
}

void DineofOutputs::publish() {
  world_.run_and_propagate_errors([&] {
    for (File& file : files_) {
      if (file.netcdf) file.netcdf->close();
      if (file.gher) file.gher->close();
      if (world_.is_root()) file.staged.sync();
    }
  });
  for (File& file : files_) file.staged.publish();
}

}  // namespace halocline::io
