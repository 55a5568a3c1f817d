#include "jobs/cube/fetch.h"

#include <format>
#include <vector>

#include "core/log.h"
#include "core/text.h"
#include "io/erddap/erddap_download.h"
#include "io/fs/staged_file.h"
#include "jobs/provenance.h"

namespace halocline::jobs {

void fetch(const mpi::Communicator& world, const FetchOptions& options) {
  io::StagedFile output(world, options.output, {});
  world.run_and_propagate_errors([&] {
    if (!world.is_root()) return;
    io::ErddapClient server(options.server, "Halocline/" + version(), options.retry_policy);
    const io::ErddapCache cache(options.cache);
    const io::ErddapQuery query = io::ErddapQuery::of(server, options.dataset, options.selection, cache.scratch());
    std::vector<std::string> lengths;
    lengths.reserve(query.axes.size());
    for (const io::ErddapAxis& axis : query.axes) lengths.push_back(std::format("{} {}", axis.kept.size(), axis.name));
    log_info("{} of {}: {}", joined(query.variables), options.dataset, joined(lengths, " x "));

    const std::vector<io::ErddapPiece> pieces = io::download_pieces(server, query, cache);
    io::Attributes attributes = provenance(options.command);
    attributes.erase("source");
    attributes.set("halocline_inputs", std::format("{}/griddap/{}", server.base(), options.dataset));
    io::join_pieces(query, pieces, attributes,
                    io::NetcdfFile::create(output.path(), io::Format::netcdf4, output.name()));
  });
  output.publish();
  log_info("wrote {}", output.name());
}

}  // namespace halocline::jobs
