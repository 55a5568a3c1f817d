#include "io/output/cube_append.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/error.h"
#include "core/log.h"
#include "core/parallel.h"
#include "io/ingest/lognormal_bias_correction.h"
#include "io/output/output_variables.h"
#include "io/raster/agreement.h"
#include "io/raster/raster_file.h"

namespace halocline::io {
namespace {

namespace fs = std::filesystem;

constexpr double kSecond = 1.0 / 86400;
constexpr Index kSlabCells = Index{1} << 20;

/// An output of `fill`, open for reading.
class Product {
 public:
  Product(const fs::path& path, const std::string& name) : file_(path), name_(name), values_(file_.data(name)) {}

  [[nodiscard]] const RasterFile& get_file() const { return file_; }
  [[nodiscard]] const RasterHeader& get_header() const { return values_->header(); }
  [[nodiscard]] bool has_variable(const std::string& name) const { return file_.variables().find(name) != nullptr; }

  /// Prepares `read_image` for a variable. A cube from version 0.1 has its `_mean` derived from its upper bound.
  void select_variable(const std::string& name) {
    selected_ = has_variable(name) ? file_.data(name, {}, false) : nullptr;
    bias_correction_ = !selected_ && name == name_ + "_mean" ? LognormalBiasCorrection::of(file_, name_) : std::nullopt;
  }

  template <class T>
  void read_image(Index record, Field<T>& images, Index layer) const {
    const Box& tile = images.box();
    const Block block{{record, record + 1}, tile};
    if (tile.empty()) return;
    if (selected_) {
      const RawBlock raw = selected_->read(block);
      for (Index y = tile.y0; y < tile.y1; ++y) raw.row(record, y, images.row(layer, y));
    } else if constexpr (std::is_floating_point_v<T>) {
      std::vector<double> values(tile.area(), NAN);
      if (bias_correction_) {
        values = values_->decoded(record, tile);
        const RawBlock upper = bias_correction_->load(block);
        for (Index y = tile.y0; y < tile.y1; ++y)
          bias_correction_->apply(upper, record, y, std::span(values).subspan(tile.pixel_at(y, tile.x0), tile.width()));
      }
      std::ranges::transform(values, images.layer(layer).begin(),
                             [](double value) { return static_cast<T>(std::isnan(value) ? kFillValue : value); });
    }
  }

