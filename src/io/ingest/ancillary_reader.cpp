#include "io/ingest/ancillary_reader.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "core/text.h"

namespace halocline::io {
namespace {

constexpr std::size_t kMean = std::to_underlying(Ancillary::mean);

}  // namespace

AncillaryReader::AncillaryReader(const RasterFile& file, const std::string& variable, AncillarySet requested) {
  const Variable* values = file.variables().find(variable);
  if (requested.none() || values == nullptr) return;
  const std::vector<std::string> listed = split(values->attributes.text("ancillary_variables"), " ");
  for (std::size_t i = 0; i < rasters_.size(); ++i) {
    const Variable* found = file.variables().find(variable + std::string(kAncillarySuffixes.at(i)));
    if (requested[i] && file.globals().has("halocline_version") && found != nullptr &&
        found->dimensions == values->dimensions && std::ranges::contains(listed, found->path))
      rasters_.at(i) = file.data(found->path, {}, false);
  }
  if (requested[kMean] && !rasters_[kMean]) bias_correction_ = LognormalBiasCorrection::of(file, variable);
}

AncillarySet AncillaryReader::get_available() const {
  AncillarySet available;
  for (std::size_t i = 0; i < rasters_.size(); ++i) available[i] = rasters_.at(i) || (i == kMean && bias_correction_);
  return available;
}

AncillaryReader::Blocks AncillaryReader::load(const Block& block) const {
  Blocks blocks;
  for (std::size_t i = 0; i < rasters_.size(); ++i) {
    if (rasters_.at(i)) blocks.at(i) = rasters_.at(i)->read(block);
  }
  if (bias_correction_) blocks[kMean] = bias_correction_->load(block);
  return blocks;
}

void AncillaryReader::read_row(Ancillary ancillary, const Blocks& blocks, Index record, Index y,
                               std::span<double> row) const {
  const auto index = std::to_underlying(ancillary);
  const std::optional<RawBlock>& block = blocks.at(index);
  if (!block) return;
  if (index == kMean && bias_correction_) return bias_correction_->apply(*block, record, y, row);
  block->row(record, y, row);
  rasters_.at(index)->header().packing.decode(row);
}

}  // namespace halocline::io
