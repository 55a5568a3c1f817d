#pragma once

#include "report/pages/page.h"
#include "report/pages/validation.h"
#include "report/pages/validation_maps.h"

namespace halocline::report {

/// The maps are those of the first method.
Page validation_page(const Validation& validation, const ValidationMaps& maps);

}  // namespace halocline::report
