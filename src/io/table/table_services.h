#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "io/table/table_layout.h"

/// The layouts that data services hand out.
namespace halocline::io {

/// These set the columns and the cells, and return false for a text of another format.
bool read_seabass(const std::string& file, std::string_view text, TableLayout& layout);
bool read_ndbc(const std::string& file, std::string_view text, TableLayout& layout);

/// Whether a record gives widths and types, as `5s 15s 20d 14n` does.
bool is_rdb_types(const std::vector<std::string>& cells);
void describe_rdb(TableLayout& layout);
/// Ties each column to its flags, if the table is one of NERRS.
void describe_nerrs(TableLayout& layout);

}  // namespace halocline::io
