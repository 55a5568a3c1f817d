#pragma once

#include <filesystem>
#include <span>
#include <vector>

#include "core/time_axis.h"

// An output's name may hold `{date}`, `{month}` or `{year}`, and then stands for one file for each.
namespace halocline::io {

struct OutputFile {
  std::filesystem::path path;
  Range dates;
};

bool is_pattern(const std::filesystem::path& name);

/// In the order of their dates. Fails if one is among the inputs.
std::vector<OutputFile> output_files(const std::filesystem::path& pattern, const TimeAxis& time, Range dates,
                                     std::span<const std::filesystem::path> inputs);

/// The name without the directories that depend on the date: where the run's scratch files and checkpoints go.
std::filesystem::path output_stem(const std::filesystem::path& pattern);

}  // namespace halocline::io
