#include "cli/options.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <format>
#include <functional>
#include <map>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "core/text.h"
#include "jobs/cube/methods.h"

namespace halocline::cli {
namespace {

std::vector<double> parse_numbers(const std::string& text, std::size_t count, std::string_view example) {
  std::vector<double> numbers;
  for (const std::string& word : split(text, ", ")) numbers.push_back(parse_number(word).value_or(NAN));
  if (numbers.size() != count || std::ranges::any_of(numbers, [](double number) { return std::isnan(number); }))
    fail("'{}' is not like {}", text, example);
  return numbers;
}

std::string get_ending(const std::filesystem::path& name) { return lowercase(name.extension().string()); }

io::Bounds parse_box(const std::string& text) {
  const std::vector<double> numbers = parse_numbers(text, 4, "-77.8,36.5,-74.8,39.8 (west, south, east, north)");
  const io::Bounds box{numbers[0], numbers[1], numbers[2], numbers[3]};
  if (box.south > box.north || box.south < -90 || box.north > 90 || std::abs(box.west) > 360 ||
      std::abs(box.east) > 360)
    fail("'{}' is not west, south, east, north in degrees", text);
  return box;
}

void add_series_options(CLI::App& command, io::CubeRequest& cube) {
  const std::string group = "Reading";
  const auto set_composite = [&](const std::string& name) {
    using enum io::Period;
    cube.keep_passes = name == "none";
    if (!cube.keep_passes)
      cube.composite = std::map<std::string, io::Period>{{"day", day}, {"8day", eight_days}, {"month", month}}.at(name);
  };
  add_parsed(command, "--composite", set_composite,
             "Average the images of each period; swaths are by day unless it is none")
      ->check(CLI::IsMember({"day", "8day", "month", "none"}))
      ->group(group);
  command
      .add_option("--resolution", cube.resolution, "Average into cells of this size, in degrees or the grid's units")
      ->check(CLI::PositiveNumber)
      ->type_name("SIZE")
      ->group(group);
  command.add_flag("--skip-bad-files", cube.skip_bad_files, "Go on without files that cannot be read")->group(group);
  const auto set_name = [&](const std::string& name) {
    const auto plain = [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; };
    if (name.empty() || !std::ranges::all_of(name, plain)) fail("'{}' is not a name of letters, digits and _", name);
    cube.name = name;
  };
  add_parsed(command, "--name", set_name, "What to call the variable")->type_name("NAME")->group(group);
  command.add_option("--units", cube.units, "Its units, in place of the files'")->group(group);
  const auto set_range = [&](const std::string& text) {
    const std::vector<double> limits = parse_numbers(text, 2, "1,249");
    if (limits[0] > limits[1]) fail("the range {} ends before it starts", text);
    cube.valid_range = {limits[0], limits[1]};
  };
  add_parsed(command, "--valid-range", set_range, "Values outside it are missing")->type_name("MIN,MAX")->group(group);
}

void add_quality_options(CLI::App& command, io::QualityRequest& quality) {
  const std::string group = "Quality";
  command
      .add_option_function<std::vector<std::string>>(
          "--reject-flags", [&](const std::vector<std::string>& lists) { quality.flags = split(joined(lists), ", "); },
          "Flags to reject in place of the advised ones; +NAME, -NAME and none edit those")
      ->type_name("A,B")
      ->allow_extra_args(false)
      ->group(group);
  command.add_option("--min-quality", quality.min_quality, "The lowest quality level to keep; 5 is the best")
      ->check(CLI::Range(0, 5))
      ->group(group);
  command.add_option("--ice", quality.ice, "Sea ice cover in place of the product's own, or none")
      ->type_name("FILES[#VAR]")
      ->group(group);
}

}  // namespace

CLI::Option* add_parsed(CLI::App& command, const std::string& name,
                        const std::function<void(const std::string&)>& parse, const std::string& help) {
  const auto parse_or_explain = [=](const std::string& text) {
    try {
      parse(text);
    } catch (const Error& error) {
      throw CLI::ValidationError(name, error.what());
    }
  };
  return command.add_option_function<std::string>(name, parse_or_explain, help);
}

CLI::Option* add_period(CLI::App& command, const std::string& name, std::string& period, const std::string& help) {
  const auto set = [&period](const std::string& text) {
    std::ignore = io::DateSpan::parse(text);
    period = text;
  };
  return add_parsed(command, name, set, help)->type_name("FIRST/LAST");
}

CLI::Option* add_set_option(CLI::App& command, std::vector<std::string>& assignments) {
  return command.add_option("--set", assignments, "Change a setting of one model, or of all that have it")
      ->type_name("[MODEL.]KEY=VALUE")
      ->allow_extra_args(false);
}

void add_selection_options(CLI::App& command, io::CubeRequest& cube) {
  const std::string group = "Reading";
  add_parsed(
      command, "--bbox", [&](const std::string& text) { cube.box = parse_box(text); },
      "Only this box, in degrees; it may cross the dateline")
      ->type_name("W,S,E,N")
      ->group(group);
  add_parsed(
      command, "--time", [&](const std::string& text) { cube.dates = io::DateSpan::parse(text); },
      "Only these UTC days, both included")
      ->type_name("FIRST/LAST")
      ->group(group);
  const auto set_depth = [&](const std::string& text) {
    cube.depth.bottom = text == "bottom";
    if (!cube.depth.bottom) cube.depth.level = parse_numbers(text, 1, "10 or bottom").front();
  };
  add_parsed(command, "--depth", set_depth, "The nearest level to this, or bottom; by default the shallowest")
      ->type_name("DEPTH")
      ->group(group);
}

void add_limit_options(CLI::App& command, Limits& limits) {
  const std::string group = "Resources";
  command.add_option("--threads", limits.threads, "Threads for each rank; by default its share of the cores")
      ->check(CLI::Range(1, 1024))
      ->group(group);
  add_parsed(
      command, "--memory", [&](const std::string& text) { limits.memory = parse_bytes(text); },
      "Memory for each rank, such as 2G; by default its share of the node's")
      ->type_name("SIZE")
      ->group(group);
  command.add_option("--scratch", limits.scratch, "A directory for what does not fit; by default the output's")
      ->type_name("DIR")
      ->group(group);
}

void add_input_options(CLI::App& command, jobs::InputOptions& input) {
  command.add_option("INPUT", input.cube.inputs, "netCDF or GeoTIFF files, directories, quoted globs, or @LIST")
      ->type_name("FILES[#VAR]")
      ->required();
  command.add_option("--var", input.cube.variable, "The variable, if the files have several")->type_name("NAME");
  add_selection_options(command, input.cube);
  add_series_options(command, input.cube);
  add_quality_options(command, input.cube.quality);
  add_limit_options(command, input.limits);
}

void add_mask_options(CLI::App& command, io::MaskRequest& mask) {
  CLI::Option* source =
      command
          .add_option("--mask", mask.source, "A raster or polygons of the water; by default, every pixel ever observed")
          ->type_name("FILE[#VAR]");
  command.add_option("--mask-values", mask.water_values, "The mask's values that mean water")
      ->type_name("A,B")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->needs(source);
}

CLI::Option* add_netcdf_output(CLI::App& command, std::filesystem::path& output,
                               const std::vector<std::string>& other_endings) {
  const auto objection = [=](const std::string& name) -> std::string {
    const std::vector<std::string> foreign = split(".tif .tiff .zarr .csv .tsv .txt .xlsx .json .html .png .gz", " ");
    const std::string ending = get_ending(name);
    if (!std::ranges::contains(foreign, ending) || std::ranges::contains(other_endings, ending)) return "";
    if (!other_endings.empty()) return std::format("this writes netCDF, {}, but not {}", joined(other_endings), ending);
    return std::format("this writes netCDF, not {}; end the name in .nc, and let summarize make .tif or .csv", ending);
  };
  return command.add_option("-o,--output", output, "The netCDF file to write")
      ->type_name("FILE")
      ->check(objection)
      ->required();
}

CLI::Option* add_csv_output(CLI::App& command, std::filesystem::path& output) {
  const auto objection = [](const std::string& name) {
    const std::string ending = get_ending(name);
    const bool foreign = std::ranges::contains(split(".nc .xlsx .xls .tsv .parquet .json .html .gz", " "), ending);
    return foreign ? std::format("this writes CSV, not {}; end the name in .csv", ending) : "";
  };
  return command.add_option("-o,--output", output, "The CSV file to write")
      ->type_name("FILE")
      ->check(objection)
      ->required();
}

void add_format_option(CLI::App& command, io::Format& format) {
  add_parsed(
      command, "--format",
      [&](const std::string& name) { format = name == "cdf5" ? io::Format::cdf5 : io::Format::netcdf4; },
      "Compressed netCDF-4, or plain CDF-5")
      ->check(CLI::IsMember({"netcdf4", "cdf5"}))
      ->default_str("netcdf4");
}

void add_transform_option(CLI::App& command, std::string& transform) {
  command.add_option("--transform", transform, "The space to work in; auto takes log10 for chlorophyll and the like")
      ->check(CLI::IsMember({"auto", "none", "log10", "log1p"}))
      ->capture_default_str();
}

void add_screen_option(CLI::App& command, bool& screen) {
  add_parsed(
      command, "--screen", [&screen](const std::string& name) { screen = name == "auto"; },
      "Whether to look for undeclared missing-value codes and other bad values")
      ->check(CLI::IsMember({"auto", "none"}))
      ->default_str("auto")
      ->group("Quality");
}

void add_seed_option(CLI::App& command, Index& seed) {
  command.add_option("--seed", seed, "The seed of every random choice")->capture_default_str();
}

std::string describe_methods() {
  std::string text = "Methods and their settings:\n";
  for (const jobs::Method& method : jobs::methods()) {
    text += std::format("  {}: {}\n", method.name, method.summary);
    for (const Setting& setting : method.settings)
      text += std::format("    {:<26}{}\n", setting.name + "=" + setting.value, setting.help);
  }
  return text + "\n";
}

}  // namespace halocline::cli
