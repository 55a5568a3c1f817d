#include "jobs/dineof/dineof_results.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <format>
#include <functional>
#include <span>
#include <string_view>

#include "core/parallel.h"
#include "core/text.h"
#include "core/vectors.h"
#include "io/raster/raster.h"

namespace halocline::jobs {
namespace {

using Existing = io::DineofOutputs::Existing;
using io::kDineofFill;

Index max_cells(const DineofInputs& inputs) {
  Index cells = 0;
  for (const Observations& variable : inputs.variables)
    cells = std::max(cells, variable.domain().tiling.grid.area() * variable.dates());
  return cells;
}

/// Fortran's format e10.4, as in `0.1880E+02`.
std::string fortran_exponential(double value) {
  const std::string usual = std::format("{:.3e}", std::abs(value));
  return std::format("{}.{}{}E{:+03}", value < 0 ? '-' : '0', usual[0], usual.substr(2, 3),
                     value == 0 ? 0 : std::stoi(usual.substr(6)) + 1);
}

/// Modes, and some dimensions of a cube with the coordinates that lie on them.
io::ArrayDescription modes_on(const io::ArrayDescription& cube, std::span<const io::Dimension> kept, Index modes,
                              std::string meaning) {
  io::ArrayDescription description{{{"mode", modes}}, {{"long_name", std::move(meaning)}}, {}};
  description.dimensions.insert(description.dimensions.end(), kept.begin(), kept.end());
  std::vector<std::string> auxiliary;
  for (const io::Array& coordinate : cube.coordinates) {
    const io::Variable& variable = coordinate.variable;
    const auto is_kept = [&](const io::Dimension& dimension) { return std::ranges::contains(kept, dimension); };
    if (variable.dimensions.empty() ? kept.size() < 2 : !std::ranges::all_of(variable.dimensions, is_kept)) continue;
    description.coordinates.push_back(coordinate);
    if (variable.dimensions.empty()) description.attributes.set("grid_mapping", variable.path);
    if (std::ranges::contains(split(cube.attributes.text("coordinates"), " "), variable.path))
      auxiliary.push_back(variable.path);
  }
  if (!auxiliary.empty()) description.attributes.set("coordinates", joined(auxiliary, " "));
  return description;
}

/// Makes `gathered` every layer of the tiles' fields within `band`. It is empty but on the root. Collective.
void gather_on_root(const Domain& domain, const Field<double>& mine, const Box& band, Field<double>& gathered) {
  gathered.resize(band, domain.world.is_root() ? mine.layers() : 0);
  std::ranges::fill(gathered.values(), kDineofFill);
  // A slab of several layers lies within one band, so the part is in one piece.
  const Box own = domain.tile.intersect(band);
  const auto part =
      own.empty() ? std::span<const double>() : std::span(&mine(0, own.y0, own.x0), mine.layers() * own.area());
  std::size_t rank = 0;
  domain.world.stream_to_root(std::as_bytes(part), [&](std::span<const std::byte> bytes) {
    const Box box = domain.tiling.tiles[rank++].intersect(band);
    if (box.empty()) return;
    parallel_rows(mine.layers(), {box.y0, box.y1}, box.width(), [&](Index layer, Index y) {
      std::memcpy(&gathered(layer, y, box.x0),
                  &bytes[((layer * box.area()) + box.pixel_at(y, box.x0)) * sizeof(double)],
                  box.width() * sizeof(double));
    });
  });
}

}  // namespace

DineofResults::DineofResults(const DineofPlan& plan, const DineofInputs& inputs, const io::Attributes& global)
    : plan_(&plan),
      inputs_(&inputs),
      outputs_(inputs.variables.front().domain().world, plan.input_files(), global, max_cells(inputs)) {
  const auto reserve = [&](const std::string& key, std::span<const std::string> names, Existing existing) {
    plan.init.about(key, [&] {
      for (const std::string& name : names) outputs_.reserve(name, existing);
    });
  };
  for (const char* name : {"valc.dat", "valosclast.dat", "CVpoints_initial.dat", "CVpoints_best_estimate.dat",
                           "neofretained.val", "meandata.val"})
    reserve("Output", std::array{in_directory(name)}, Existing::replace);
  if (plan.writes_eofs) {
    reserve("Output",
            std::array{in_directory("DINEOF_diagnostics.nc#varEx"), in_directory("DINEOF_diagnostics.nc#valc")},
            Existing::replace);
    reserve("EOF.U", plan.names("EOF.U"), Existing::replace);
    for (const char* key : {"EOF.V", "EOF.Sigma"}) reserve(key, std::array{plan.init.text(key)}, Existing::replace);
  }
  const std::span<const std::string> results = plan.names("results");
  reserve("results", results, Existing::add_to);
  plan.init.about("results", [&] {
    for (std::size_t i = 0; i < results.size(); ++i) outputs_.define(results[i], inputs.descriptions[i]);
  });
}

std::string DineofResults::in_directory(std::string_view name) const { return plan_->directory / name; }

void DineofResults::write_vector(const std::string& name, std::span<const double> values) {
  outputs_.define(name, {{{"n", std::ssize(values)}}, {}, {}});
  outputs_.append(name, values);
}

void DineofResults::write_points(const MatrixLayout& layout, const LowRank& best) {
  struct Row {
    Index order;
    std::array<double, 2> values;
  };
  std::vector<Row> mine;
  for (const WithheldPoint& point : inputs_->points) {
    const MatrixLayout::Part& part = layout.parts[point.variable];
    double estimate = 0;
    for (Index mode = 0; mode < best.right.columns(); ++mode)
      estimate += best.left(part.rows[point.cell.pixel], mode) * best.right(layout.columns[point.date], mode);
    mine.push_back({point.order, {(point.cell.value - part.offset) / part.scale, estimate}});
  }
  std::ranges::sort(mine, {}, &Row::order);

  const mpi::Communicator& world = layout.domain().world;
  const std::array names = {in_directory("CVpoints_initial.dat"), in_directory("CVpoints_best_estimate.dat")};
  const Index total = world.sum(std::ssize(mine));
  for (const std::string& name : names) outputs_.define(name, {{{"n", total}}, {}, {}});
  // Orders are spread evenly, so equal windows of them bound what a rank holds.
  constexpr Index kWindowPoints = Index{1} << 18;
  const Index windows = ceil_div(total, kWindowPoints);
  const Index width = (world.max(mine.empty() ? 0 : mine.back().order) / windows) + 1;
  for (Index window = 0; window < windows; ++window) {
    const auto from = [&](Index edge) { return std::ranges::lower_bound(mine, edge * width, {}, &Row::order); };
    std::vector<Row> all = world.all_gather(std::vector(from(window), from(window + 1)));
    if (world.size() > 1) std::ranges::sort(all, {}, &Row::order);
    for (std::size_t file = 0; file < names.size(); ++file) {
      std::vector<double> values(all.size());
      std::ranges::transform(all, values.begin(), [&](const Row& row) { return row.values.at(file); });
      outputs_.append(names.at(file), values);
    }
  }
}

void DineofResults::write_maps(const std::string& name, const Domain& domain, Index layers,
                               const std::function<void(Slab, Field<double>&)>& fill) {
  constexpr Index kSlabCells = Index{1} << 19;
  const Box& grid = domain.tiling.grid;
  const std::vector<Box> bands = io::make_bands(grid);
  const Index length = bands.size() > 1 ? 1 : std::min(layers, ceil_div(kSlabCells, grid.area()));
  domain.resources.require(domain.world, length * (domain.tile.area() + (3 * bands.front().area())) * bytes_of<double>,
                           "writing " + name);
  Field<double> mine;
  Field<double> gathered;
  const std::vector<Index> all = dates_in({0, layers});
  for (const Slab slab : cut_into_slabs(all, length)) {
    fill(slab, mine);
    parallel_for(std::ssize(slab), [&](Index layer) {
      for_lanes(domain.tile.area(), [value = mine.layer(layer).data(), water = domain.water.values().data()](Index i) {
        value[i] = water[i] != 0 ? value[i] : kDineofFill;
      });
    });
    for (const Box& band : bands) {
      gather_on_root(domain, mine, band, gathered);
      outputs_.append(name, gathered.values());
    }
  }
}

void DineofResults::write_cube(const Eofs& eofs, Index variable) {
  const Observations& observations = inputs_->variables[variable];
  write_maps(plan_->names("results")[variable], observations.domain(), observations.dates(),
             [&](Slab dates, Field<double>& values) {
               eofs.reconstruct(variable, dates, values);
               for (Index layer = 0; plan_->keeps_observations && layer < std::ssize(dates); ++layer) {
                 const Loaded<double> exact = inputs_->exact[variable][dates[layer]].load();
                 for (Index i = 0; const Observation& cell : observations.scene(dates[layer]))
                   values.layer(layer)[cell.pixel] = exact[i++];
               }
             });
}

void DineofResults::write_modes(const Eofs& eofs, std::span<const double> errors) {
  const Index modes = eofs.modes();
  const std::span<const std::string> maps = plan_->names("EOF.U");
  const std::array<std::string, 4> names = {plan_->init.text("EOF.V"), plan_->init.text("EOF.Sigma"),
                                            in_directory("DINEOF_diagnostics.nc#varEx"),
                                            in_directory("DINEOF_diagnostics.nc#valc")};
  const io::ArrayDescription& first = inputs_->descriptions.front();
  outputs_.define(names[0], modes_on(first, std::span(first.dimensions).first(1), modes, "temporal modes"));
  outputs_.define(names[1], modes_on({}, {}, modes, "singular values"));
  outputs_.define(names[2], modes_on({}, {}, modes, "explained variance, in percent"));
  outputs_.define(names[3], {{{"modes_tried", std::ssize(errors)}}, {{"long_name", "cross-validation error"}}, {}});
  for (std::size_t i = 0; i < maps.size(); ++i) {
    const io::ArrayDescription& cube = inputs_->descriptions[i];
    outputs_.define(maps[i], modes_on(cube, std::span(cube.dimensions).last(2), modes, "spatial modes"));
  }

  outputs_.append(names[0], eofs.series_by_mode());
  outputs_.append(names[1], eofs.singular_values);
  outputs_.append(names[2], eofs.explained_variance);
  outputs_.append(names[3], errors);
  for (std::size_t i = 0; i < maps.size(); ++i) {
    write_maps(maps[i], inputs_->variables[i].domain(), modes, [&](Slab slab, Field<double>& values) {
      const Box& tile = eofs.maps[i].box();
      values.resize(tile, std::ssize(slab));
      std::copy_n(eofs.maps[i].layer(slab.front()).begin(), values.values().size(), values.values().begin());
    });
  }
}

void DineofResults::publish(const Eofs& eofs, std::span<const Stage> stages, const Stage& last) {
  // The Fortran program's list runs from no modes to one more than the most.
  std::vector<double> errors(plan_->schedule.nev + 2, kDineofFill);
  errors.front() = 0;
  for (const Stage& stage : stages) errors[stage.modes] = stage.error;
  std::vector<double> changes = last.changes;
  changes.resize(plan_->schedule.nitemax, -1);
  write_vector(in_directory("valc.dat"), errors);
  write_vector(in_directory("valosclast.dat"), changes);
  outputs_.write_text(in_directory("neofretained.val"), std::format("{:3}\n", eofs.modes()));
  outputs_.write_text(in_directory("meandata.val"), fortran_exponential(eofs.layout.mean) + "\n");
  if (plan_->writes_eofs) write_modes(eofs, std::span(errors).subspan(1));
  for (Index variable = 0; variable < std::ssize(eofs.maps); ++variable) write_cube(eofs, variable);
  outputs_.publish();
}

}  // namespace halocline::jobs
