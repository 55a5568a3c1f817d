#pragma once

#include <string>

#include "report/pages/validation.h"

/// The columns are described in docs/validation.md.
namespace halocline::report {

std::string metrics_csv(const Validation& validation);
std::string groups_csv(const Validation& validation);
std::string sensor_steps_csv(const Validation& validation);

}  // namespace halocline::report
