#pragma once

#include "report/pages/page.h"
#include "report/tables/fit_results.h"

namespace halocline::report {

Page fit_page(const FitResults& results);

}  // namespace halocline::report
