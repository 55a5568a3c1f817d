#pragma once

#include <functional>
#include <vector>

#include "core/archive.h"
#include "core/log.h"
#include "mpi/communicator.h"

namespace halocline {

/// Silences the log while it lives: small fits would each report their progress.
class QuietLog {
 public:
  QuietLog() : before_(set_log_style(LogStyle::silent)) {}
  QuietLog(const QuietLog&) = delete;
  QuietLog& operator=(const QuietLog&) = delete;
  ~QuietLog() { set_log_style(before_); }

 private:
  LogStyle before_;
};

/// Runs independent tasks on all ranks and threads, in silence, and gives every rank all their results. Collective.
std::vector<std::vector<float>> distributed_map(const mpi::Communicator& world, Index count,
                                                const std::function<std::vector<float>(Index)>& task);

/// The same for tasks whose result is a model.
std::vector<Archive> spread_fits(const mpi::Communicator& world, Index count,
                                 const std::function<Archive(Index)>& task);

}  // namespace halocline
