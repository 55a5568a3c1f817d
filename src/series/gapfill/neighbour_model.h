#pragma once

#include <memory>
#include <string>

#include "retrieve/models.h"
#include "series/gapfill/station_model.h"

namespace halocline::series {

/// The station study's way: for each station, a regressor from other series' values at the same time. It sees nothing
/// of the station's own past or future. With `best_subset`, Mallows' Cp chooses among its inputs. A station that has no
/// neighbour is interpolated. Collective.
std::unique_ptr<const StationModel> fit_neighbour_model(const mpi::Communicator& world, const Panel& panel,
                                                        const std::string& kind, const ModelSettings& settings,
                                                        bool best_subset, Random random);
std::unique_ptr<const StationModel> load_neighbour_model(const Archive& archive, const Panel& panel,
                                                         const std::string& kind);

}  // namespace halocline::series
