#pragma once

#include <vector>

#include "jobs/series/forecast.h"
#include "report/tables/forecast_results.h"
#include "series/forecast/forecast_system.h"

/// Runs a fitted system over a panel.
namespace halocline::jobs {

/// Every model's held-out forecasts of the days that it learned from.
report::SeriesTrial training_trial(const series::Panel& panel, const series::LeadComparison& comparison);
/// Every model's forecasts at the longest lead, for each day from `first_step` to the end of the record.
report::SeriesTrial back_test(const series::Panel& panel, const series::ForecastSystem& system, Index first_step);
/// The days after the record, by the model chosen for each lead and by persistence.
report::SeriesTrial days_ahead(const series::Panel& panel, const series::ForecastSystem& system);

/// The buoy study's experiments that the options ask for, after the complete test. Collective.
std::vector<report::Experiment> run_experiments(const mpi::Communicator& world, const ForecastOptions& options,
                                                const series::Panel& panel, series::ForecastDesign design,
                                                const series::ForecastSystem& system, Index first_step);

}  // namespace halocline::jobs
