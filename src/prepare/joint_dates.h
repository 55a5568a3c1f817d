#pragma once

#include "prepare/regrid.h"

// Which dates of several products are the same date. Daily products meet on the UTC day, whatever hour each stamps.
namespace halocline {

/// Adds the dates of a sensor that `time` lacks. Fails if the sensor has another period or calendar.
void add_dates(TimeAxis& time, const io::Cube& sensor);

/// Each of the sensor's dates goes to the same date of `time`.
DateSources same_dates(const TimeAxis& time, const TimeAxis& sensor);

/// Each date of `time` takes the covariate's nearest, within half its step. A lone map serves all.
DateSources nearest_dates(const TimeAxis& time, const io::Cube& covariate);

}  // namespace halocline
