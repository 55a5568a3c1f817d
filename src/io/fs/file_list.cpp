#include "io/fs/file_list.h"

#include <glob.h>

#include <algorithm>
#include <array>
#include <format>
#include <fstream>
#include <set>
#include <string_view>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "io/ingest/cube_request.h"

namespace halocline::io {
namespace {

namespace fs = std::filesystem;

bool is_image_file(const fs::path& path) {
  constexpr std::array kEndings = {".nc", ".nc4", ".nc3", ".cdf", ".netcdf", ".h5", ".he5", ".tif", ".tiff"};
  // GOCI keeps its coordinates in files of their own.
  return std::ranges::contains(kEndings, lowercase(path.extension().string())) && path.stem().extension() != ".LAT" &&
         path.stem().extension() != ".LON";
}

/// An OLCI product is a directory with a file for each variable.
fs::path olci_file(const fs::path& directory, const std::string& variable) {
  for (const std::string& name : variable.empty() ? std::vector<std::string>{"chl_oc4me", "chl_nn", "chlor_a"}
                                                  : std::vector{variable, lowercase(variable)}) {
    if (fs::exists(directory / (name + ".nc"))) return directory / (name + ".nc");
  }
  fail("the OLCI product {} has no file for {}; name the file instead", directory.string(),
       variable.empty() ? "chlorophyll" : variable);
}

/// `seen` holds the real paths of the directories that are not to be entered, so that links lead to no file twice.
void add_directory(const fs::path& directory, const std::string& variable, std::set<fs::path>& seen,
                   std::vector<VariablePath>& files) {
  if (fs::exists(directory / "geo_coordinates.nc")) {
    files.push_back({olci_file(directory, variable), variable});
    return;
  }
  std::error_code error;
  const fs::directory_iterator entries(directory, error);
  if (error) fail("cannot read the directory {}: {}", directory.string(), error.message());
  for (const fs::directory_entry& entry : entries) {
    if (entry.path().filename().string().starts_with('.')) continue;
    if (!entry.is_directory(error)) {
      if (is_image_file(entry.path())) files.push_back({entry.path(), variable});
    } else if (seen.insert(fs::canonical(entry.path())).second) {
      add_directory(entry.path(), variable, seen, files);
    }
  }
}

std::set<fs::path> with_ancestors(const fs::path& directory) {
  std::set<fs::path> directories;
  for (fs::path path = fs::canonical(directory); directories.insert(path).second;) path = path.parent_path();
  return directories;
}

std::vector<fs::path> find_matches(const fs::path& pattern) {
  glob_t found{};
  glob(pattern.c_str(), GLOB_BRACE | GLOB_TILDE, nullptr, &found);
  std::vector<fs::path> paths(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  if (paths.empty()) throw NoImagesError("no file matches " + pattern.string());
  // Checksums, previews and the like often lie beside the images.
  if (std::ranges::any_of(paths, is_image_file))
    std::erase_if(paths, [](const fs::path& path) { return !is_image_file(path) && !fs::is_directory(path); });
  return paths;
}

void add_path(const VariablePath& input, std::vector<VariablePath>& files) {
  std::error_code ignored;
  const bool pattern =
      !fs::exists(input.file, ignored) && input.file.string().find_first_of("*?[{~") != std::string::npos;
  const std::size_t before = files.size();
  for (const fs::path& path : pattern ? find_matches(input.file) : std::vector{input.file}) {
    if (fs::is_directory(path, ignored)) {
      std::set<fs::path> seen = with_ancestors(path);
      add_directory(path, input.variable, seen, files);
    } else {
      files.push_back({path, input.variable});
    }
  }
  if (files.size() == before) throw NoImagesError(input.file.string() + " holds no netCDF or GeoTIFF file");
}

VariablePath with_variable(std::string_view text, const std::string& variable) {
  VariablePath path = VariablePath::parse(text);
  if (path.variable.empty()) path.variable = variable;
  return path;
}

void add_list(const VariablePath& list, std::vector<VariablePath>& files) {
  require_readable_file(list.file);
  std::ifstream stream(list.file);
  const std::size_t before = files.size();
  for (std::string line; std::getline(stream, line);) {
    if (line.contains('\0')) fail("the list {} is not UTF-8 text; save it as that", list.file.string());
    for (const std::string& part : split(line, "\r")) {
      std::string_view name = trimmed(std::string_view(part).substr(part.starts_with("\xEF\xBB\xBF") ? 3 : 0));
      if (name.size() > 1 && name.starts_with('"') && name.ends_with('"')) name = name.substr(1, name.size() - 2);
      if (name.empty() || name.starts_with('#')) continue;
      VariablePath path = with_variable(name, list.variable);
      const fs::path beside = list.file.parent_path() / path.file;
      std::error_code ignored;
      if (!fs::exists(path.file, ignored) && fs::exists(beside, ignored)) path.file = beside;
      add_path(path, files);
    }
  }
  if (files.size() == before) throw NoImagesError(std::format("the list {} names no file", list.file.string()));
}

bool is_list(const std::string& input) {
  std::error_code ignored;
  return input.starts_with('@') && !fs::exists(input, ignored);
}

}  // namespace

std::vector<VariablePath> list_files(std::span<const std::string> inputs, const std::string& variable) {
  std::vector<VariablePath> files;
  for (const std::string& input : inputs) {
    if (is_list(input)) {
      add_list(with_variable(input.substr(1), variable), files);
    } else {
      add_path(with_variable(input, variable), files);
    }
  }
  std::ranges::stable_sort(files, {}, &VariablePath::file);
  std::set<std::pair<std::string, std::string>> seen;
  std::erase_if(files, [&](const VariablePath& path) {
    return !seen.emplace((fs::current_path() / path.file).lexically_normal(), path.variable).second;
  });
  return files;
}

std::vector<fs::path> list_input_files(const std::string& input) {
  if (input.empty()) return {};
  std::vector<fs::path> paths = {VariablePath::parse(input.substr(is_list(input) ? 1 : 0)).file};
  try {
    for (const VariablePath& path : list_files(std::span(&input, 1), "")) paths.push_back(path.file);
    return paths;
  } catch (const Error&) {
    return paths;
  }
}

}  // namespace halocline::io
