#pragma once

#include "evaluate/gap_filler.h"
#include "io/fs/staged_file.h"
#include "io/netcdf/attributes.h"
#include "jobs/cube/preparation.h"

namespace halocline::jobs {

/// Writes and publishes the modes of a `dineof` model. Collective.
void write_eofs(const FillModel& model, const PreprocessedInput& preprocessed, io::StagedFile& file,
                const io::Attributes& attributes);

}  // namespace halocline::jobs
