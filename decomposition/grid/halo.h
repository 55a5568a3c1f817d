#pragma once

#include <vector>

#include "core/field.h"
#include "decomposition/grid/tiling.h"
#include "mpi/communicator.h"

namespace halocline {

/// What one rank sends and receives to see `width` pixels beyond its tile. Any width works: also one that reaches past
/// the nearest tile, or several times round a periodic grid.
class HaloPlan {
 public:
  HaloPlan(const Tiling& tiling, int rank, Index width);

  /// The tile with its halo.
  [[nodiscard]] const Box& box() const { return box_; }

  /// Fills the halo of every layer. Halo pixels that no tile owns are left as they are. Collective.
  void exchange(const mpi::Communicator& world, Field<float>& field) const;

 private:
  /// Both lists are in this rank's coordinates, and in the order that the peer uses.
  struct Route {
    int peer;
    std::vector<Box> sent;
    std::vector<Box> received;
  };

  Box box_;
  std::vector<Route> routes_;
};

}  // namespace halocline
