#include "plugins/gdal/module.h"

#include <cpl_http.h>

#include <array>
#include <cmath>
#include <filesystem>
#include <format>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "core/error.h"

namespace halocline::io::gdal_module {
namespace {

/// A GeoJSON file may name its coordinate system by an address.
CPLHTTPResult* refuse_request(const char* /*url*/, CSLConstList /*options*/, GDALProgressFunc /*progress*/,
                              void* /*progress_data*/, CPLHTTPFetchWriteFunc /*write*/, void* /*write_data*/,
                              void* /*data*/) {
  auto* result = static_cast<CPLHTTPResult*>(CPLCalloc(1, sizeof(CPLHTTPResult)));
  result->nStatus = 1;
  CPLError(CE_Failure, CPLE_AppDefined, "it refers to a web address, which is not followed");
  return result;
}

/// In a conda environment that is not activated, PROJ does not find its data by itself.
void use_own_projections() {
  const std::filesystem::path directory =
      std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "share/proj";
  if (CPLGetConfigOption("PROJ_DATA", nullptr) == nullptr && std::filesystem::exists(directory / "proj.db"))
    OSRSetPROJSearchPaths(std::array<const char*, 2>{directory.c_str(), nullptr}.data());
}

class Module final : public Gdal {
 public:
  Module() {
    // Listing the directory for each of its files would take quadratic time.
    CPLSetConfigOption("GDAL_DISABLE_READDIR_ON_OPEN", "TRUE");
    GDALSetCacheMax64(GIntBig{32} << 20);
    CPLHTTPSetFetchCallback(refuse_request, nullptr);
    OSRSetPROJEnableNetwork(0);
    use_own_projections();
    GDALAllRegister();
  }

  [[nodiscard]] std::unique_ptr<Tiff> open_tiff(const std::filesystem::path& path) const override {
    return gdal_module::open_tiff(path);
  }
  [[nodiscard]] std::unique_ptr<Tiff> create_tiff(const std::filesystem::path& path, const TiffHeader& header,
                                                  const std::string& shown_name) const override {
    return gdal_module::create_tiff(path, header, shown_name);
  }
  [[nodiscard]] std::vector<Shape> read_shapes(const std::filesystem::path& path, const std::string& layer,
                                               const std::string& crs) const override {
    return gdal_module::read_shapes(path, layer, crs);
  }

  void transform(const std::string& from, const std::string& to, Points& points) const override {
    const GdalErrorCollector quiet;
    std::vector<int> placed(points.x.size());
    transformation(get_reference(from), get_reference(to))
        ->Transform(placed.size(), points.x.data(), points.y.data(), nullptr, placed.data());
    for (std::size_t i = 0; i < placed.size(); ++i) {
      if (placed[i] == 0) points.x[i] = points.y[i] = NAN;
    }
  }

  [[nodiscard]] Bounds transform(const std::string& from, const std::string& to, const Bounds& bounds) const override {
    const GdalErrorCollector complaints;
    Bounds moved;
    if (transformation(get_reference(from), get_reference(to))
            ->TransformBounds(bounds.west, bounds.south, bounds.east, bounds.north, &moved.west, &moved.south,
                              &moved.east, &moved.north, 100) == 0) {
      fail("the box has no place in the grid's projection: {}", complaints.failure());
    }
    return moved;
  }

  [[nodiscard]] std::string get_crs(const Attributes& mapping, const std::string& units) const override {
    const GdalErrorCollector quiet;
    CPLStringList pairs;
    for (const auto& [name, text, numbers, type] : mapping.all()) {
      std::string value = text;
      for (const double number : numbers) value += std::format("{}{}", value.empty() ? "" : ",", number);
      pairs.SetNameValue(name.c_str(), value.c_str());
    }
    OGRSpatialReference reference;
    const std::string wkt = mapping.text(mapping.has("crs_wkt") ? "crs_wkt" : "spatial_ref");
    if ((wkt.empty() ? reference.importFromCF1(pairs.List(), "m") : reference.importFromWkt(wkt.c_str())) !=
        OGRERR_NONE) {
      return "";
    }
    if (units == "km" || units.starts_with("kilomet")) reference.SetLinearUnitsAndUpdateParameters("kilometre", 1000);
    return get_text(reference);
  }

