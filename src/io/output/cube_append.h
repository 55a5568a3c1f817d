// Adding dates to a filled cube that exists. The file is written anew, so a failure leaves it as it was.
#pragma once

#include <filesystem>
#include <span>

#include "io/output/cube_writer.h"

namespace halocline::io {

/// The dates of an existing output of `fill`. Empty if `path` is anything else, or absent.
TimeAxis read_product_dates(const std::filesystem::path& path);

/// How many dates of `existing` are not among `days`, which ascend.
Index count_other_dates(const TimeAxis& existing, std::span<const double> days);

/// Fails, naming what differs, unless `cube` can be added to the existing file.
void require_appendable(const std::filesystem::path& existing, const OutputCube& cube);

/// Writes the dates of both files to `output`, and publishes it. `cube` describes `addition`, whose dates replace those
/// that both have. Collective.
void merge_products(const mpi::Communicator& world, const std::filesystem::path& existing,
                    const std::filesystem::path& addition, OutputCube cube, StagedFile& output);

}  // namespace halocline::io
