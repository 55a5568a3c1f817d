// Times training steps on random examples. usage: neural_step THREADS SECONDS NETWORK..., alone or under mpirun.

#include <algorithm>
#include <chrono>
#include <map>
#include <memory>
#include <print>
#include <span>
#include <string>
#include <vector>

#include "core/parallel.h"
#include "decomposition/grid/slabs.h"
#include "learn/neural/adamw.h"
#include "mpi/session.h"

namespace halocline {
namespace {

struct Case {
  std::unique_ptr<const Network> network;
  MicroBatchLayout layout;
  Index batch;
};

/// The two methods' networks under each preset. neural_peer.py has the same.
Case case_named(const std::string& name) {
  const auto patches = [](const AutoencoderShape& shape) {
    return Case{networks().autoencoder(shape), {4, shape.channels, 32}, 16};
  };
  const auto sequences = [](const RecurrentShape& shape, Index batch) {
    return Case{networks().recurrent(shape), {batch / 2, shape.columns(), 1}, batch};
  };
  if (name == "dincae") return patches({.channels = 44});
  if (name == "dincae-study") return patches({.channels = 18, .filters = 64, .dropout = 0.1, .likelihood = false});
  if (name == "lstm") return sequences({.extras = 41, .steps = 4, .channels = 3, .hidden = 16, .dense = 32}, 512);
  if (name == "lstm-study")
    return sequences({.steps = 24, .channels = 7, .hidden = 384, .layers = 2, .dropout = 0.25}, 256);
  throw std::invalid_argument("there is no network " + name);
}

void time_steps(const mpi::Communicator& world, const std::string& name, double seconds) {
  const auto [network, layout, batch] = case_named(name);
  const std::vector<Index> keys = dates_in({0, world.is_root() ? batch : 0});
  const ExampleReader noise = [](Index example, std::span<float> values) {
    for (Index i = 0; i < std::ssize(values); ++i) values[i] = static_cast<float>(Random(example).uniform(i) - 0.5);
  };
  const MicroBatches micro_batches = dealt(world, layout, keys, noise, Random(0));
  const std::vector<Index> all = dates_in({0, micro_batches.count});
  AdamW optimizer(world, *network, network->initial_weights(Random(1)), 0.01);
  std::vector<double> times;
  double spent = 0;
  while (spent < seconds || times.size() < 4) {
    const auto start = std::chrono::steady_clock::now();
    optimizer.step(micro_batches, all, 1e-4, Random(optimizer.steps()));
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    spent += times.emplace_back(world.reduced(time.count(), mpi::Reduction::max));
  }
  std::ranges::sort(times);
  const double median = times[(times.size() - 1) / 2];
  if (!world.is_root()) return;
  std::println("{:<13} halocline {} x {} threads {:>8} weights {:8.2f} ms a step {:8.0f} examples/s", name,
               world.size(), thread_count(), network->weight_count(), 1e3 * median,
               static_cast<double>(batch) / median);
}

}  // namespace
}  // namespace halocline

int main(int argc, char** argv) {
  return halocline::mpi::run_job([&](const halocline::mpi::Communicator& world) {
    const std::vector<std::string> arguments(argv + 1, argv + argc);
    halocline::set_thread_count(std::stoi(arguments.at(0)));
    for (std::size_t i = 2; i < arguments.size(); ++i)
      halocline::time_steps(world, arguments[i], std::stod(arguments[1]));
  });
}