  [[nodiscard]] Attributes get_mapping(const std::string& crs, std::string& units) const override {
    const GdalErrorCollector quiet;
    const OGRSpatialReference reference = get_reference(crs);
    char* name = nullptr;
    char** pairs = nullptr;
    char* axis_units = nullptr;
    reference.exportToCF1(&name, &pairs, &axis_units, nullptr);
    units = reference.IsGeographic() != 0 ? "degrees" : std::string(axis_units == nullptr ? "m" : axis_units);
    CPLFree(name);
    CPLFree(axis_units);
    const Attributes texts = texts_in(pairs);
    CSLDestroy(pairs);
    Attributes mapping = texts;
    for (const Attribute& item : texts.all()) {
      std::vector<double> numbers;
      const CPLStringList words(CSLTokenizeString2(item.text.c_str(), ",", 0));
      for (const char* word : words) {
        if (CPLGetValueType(word) != CPL_VALUE_STRING) numbers.push_back(CPLAtof(word));
      }
      if (std::ssize(numbers) == words.size()) mapping.set(item.name, numbers);
    }
    mapping.set("crs_wkt", crs);
    return mapping;
  }
};

}  // namespace

GdalErrorCollector::GdalErrorCollector() {
  const CPLErrorHandler keep = [](CPLErr level, CPLErrorNum, const char* message) {
    std::string& failure = *static_cast<std::string*>(CPLGetErrorHandlerUserData());
    // libtiff only warns when a tag, such as the no-data value, lies past the end of the file.
    if (failure.empty() && (level >= CE_Failure || std::string_view(message).contains("IO error"))) failure = message;
  };
  CPLPushErrorHandlerEx(keep, &failure_);
}

Attributes texts_in(CSLConstList pairs) {
  Attributes texts;
  for (const std::string_view pair : std::span(pairs, CSLCount(pairs))) {
    // This is how GDAL keeps the global attributes of a netCDF file that it has converted.
    const std::size_t first = pair.starts_with("NC_GLOBAL#") ? 10 : 0;
    const std::size_t equals = pair.find('=');
    texts.set(std::string(pair.substr(first, equals - first)), std::string(pair.substr(equals + 1)));
  }
  return texts;
}

OGRSpatialReference get_reference(const std::string& crs) {
  OGRSpatialReference reference;
  if (reference.SetFromUserInput(crs.c_str(), OGRSpatialReference::SET_FROM_USER_INPUT_LIMITATIONS_get()) !=
      OGRERR_NONE) {
    fail("cannot understand the coordinate system {:.80}", crs);
  }
  reference.SetAxisMappingStrategy(OAMS_TRADITIONAL_GIS_ORDER);
  return reference;
}

std::string get_text(const OGRSpatialReference& reference) {
  constexpr std::array<const char*, 2> kOptions = {"FORMAT=WKT2", nullptr};
  return reference.exportToWkt(kOptions.data());
}

std::unique_ptr<OGRCoordinateTransformation> transformation(const OGRSpatialReference& from,
                                                            const OGRSpatialReference& to) {
  // PROJ complains of each datum grid that it lacks, and then does without it.
  const GdalErrorCollector quiet;
  std::unique_ptr<OGRCoordinateTransformation> found(OGRCreateCoordinateTransformation(&from, &to));
  if (!found) fail("there is no way from the coordinate system '{}' to '{}'", from.GetName(), to.GetName());
  return found;
}

}  // namespace halocline::io::gdal_module

extern "C" const void* halocline_gdal() {
  static const halocline::io::gdal_module::Module module;
  return static_cast<const halocline::io::Gdal*>(&module);
}