 private:
  RasterFile file_;
  std::string name_;
  std::unique_ptr<Raster> values_;
  std::unique_ptr<Raster> selected_;
  std::optional<LognormalBiasCorrection> bias_correction_;
};

/// To the second. `days` ascend.
bool contains_day(std::span<const double> days, double day) {
  const auto next = std::ranges::lower_bound(days, day - kSecond);
  return next != days.end() && *next <= day + kSecond;
}

struct SourceRecord {
  double day;
  const Product* product;
  Index record;
};

/// In the order of their dates.
std::vector<SourceRecord> merge_records(const Product& existing, const Product& addition) {
  std::vector<SourceRecord> records;
  const auto add = [&](const Product& product, const TimeAxis& time, std::span<const double> replaced) {
    for (Index record = 0; record < time.size(); ++record) {
      if (!contains_day(replaced, time.days[record])) records.push_back({time.days[record], &product, record});
    }
  };
  TimeAxis added = addition.get_header().layout.time();
  add(addition, added, {});
  std::ranges::sort(added.days);
  add(existing, existing.get_header().layout.time(), added.days);
  std::ranges::sort(records, {}, &SourceRecord::day);
  return records;
}

/// Turns the description of the addition into that of the merged file.
void extend_description(OutputCube& cube, const Product& existing, std::span<const SourceRecord> records) {
  const RasterHeader& header = existing.get_header();
  Axis& time = cube.layout.axis(Role::time) = header.layout.axis(Role::time);
  const TimeUnits units = TimeUnits::parse(header.layout.time().calendar, time.attributes.text("units"));
  const std::vector<double> stored = std::exchange(time.values, {});
  for (const auto& [day, product, record] : records) {
    const double value = units.from_days(day);
    const bool whole = std::abs(value - std::round(value)) < units.units_per_day * kSecond / 1000;
    time.values.push_back(product == &existing ? stored[record] : (whole ? std::round(value) : value));
  }
  time.descending = false;
  time.type = NumberType::float64;
  const OutputVariable rejected = describe_ancillary(header, Ancillary::rejected);
  if (existing.has_variable(rejected.name) &&
      !std::ranges::contains(cube.variables, rejected.name, &OutputVariable::name))
    cube.variables.push_back(rejected);
  link_ancillary_variables(cube.variables);
  cube.attributes.set("history",
                      existing.get_file().globals().text("history") + "\n" + cube.attributes.text("history"));
}

/// Collective.
template <class T>
void copy_variable(const mpi::Communicator& world, const Tiling& tiling, const std::string& name,
                   std::span<const SourceRecord> records, CubeWriter& writer) {
  const std::vector<Index> dates = dates_in({0, std::ssize(records)});
  const Index tile_area = std::ranges::max(tiling.tiles, {}, &Box::area).area();
  Field<T> images;
  for (const Slab slab : cut_into_slabs(dates, ceil_div(kSlabCells, tile_area))) {
    images.resize(tiling.tiles[world.rank()], std::ssize(slab));
    world.run_and_propagate_errors([&] {
      parallel_for(std::ssize(slab), [&](Index layer) {
        records[slab[layer]].product->read_image(records[slab[layer]].record, images, layer);
      });
    });
    writer.write(name, slab, images);
  }
}

/// Empty if nothing does.
std::string describe_difference(const Product& existing, const OutputCube& cube) {
  const RasterHeader& header = existing.get_header();
  const OutputVariable& values = cube.variables.front();
  if (!header.layout.dated() || !cube.layout.dated()) return "one of them has no dates";
  const auto get_late_day = [](const CubeLayout& layout) { return day_number(layout.time().calendar, {2400, 1, 1}); };
  if (get_late_day(header.layout) != get_late_day(cube.layout)) return "their calendars differ";
  if (const std::string how = grid_difference(header.layout, cube.layout); !how.empty())
    return "their grids differ: " + how;
  if (!same_units(header.attributes.text("units"), values.attributes.text("units")))
    return std::format("its units are '{}', not '{}'", header.attributes.text("units"),
                       values.attributes.text("units"));
  if (decoded_variable(header).type != values.type) return "one holds floats, and the other doubles";
  const Attributes& globals = existing.get_file().globals();
  if (const std::string transform = globals.text("halocline_transform");
      transform != cube.attributes.text("halocline_transform"))
    return std::format("it was filled with --transform {}", transform);
  const auto get_level = [](bool bounded, const Attributes& attributes) {
    return bounded ? attributes.number("halocline_interval_level").value_or(0) : 0;
  };
  const std::string lower = header.name + "_lower";
  const double level = get_level(existing.has_variable(lower), globals);
  if (level == get_level(std::ranges::contains(cube.variables, lower, &OutputVariable::name), cube.attributes))
    return "";
  return level == 0 ? "it was filled with --no-intervals" : std::format("it was filled with --level {:g}", 100 * level);
}

}  // namespace

TimeAxis read_product_dates(const fs::path& path) try {
  const RasterFile file(path);
  return file.globals().has("halocline_method") ? file.data("", {}, false)->header().layout.time() : TimeAxis();
} catch (const Error&) {
  return {};
}

Index count_other_dates(const TimeAxis& existing, std::span<const double> days) {
  return std::ranges::count_if(existing.days, [&](double day) { return !contains_day(days, day); });
}

void require_appendable(const fs::path& existing, const OutputCube& cube) try {
  const Product product(existing, cube.variables.front().name);
  if (!product.get_file().globals().has("halocline_method")) fail("it is not an output of fill");
  // Variables that someone has added would be lost.
  const std::vector<Dimension>& dimensions = product.get_file().variables().find(product.get_header().path)->dimensions;
  for (const Variable& variable : product.get_file().variables().all()) {
    const bool known =
        std::ranges::contains(cube.variables, variable.path, &OutputVariable::name) ||
        std::ranges::contains(cube.layout.axes, variable.path, &Axis::name) ||
        std::ranges::any_of(cube.layout.companions,
                            [&](const Companion& other) { return other.variable.path == variable.path; }) ||
        (variable.dimensions == dimensions && std::ranges::any_of(kAncillarySuffixes, [&](std::string_view suffix) {
           return variable.path == product.get_header().name + std::string(suffix);
         }));
    if (!known) fail("it has the further variable '{}'", variable.path);
  }
  if (const std::string difference = describe_difference(product, cube); !difference.empty()) fail("{}", difference);
} catch (const Error& error) {
  fail("cannot --append to {}: {}; fill with the same options, or choose another output", existing.string(),
       error.what());
}

void merge_products(const mpi::Communicator& world, const fs::path& existing, const fs::path& addition, OutputCube cube,
                    StagedFile& output) {
  std::vector<std::unique_ptr<Product>> products;
  std::vector<SourceRecord> records;
  world.run_and_propagate_errors([&] {
    for (const fs::path& path : {existing, addition})
      products.push_back(std::make_unique<Product>(path, cube.variables.front().name));
    records = merge_records(*products[0], *products[1]);
    extend_description(cube, *products[0], records);
  });
  // The two files may differ in their water, so the tiles cover the whole grid.
  WaterMap all(products[0]->get_header().box());
  all.mark(all.own_rows(world));
  const Tiling tiling = Tiling::balanced(all, false, world.size(), world);
  CubeWriter writer(world, tiling, output, cube);
  for (const OutputVariable& variable : cube.variables) {
    world.run_and_propagate_errors([&] {
      for (const auto& product : products) product->select_variable(variable.name);
    });
    const auto copy = variable.type == NumberType::int8
                          ? copy_variable<std::int8_t>
                          : (variable.type == NumberType::float32 ? copy_variable<float> : copy_variable<double>);
    copy(world, tiling, variable.name, records, writer);
  }
  writer.commit();
  const Index added_count = products[1]->get_header().records();
  const Index new_count = std::ssize(records) - products[0]->get_header().records();
  log_info("{} now has {} dates: {} added, and {} replaced", output.name(), records.size(), new_count,
           added_count - new_count);
}

}  // namespace halocline::io
