#pragma once

#include <memory>
#include <vector>

#include "evaluate/gap_filler.h"
#include "fill/neural/dincae_design.h"
#include "learn/neural/scale.h"

namespace halocline {

/// Fills with the mean of the snapshots' estimates. There is a scale for each channel, and a last one for the target.
std::unique_ptr<const FillModel> dincae_model(const DincaeDesign& design, std::vector<Scale> scales,
                                              std::vector<Weights> snapshots);
std::unique_ptr<const FillModel> load_dincae_model(const DincaeDesign& design, const Archive& archive);

/// What its sweep needs.
MemoryNeeds dincae_needs(const DincaeDesign& design, const FeatureSet& features, const Domain& domain);

}  // namespace halocline
