#pragma once

#include <memory>

#include "evaluate/gap_filler.h"
#include "fill/neural/dincae_design.h"

namespace halocline {

/// A convolutional autoencoder, trained on patches under added clouds.
std::unique_ptr<const GapFiller> dincae(const Settings& settings);

}  // namespace halocline
