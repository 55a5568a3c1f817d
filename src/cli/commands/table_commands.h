#pragma once

#include <string>
#include <vector>

#include "cli/commands.h"
#include "io/ingest/cube_request.h"
#include "io/table/table_reader.h"

namespace halocline::cli {

void add_matchup(CLI::App& app, Invocation& invocation);
void add_fit(CLI::App& app, Invocation& invocation);
void add_apply(CLI::App& app, Invocation& invocation);
void add_stations(CLI::App& app, Invocation& invocation);
void add_forecast(CLI::App& app, Invocation& invocation);

inline void add_table_commands(CLI::App& app, Invocation& invocation) {
  for (const auto add : {add_matchup, add_fit, add_apply, add_stations, add_forecast}) add(app, invocation);
}

/// The options of every command that reads a table.
void add_table_options(CLI::App& command, io::TableOptions& table);
/// Those of the commands that read several products.
void add_product_options(CLI::App& command, std::vector<std::string>& sensors, io::CubeRequest& reading);
/// An option that takes `A,B`, and may be repeated.
CLI::Option* add_list(CLI::App& command, const std::string& name, std::vector<std::string>& values,
                      const std::string& help);

}  // namespace halocline::cli
