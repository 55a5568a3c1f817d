#pragma once

#include <string>

#include "report/pages/page.h"
#include "report/tables/fit_sheets.h"

namespace halocline::report {

/// With its numbers rounded for reading.
TextTable shown(std::string title, const Sheet& sheet, Index text_columns, bool folded = false);

}  // namespace halocline::report
