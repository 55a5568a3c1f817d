#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "jobs/retrieval/apply.h"
#include "retrieve/retrieval.h"

namespace halocline::jobs {

using SupportCounts = std::array<Index, kSupportNames.size()>;
/// `things` is "rows" or "cells".
void log_support(const SupportCounts& counts, std::string_view things);

/// Writes the predictions, their lower and upper bounds and their flags, under these four names. Collective.
void map_predictions(const mpi::Communicator& world, const Resources& resources, const ApplyOptions& options,
                     const Retrieval& model, const std::vector<std::string>& names, RasterInputs& inputs,
                     io::StagedFile& output);

}  // namespace halocline::jobs
