#pragma once

#include <span>
#include <string>

#include "report/pages/stations_page.h"
#include "series/gapfill/station_models.h"

/// What `stations` measures for its report.
namespace halocline::jobs {

report::SeriesSubject make_subject(const series::Record& record);

/// Hides some observations, scores the named models and interpolation on them, and sets the best of those named.
/// Collective.
void compare_models(const mpi::Communicator& world, const series::Panel& panel, std::span<const std::string> names,
                    const series::StationModels& models, Random random, report::StationResults& results);

/// Adds what was filled at each chosen station.
void summarise_stations(const series::Panel& panel, const series::StationModel& model,
                        const series::Estimates& estimates, report::StationResults& results);

}  // namespace halocline::jobs
