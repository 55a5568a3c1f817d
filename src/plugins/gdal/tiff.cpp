#include <array>
#include <cmath>
#include <filesystem>
#include <format>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "plugins/gdal/module.h"

namespace halocline::io::gdal_module {
namespace {

namespace fs = std::filesystem;

TiffBand describe(GDALRasterBand& band) {
  TiffBand described{band.GetDescription(), {}};
  const Attributes metadata = texts_in(band.GetMetadata());
  for (const char* name : {"units", "long_name", "standard_name"}) {
    if (metadata.has(name)) described.attributes.set(name, metadata.text(name));
  }
  if (*band.GetUnitType() != '\0') described.attributes.set("units", band.GetUnitType());
  int has_fill = 0;
  if (const double fill = band.GetNoDataValue(&has_fill); has_fill != 0)
    described.attributes.set("_FillValue", std::vector{fill});
  if (band.GetScale() != 1 || band.GetOffset() != 0) {
    described.attributes.set("scale_factor", std::vector{band.GetScale()});
    described.attributes.set("add_offset", std::vector{band.GetOffset()});
  }
  return described;
}

class OpenTiff final : public Tiff {
 public:
  explicit OpenTiff(const fs::path& path) : name_(path.string()) {
    const GdalErrorCollector complaints;
    constexpr std::array<const char*, 2> kDrivers = {"GTiff", nullptr};
    dataset_.reset(GDALDataset::Open(fs::canonical(path).c_str(), GDAL_OF_RASTER, kDrivers.data()));
    check(dataset_ && dataset_->GetRasterCount() > 0, complaints);
    GDALRasterBand& first = *dataset_->GetRasterBand(1);
    using enum NumberType;
    static const std::map<GDALDataType, NumberType> types = {
        {GDT_Byte, uint8},  {GDT_Int8, int8},     {GDT_UInt16, uint16}, {GDT_Int16, int16},    {GDT_UInt32, uint32},
        {GDT_Int32, int32}, {GDT_UInt64, uint64}, {GDT_Int64, int64},   {GDT_Float64, float64}};
    type_ = types.contains(first.GetRasterDataType()) ? first.GetRasterDataType() : GDT_Float32;
    int block_width = 0;
    int block_height = 0;
    first.GetBlockSize(&block_width, &block_height);
    header_ = {.height = first.GetYSize(),
               .width = first.GetXSize(),
               .type = type_ == GDT_Float32 ? float32 : types.at(type_),
               .block = {block_height, block_width},
               .attributes = texts_in(dataset_->GetMetadata())};
    if (std::array<double, 6> transform{}; GDALGetGeoTransform(dataset_.get(), transform.data()) == CE_None)
      header_.transform = transform;
    for (GDALRasterBand* band : dataset_->GetBands()) header_.bands.push_back(describe(*band));

    const std::string last_block =
        std::format("{}_{}", (header_.width - 1) / block_width, (header_.height - 1) / block_height);
    std::uintmax_t end = 0;
    for (const std::string item : {"BLOCK_OFFSET_", "BLOCK_SIZE_"}) {
      GDALRasterBand& last = *dataset_->GetRasterBand(dataset_->GetRasterCount());
      if (const char* number = last.GetMetadataItem((item + last_block).c_str(), "TIFF")) end += std::stoull(number);
    }
    check(end <= fs::file_size(path), complaints);
    const GdalErrorCollector about_the_projection;
    if (const OGRSpatialReference* reference = dataset_->GetSpatialRef();
        reference != nullptr && reference->IsLocal() == 0)
      header_.crs = get_text(*reference);
  }

  OpenTiff(const fs::path& path, const TiffHeader& header, std::string name)
      : name_(std::move(name)), header_(header), writing_(true) {
    const GdalErrorCollector complaints;
    constexpr std::array<const char*, 6> kOptions = {"COMPRESS=DEFLATE", "PREDICTOR=3",      "TILED=YES",
                                                     "INTERLEAVE=BAND",  "BIGTIFF=IF_SAFER", nullptr};
    dataset_.reset(GetGDALDriverManager()->GetDriverByName("GTiff")->Create(
        path.c_str(), static_cast<int>(header.width), static_cast<int>(header.height),
        static_cast<int>(header.bands.size()), type_, kOptions.data()));
    check(dataset_ != nullptr, complaints);
    if (auto transform = header.transform) GDALSetGeoTransform(dataset_.get(), transform->data());
    if (!header.crs.empty()) {
      const OGRSpatialReference reference = get_reference(header.crs == kLonLat ? "EPSG:4326" : header.crs);
      dataset_->SetSpatialRef(&reference);
    }
    for (const Attribute& item : header.attributes.all())
      dataset_->SetMetadataItem(item.name.c_str(), item.text.c_str());
    for (GDALRasterBand* band : dataset_->GetBands()) {
      const auto& [description, attributes] = header.bands[band->GetBand() - 1];
      band->SetDescription(description.c_str());
      band->SetNoDataValue(NAN);
      band->SetUnitType(attributes.text("units").c_str());
      for (const Attribute& item : attributes.all()) band->SetMetadataItem(item.name.c_str(), item.text.c_str());
    }
    check(true, complaints);
  }

  ~OpenTiff() override {
    const GdalErrorCollector quiet;
    dataset_.reset();
  }

  [[nodiscard]] const TiffHeader& header() const override { return header_; }

  void read(Index band, const Box& box, std::span<std::byte> values) override {
    transfer(GF_Read, band, box, values.data());
  }

  void write(Index band, std::span<const float> values) override {
    transfer(GF_Write, band, {0, header_.height, 0, header_.width}, const_cast<float*>(values.data()));
  }

  void close() override {
    const GdalErrorCollector complaints;
    check(GDALClose(dataset_.release()) == CE_None, complaints);
  }

 private:
  void transfer(GDALRWFlag direction, Index band, const Box& box, void* values) {
    const GdalErrorCollector complaints;
    const auto width = static_cast<int>(box.width());
    const auto height = static_cast<int>(box.height());
    GDALRasterBand& stored = *dataset_->GetRasterBand(static_cast<int>(band + 1));
    check(stored.RasterIO(direction, static_cast<int>(box.x0), static_cast<int>(box.y0), width, height, values, width,
                          height, type_, 0, 0) == CE_None,
          complaints);
  }

  void check(bool succeeded, const GdalErrorCollector& complaints) const {
    if (succeeded && complaints.failure().empty()) return;
    const std::string cause = complaints.failure().empty() ? "" : ": " + complaints.failure();
    if (writing_) fail("cannot write {}{}; check that the disk has room", name_, cause);
    fail("cannot read {}{}; it may be damaged or cut short, so copy or download it again", name_, cause);
  }

  std::string name_;
  TiffHeader header_;
  GDALDataType type_ = GDT_Float32;
  bool writing_ = false;
  GDALDatasetUniquePtr dataset_;
};

}  // namespace

std::unique_ptr<Tiff> open_tiff(const fs::path& path) { return std::make_unique<OpenTiff>(path); }

std::unique_ptr<Tiff> create_tiff(const fs::path& path, const TiffHeader& header, const std::string& shown_name) {
  return std::make_unique<OpenTiff>(path, header, shown_name);
}

}  // namespace halocline::io::gdal_module
