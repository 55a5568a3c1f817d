#pragma once

#include "jobs/cube/preparation.h"

// What a saved model knows of the inputs that it was fitted to.
namespace halocline::jobs {

/// The variable and grid of the first input, the transform, and the names of the covariates.
void record_inputs(const PreprocessedInput& preprocessed, Archive& record);

/// The record that a saved model keeps, which on the root also has the water. Collective.
Archive record_with_water(const PreprocessedInput& preprocessed);

/// Fails, naming what differs, unless the first input and the options are those of the record.
void require_recorded_inputs(const Archive& record, const io::RasterHeader& header, const PreparationOptions& options);

/// Stands in for a first input that has no image: the record's variable and grid, on a sensor's dates. Collective.
io::Cube make_empty_cube(const Archive& record, const io::Cube& sensor, const io::MaskRequest& mask);

/// Marks this rank's own rows.
void mark_recorded_water(const Archive& record, const mpi::Communicator& world, WaterMap& water);

}  // namespace halocline::jobs
