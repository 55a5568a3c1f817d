#pragma once

#include <memory>

#include "mpi/communicator.h"

namespace halocline {

/// Joins the first `workers` ranks in XGBoost's own collective, for the calling thread. They listen on TCP ports until
/// it ends, so it should live no longer than the training. With one worker it does nothing.
class XgboostCollective {
 public:
  /// Collective over all ranks.
  XgboostCollective(const mpi::Communicator& world, int workers);

  /// Collective among the workers. It is not left to the destructor, because after a failure it could wait for long.
  void finish();

 private:
  void* tracker_ = nullptr;
  bool joined_ = false;
};

}  // namespace halocline
