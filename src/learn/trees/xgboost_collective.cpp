#include "learn/trees/xgboost_collective.h"

#include <unistd.h>
#include <xgboost/c_api.h>

#include <array>
#include <chrono>
#include <format>
#include <nlohmann/json.hpp>
#include <string>
#include <thread>
#include <utility>

#include "learn/trees/xgboost_booster.h"

namespace halocline {
namespace {

constexpr int kTimeoutSeconds = 300;

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace

XgboostCollective::XgboostCollective(const mpi::Communicator& world, int workers) {
  if (workers == 1) return;
  // Without a host, XGBoost would probe an outside address to find its own.
  std::string first_host = host_name();
  world.broadcast(first_host);
  const bool one_node = world.sum(first_host == host_name() ? 0 : 1) == 0;
  std::string arguments;
  world.run_and_propagate_errors([&] {
    silence_xgboost();
    if (!world.is_root()) return;
    const nlohmann::json config = {{"dmlc_communicator", "rabit"},
                                   {"n_workers", workers},
                                   {"host", one_node ? "127.0.0.1" : host_name()},
                                   {"port", 0},
                                   {"sortby", 1},
                                   {"timeout", kTimeoutSeconds}};
    check_xgboost(XGTrackerCreate(config.dump().c_str(), &tracker_));
    check_xgboost(XGTrackerRun(tracker_, "{}"));
    // If its thread is not yet listening, XGBoost sleeps fifty times as long as this.
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    const char* text = nullptr;
    check_xgboost(XGTrackerWorkerArgs(tracker_, &text));
    arguments = text;
  });
  world.broadcast(arguments);
  if (world.rank() >= workers) return;
  nlohmann::json config = nlohmann::json::parse(arguments);
  config["dmlc_communicator"] = "rabit";
  config["dmlc_task_id"] = std::format("{:08}", world.rank());
  config["dmlc_timeout"] = kTimeoutSeconds;
  check_xgboost(XGCommunicatorInit(config.dump().c_str()));
  joined_ = true;
}

void XgboostCollective::finish() {
  if (std::exchange(joined_, false)) check_xgboost(XGCommunicatorFinalize());
  if (tracker_ == nullptr) return;
  check_xgboost(XGTrackerWaitFor(tracker_, std::format(R"({{"timeout": {}}})", kTimeoutSeconds).c_str()));
  check_xgboost(XGTrackerFree(std::exchange(tracker_, nullptr)));
}

}  // namespace halocline
