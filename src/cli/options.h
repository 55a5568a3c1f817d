#pragma once

#include <CLI/CLI.hpp>
#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "core/log.h"
#include "io/netcdf/netcdf_file.h"
#include "jobs/input.h"

/// Options that mean the same in every command that has them.
namespace halocline::cli {

/// An option whose text is read by our own code. What that refuses becomes an error that names the option.
CLI::Option* add_parsed(CLI::App& command, const std::string& name,
                        const std::function<void(const std::string&)>& parse, const std::string& help);

/// FIRST/LAST, which is kept as text once it is known to be sound.
CLI::Option* add_period(CLI::App& command, const std::string& name, std::string& period, const std::string& help);
CLI::Option* add_set_option(CLI::App& command, std::vector<std::string>& assignments);

/// The box, the period and the depth.
void add_selection_options(CLI::App& command, io::CubeRequest& cube);
void add_limit_options(CLI::App& command, Limits& limits);
void add_input_options(CLI::App& command, jobs::InputOptions& input);
void add_mask_options(CLI::App& command, io::MaskRequest& mask);
/// It refuses a name that promises another format than netCDF, unless it has one of the `other_endings`.
CLI::Option* add_netcdf_output(CLI::App& command, std::filesystem::path& output,
                               const std::vector<std::string>& other_endings = {});
CLI::Option* add_csv_output(CLI::App& command, std::filesystem::path& output);
void add_format_option(CLI::App& command, io::Format& format);
void add_transform_option(CLI::App& command, std::string& transform);
void add_screen_option(CLI::App& command, bool& screen);
void add_seed_option(CLI::App& command, Index& seed);

/// Every method, with its settings and their defaults.
std::string describe_methods();

}  // namespace halocline::cli
