#include "jobs/retrieval/apply.h"

#include <algorithm>
#include <fstream>
#include <utility>
#include <vector>

#include "core/error.h"
#include "core/log.h"
#include "core/parallel.h"
#include "core/text.h"
#include "io/checkpoint/archive_file.h"
#include "io/fs/text_file.h"
#include "io/table/table_output.h"
#include "jobs/input.h"
#include "jobs/retrieval/apply_rasters.h"
#include "learn/local_regressor.h"

namespace halocline::jobs {
namespace {

namespace fs = std::filesystem;

bool is_table(const fs::path& path) {
  const std::string ending = lowercase(path.extension().string());
  if (std::ranges::contains(split(".csv .tsv .txt .gz .rdb .sb .csvp .xlsx", " "), ending))
    return !path.string().starts_with('@') && !path.string().contains("=@");
  std::string start(3, '\0');
  std::ifstream(path, std::ios::binary).read(start.data(), 3);
  return start.front() != '\0' && !std::ranges::contains(split("CDF \x89HD II* II+", " "), start) &&
         start.back() != '\0';
}

std::string predicted_csv(const io::DataTable& table, const Retrieval& model, const std::vector<std::string>& names) {
  constexpr Index kPieceRows = 1024;
  for (const std::string& name : names) {
    if (table.find(name))
      fail("{} has a column '{}' already; name the outputs otherwise with --name", table.file(), name);
  }
  const Table inputs = read_inputs(table, model.input_names());
  std::vector<Predictions> pieces(ceil_div(table.rows(), kPieceRows));
  parallel_for(std::ssize(pieces), [&](Index piece) {
    Table features;
    model.predict(get_rows(inputs, dates_in({piece * kPieceRows, std::min(table.rows(), (piece + 1) * kPieceRows)})),
                  features, pieces[piece]);
  });
  SupportCounts counts{};
  for (const Predictions& piece : pieces) {
    for (const Support support : piece.support) ++counts.at(std::to_underlying(support));
  }
  log_support(counts, "rows");
  return io::extended_csv(table, names, [&](Index row, Index column) -> io::CsvWriter::Cell {
    const auto& [values, lower, upper, support] = pieces[row / kPieceRows];
    if (column == 3) return kSupportNames.at(std::to_underlying(support[row % kPieceRows]));
    return io::float_cell((column == 0 ? values : column == 1 ? lower : upper)[row % kPieceRows]);
  });
}

}  // namespace

void apply(const mpi::Communicator& world, const ApplyOptions& options) {
  const fs::path model_file = fs::is_directory(options.model) ? options.model / "model" : options.model;
  const Archive archive = io::read_archive(model_file, kRetrievalKind);
  const Retrieval model(archive);
  const Resources resources = resources_for(world, options.limits, options.output);
  const std::vector<std::string>& sources = options.rasters.sources;
  if (sources.empty() && options.rasters.sensors.empty()) fail("apply needs a table or rasters after the model");
  const bool tabular = std::ranges::any_of(sources, is_table);
  if (tabular && sources.size() > 1) fail("apply takes one table, or rasters; {} are given", joined(sources));
  if (lowercase(options.output.extension().string()) == (tabular ? ".nc" : ".csv"))
    fail("{}; name the output accordingly, and not {}", tabular ? "a table gives CSV" : "rasters give netCDF",
         options.output.string());

  InputOptions all;
  all.mask = options.mask;
  for (const auto* texts : {&sources, &options.rasters.sensors}) {
    for (const ProductSource& source : ProductSource::parse(*texts)) all.cube.inputs.push_back(source.inputs.front());
  }
  std::vector<fs::path> inputs = all.files();
  inputs.push_back(model_file);
  io::StagedFile output(world, options.output, inputs);

  const std::string stem = options.name.empty() ? model.target().name : options.name;
  const std::vector<std::string> names = {stem + "_predicted", stem + "_lower", stem + "_upper", stem + "_flag"};
  if (tabular) {
    std::string text;
    world.run_and_propagate_errors([&] {
      if (world.is_root()) text = predicted_csv(io::DataTable(sources.front(), options.table), model, names);
    });
    io::publish_text(world, output, text);
  } else {
    RasterInputs rasters(world, options.rasters, model.input_names(), parse_rules(model_file, archive.text("rules")));
    map_predictions(world, resources, options, model, names, rasters, output);
  }
  log_info("wrote {}", output.name());
}

}  // namespace halocline::jobs
