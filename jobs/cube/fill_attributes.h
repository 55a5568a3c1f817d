#pragma once

#include "evaluate/intervals/intervals.h"
#include "jobs/cube/fill.h"

// What a fill says about itself, in its output and in the log.
namespace halocline::jobs {

io::Attributes fill_attributes(const FillOptions& options, const ModelConfiguration& configuration,
                               const PreprocessedInput& preprocessed, const CalibratedModel& model);

/// `from_saved_model` says that it was measured in an earlier run, on other data.
void log_hold_out(const HoldOut& hold_out, double level, Transform transform, bool from_saved_model);

}  // namespace halocline::jobs
