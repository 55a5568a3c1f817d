#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <mutex>
#include <span>
#include <vector>

#include "io/netcdf/netcdf_file.h"

namespace halocline::io {

/// The netCDF library serves one thread at a time.
std::unique_lock<std::recursive_mutex> lock_netcdf();

/// Reads one chunk of an HDF5 dataset as it lies in the file. False if it is not there, or has skipped a filter.
bool read_raw_chunk(std::int64_t dataset, std::span<const Index> start, std::vector<std::byte>& bytes);

/// Reads part of a deflated netCDF-4 variable. The library inflates on one thread and under its lock; this does so on
/// all threads, and faster. False if the variable is stored in any other way.
bool read_deflated(const std::filesystem::path& path, const Variable& variable, std::span<const Index> start,
                   std::span<const Index> count, std::span<std::byte> values);
/// The same from an HDF5 file that is open.
bool read_deflated(std::int64_t file, const Variable& variable, std::span<const Index> start,
                   std::span<const Index> count, std::span<std::byte> values);

/// The HDF5 file that `open` leaves open, or -1. The netCDF library does not tell. Call it under its lock.
std::int64_t hdf5_file_opened_by(const std::function<void()>& open);

}  // namespace halocline::io
