#pragma once

#include "report/pages/page.h"
#include "report/pages/validation.h"

namespace halocline::report {

/// One method's estimates against the hidden values, and what they rest on.
Section method_section(const Validation& validation, const MethodResult& result);

}  // namespace halocline::report
