#pragma once

#include <optional>
#include <span>
#include <string>

#include "io/table/table_reader.h"

/// Columns that judge or describe the values of another.
namespace halocline::io {

/// The column of quality flags that is named after `column`.
std::optional<Index> find_flags(const DataTable& table, Index column);

/// Whether `other` is named as the flags, the bounds or an estimate of `column`.
bool describes(const DataTable& table, Index other, Index column);

/// Turns the rejected values into NaN, and counts them. `flags` replace the usual ones, or edit them as `+FLAG`,
/// `-FLAG` and `none` do.
Index remove_flagged(const DataTable& table, Index flag_column, std::span<const std::string> flags,
                     std::span<double> values);

}  // namespace halocline::io
