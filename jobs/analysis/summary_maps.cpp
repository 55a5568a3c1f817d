#include <algorithm>
#include <array>
#include <deque>
#include <filesystem>
#include <format>
#include <map>
#include <memory>
#include <ranges>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "core/log.h"
#include "core/text.h"
#include "io/output/output_variables.h"
#include "io/output/tiff_writer.h"
#include "jobs/analysis/summary_outputs.h"

namespace halocline::jobs {
namespace {

/// The values, their counts and their shares, with each period stamped with its first day.
io::OutputCube describe(const SummaryPlan& plan) {
  const io::RasterHeader& header = plan.catalogue->header();
  io::OutputCube cube{header.layout,
                      record_of_reading(plan.options->command, plan.options->input, plan.catalogue->provenance())};
  TimeAxis starts{{}, plan.domain->time.calendar};
  std::vector<double> edges;
  for (const auto [first, last] : plan.periods) {
    starts.days.push_back(static_cast<double>(first));
    edges.insert(edges.end(), {static_cast<double>(first), static_cast<double>(last)});
  }
  io::Axis& time = cube.layout.axis(io::Role::time);
  time = io::make_time_axis(starts, time.name);
  time.attributes.set("bounds", time.name + "_bounds");
  cube.layout.companions.push_back(io::Companion::of(
      {{time.name + "_bounds", {{time.name, time.size()}, {"bounds", 2}}, io::NumberType::float64}, edges}));

  constexpr std::array kMethods = {"mean", "mean (comment: geometric)", "median", "minimum", "maximum"};
  io::RasterHeader as_floats = header;
  as_floats.packing.double_precision = false;
  io::OutputVariable values = io::decoded_variable(as_floats);
  values.attributes.set("cell_methods",
                        std::format("{}: {}", time.name, kMethods.at(std::to_underlying(plan.options->statistic))));
  cube.variables.push_back(values);
  std::vector<std::string> ancillary;
  const auto add = [&](const std::string& ending, const std::string& meaning) {
    ancillary.push_back(header.name + ending);
    io::Attributes& attributes =
        cube.variables.emplace_back(ancillary.back(), io::NumberType::float32, header.layout.placement()).attributes;
    attributes.set("long_name", meaning);
    attributes.set("units", "1");
    attributes.set("_FillValue", {io::kFillValue}, io::NumberType::float32);
  };
  add("_count", "number of values");
  add("_filled_share", "share of the values that are estimates");
  if (const auto below = plan.options->below) add("_below_share", std::format("share of the values below {}", *below));
  cube.variables.front().attributes.set("ancillary_variables", joined(ancillary, " "));
  return cube;
}

/// One of those variables, by its place among them.
void spread(std::span<const PixelSummary> map, std::size_t variable, std::span<float> image) {
  for (const PixelSummary& at : map)
    image[at.pixel] = static_cast<float>(
        std::array{at.value, static_cast<double>(at.count), at.filled_share(), at.below_share()}.at(variable));
}

class NetcdfMaps final : public SummaryOutput {
 public:
  explicit NetcdfMaps(const SummaryPlan& plan)
      : tile_(plan.domain->tile),
        cube_(describe(plan)),
        writer_(plan.domain->world, plan.domain->tiling, *plan.file, cube_) {}

  void write(Index period, std::vector<PixelSummary> map) override {
    for (std::size_t variable = 0; variable < cube_.variables.size(); ++variable) {
      Field<float> image(tile_, 1, static_cast<float>(io::kFillValue));
      spread(map, variable, image.values());
      writer_.write(cube_.variables[variable].name, std::span(&period, 1), image);
    }
  }
  void commit() override { writer_.commit(); }

 private:
  Box tile_;
  io::OutputCube cube_;
  io::CubeWriter writer_;
};

class TiffMaps final : public SummaryOutput {
 public:
  explicit TiffMaps(const SummaryPlan& plan) : domain_(plan.domain), values_(plan.file) {
    const io::OutputCube cube = describe(plan);
    for (const io::OutputVariable& share : cube.variables | std::views::drop(kFirstShare)) {
      std::filesystem::path path = plan.options->output;
      const std::string ending = share.name.substr(cube.variables.front().name.size());
      path.replace_filename(path.stem().string() + ending + path.extension().string());
      shares_.emplace_back(domain_->world, path, plan.inputs);
    }
    domain_->world.run_and_propagate_errors([&] {
      if (!domain_->world.is_root()) return;
      writers_.try_emplace(0, *values_, cube.layout, cube.variables.front().attributes, cube.attributes);
      for (std::size_t i = kFirstShare; i < cube.variables.size(); ++i)
        writers_.try_emplace(i, shares_[i - kFirstShare], cube.layout, cube.variables[i].attributes, cube.attributes);
    });
  }

  void write(Index period, std::vector<PixelSummary> part) override {
    const std::vector<PixelSummary> map = gather_map(*domain_, std::move(part));
    domain_->world.run_and_propagate_errors([&] {
      for (auto& [variable, writer] : writers_) {
        std::vector<float> image(domain_->tiling.grid.area(), kMissing);
        spread(map, variable, image);
        writer.write(period, std::move(image));
      }
    });
  }

  void commit() override {
    domain_->world.run_and_propagate_errors(
        [&] { std::ranges::for_each(writers_ | std::views::values, &io::TiffWriter::close); });
    for (io::StagedFile& file : shares_) {
      file.publish();
      log_info("wrote {}", file.name());
    }
    values_->publish();
  }

 private:
  static constexpr std::size_t kFirstShare = 2;

  const Domain* domain_;
  io::StagedFile* values_;
  std::deque<io::StagedFile> shares_;
  /// By their variable's place. Only the first rank has them.
  std::map<std::size_t, io::TiffWriter> writers_;
};

}  // namespace

std::unique_ptr<SummaryOutput> netcdf_maps(const SummaryPlan& plan) { return std::make_unique<NetcdfMaps>(plan); }
std::unique_ptr<SummaryOutput> tiff_maps(const SummaryPlan& plan) { return std::make_unique<TiffMaps>(plan); }

std::vector<PixelSummary> gather_map(const Domain& domain, std::vector<PixelSummary> part) {
  for (PixelSummary& at : part) at.pixel = domain.cell_key(0, at.pixel);
  std::vector<std::vector<PixelSummary>> outgoing(domain.world.size());
  outgoing.front() = std::move(part);
  std::vector<PixelSummary> map;
  for (const auto& received : domain.world.all_to_all(std::move(outgoing)))
    map.insert(map.end(), received.begin(), received.end());
  if (domain.world.size() > 1) std::ranges::sort(map, {}, &PixelSummary::pixel);
  return map;
}

}  // namespace halocline::jobs
