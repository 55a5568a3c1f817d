#include "learn/neural/training.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <span>
#include <vector>

#include "core/error.h"
#include "decomposition/grid/slabs.h"
#include "learn/neural/lstm.h"
#include "support/networks.h"
#include "support/world.h"

namespace halocline::test {
namespace {

constexpr RecurrentShape kSequences{.steps = 4, .channels = 2, .hidden = 6};

/// The first rank of several has none.
std::vector<Index> own_keys(const mpi::Communicator& ranks, Index count) {
  std::vector<Index> keys = dates_in({0, count});
  if (ranks.size() > 1) std::erase_if(keys, [&](Index key) { return 1 + (key % (ranks.size() - 1)) != ranks.rank(); });
  return keys;
}

MicroBatches make_noise_micro_batches(const mpi::Communicator& ranks, const MicroBatchLayout& layout, Index examples,
                                      Index seed = 0) {
  const std::vector<Index> keys = own_keys(ranks, examples);
  const ExampleReader read = [&](Index example, std::span<float> values) {
    std::ranges::copy(noise(std::ssize(values), Random(seed).branch(keys[example])), values.begin());
  };
  return dealt(ranks, layout, keys, read, Random(1));
}

TEST(Training, AStepIsTheSameOnAnyNumberOfRanks) {
  SKIP_WITHOUT_NETWORKS();
  const auto expect_same = [](const Network& network, const MicroBatchLayout& layout) {
    const Weights start = noise(network.weight_count(), Random(2), 0.2);
    const auto stepped = [&](const mpi::Communicator& ranks) {
      AdamW optimizer(ranks, network, start, 0.01);
      const MicroBatches micro_batches = make_noise_micro_batches(ranks, layout, 13);
      for (Index step = 0; step < 2; ++step)
        optimizer.step(micro_batches, dates_in({0, micro_batches.count}), 0.01, Random(step));
      return optimizer.weights();
    };
    const Weights alone = stepped({});
    EXPECT_EQ(stepped(world()), alone);
    EXPECT_NE(alone, start);
  };
  expect_same(*networks().autoencoder({.channels = 4, .filters = 2, .stages = 2, .passes = 2, .dropout = 0.1}),
              {2, 4, 8});
  expect_same(*networks().recurrent(kSequences), {2, kSequences.columns()});
}

TEST(Training, StepsOnPacketsAreAdamWOnTheWholeBatch) {
  SKIP_WITHOUT_NETWORKS();
  const std::unique_ptr<const Network> network = networks().recurrent(kSequences);
  Weights expected = noise(network->weight_count(), Random(2), 0.5);
  AdamW optimizer(world(), *network, expected, 0.1);
  const MicroBatches micro_batches = make_noise_micro_batches(world(), {3, kSequences.columns()}, 20);
  const MicroBatches whole = make_noise_micro_batches({}, {20, kSequences.columns()}, 20);
  std::vector<float> gradient(expected.size());
  std::vector<double> first(expected.size());
  std::vector<double> second(expected.size());
  for (Index step = 1; step <= 4; ++step) {
    const SquaredError misfit = network->gradient(expected, whole.layout.make_batch(whole.own(0)), Random(0), gradient);
    for (std::size_t i = 0; i < expected.size(); ++i) {
      first[i] = std::lerp(gradient[i] / 20.0, first[i], 0.9);
      second[i] = std::lerp(std::pow(gradient[i] / 20.0, 2), second[i], 0.999);
      const double move = first[i] / (1 - std::pow(0.9, step)) / std::sqrt(second[i] / (1 - std::pow(0.999, step)));
      expected[i] -= static_cast<float>(0.01 * (move + (0.1 * expected[i])));
    }
    EXPECT_NEAR(optimizer.step(micro_batches, dates_in({0, micro_batches.count}), 0.01, Random(0)).mean(),
                misfit.mean(), 1e-5);
  }
  EXPECT_THAT(optimizer.weights(), testing::Pointwise(testing::FloatNear(2e-4F), expected));
}

TEST(Training, ResumesOnOtherRanksAsIfItHadNotStopped) {
  SKIP_WITHOUT_NETWORKS();
  const std::unique_ptr<const Network> network = networks().recurrent(kSequences);
  const MicroBatchLayout layout{4, kSequences.columns()};
  const TrainingOptions options{.epochs = 6, .batch = 8};
  const EarlyStopping ending{.snapshots = 2};
  const MicroBatches alone = make_noise_micro_batches({}, layout, 30);
  const MicroBatches shared = make_noise_micro_batches(world(), layout, 30);
  const std::vector<Weights> expected = train({}, *network, alone, options, ending, Random(3));
  ASSERT_EQ(expected.size(), 2);
  for (const Index stop : {5, 21}) {
    Training before({}, *network, alone, options, ending, Random(3));
    while (before.steps() < stop) before.step();
    Training after(world(), *network, shared, options, ending, Random(3));
    after.restore(before.saved());
    while (!after.finished()) after.step();
    EXPECT_EQ(after.result(), expected) << stop;
  }
}

TEST(Training, StopsEarlyWithTheBestEpochWhenItOnlyLearnsNoise) {
  SKIP_WITHOUT_NETWORKS();
  const std::unique_ptr<const Network> network = networks().recurrent(kSequences);
  const MicroBatchLayout layout{8, kSequences.columns()};
  const TrainingOptions options{.epochs = 100, .batch = 16, .learning_rate = 0.05, .anneal = false};
  const MicroBatches micro_batches = make_noise_micro_batches(world(), layout, 16);
  const EarlyStopping ending{.held_out = make_noise_micro_batches(world(), layout, 40, 9), .patience = 4};
  Training training(world(), *network, micro_batches, options, ending, Random(3));
  std::vector<Weights> best_so_far;
  while (!training.finished()) {
    training.step();
    best_so_far.push_back(training.result().front());
  }
  EXPECT_LT(training.steps(), 30);
  EXPECT_EQ(std::ranges::count(best_so_far, best_so_far.back()), 5);
}

TEST(Training, ALossOfNanOnOneRankStopsAllWithAdvice) {
  SKIP_WITHOUT_NETWORKS();
  MicroBatches micro_batches = make_noise_micro_batches(world(), {2, kSequences.columns()}, 12);
  micro_batches.own = [own = micro_batches.own](Index micro_batch) {
    std::vector<float> values = own(micro_batch);
    if (world().is_root()) values.front() = kMissing;
    return values;
  };
  EXPECT_THAT([&] { train(world(), *networks().recurrent(kSequences), micro_batches, {}, {}, Random(0)); },
              testing::ThrowsMessage<Error>(testing::ContainsRegex("NaN in step 1.*learning_rate=")));
}

/// The target, which is tiny and far from zero, is the first step's value times the sign of the last step's.
TrainingSet remembering_rows(const std::vector<Index>& keys) {
  TrainingSet rows(3, std::ssize(keys));
  rows.features.set_rows(std::ssize(keys));
  rows.keys = keys;
  for (const Index key : keys) {
    const std::vector<float> steps = noise(3, Random(key));
    for (Index step = 0; step < 3; ++step) rows.features.data(step)[rows.targets.size()] = 300 + steps[step];
    rows.targets.push_back(1e-6F * (50 + (steps[0] * steps[2])));
  }
  return rows;
}

TEST(Lstm, LearnsFromTheStartOfASequenceAndIsSaved) {
  SKIP_WITHOUT_NETWORKS();
  const Lstm lstm({.steps = 3, .hidden = 12, .training = {.epochs = 12, .batch = 64, .learning_rate = 0.05}});
  Archive archive;
  lstm.fit(world(), remembering_rows(own_keys(world(), 900)), Random(1))->save(archive);
  const TrainingSet unseen = remembering_rows(dates_in({1000, 1300}));
  std::vector<float> predicted(300);
  lstm.load(archive)->predict(unseen.features, predicted);
  double squares = 0;
  for (Index row = 0; row < 300; ++row) squares += std::pow(1e6 * (predicted[row] - unseen.targets[row]), 2);
  // The targets' own deviation is 0.33, and no linear model does better.
  EXPECT_LT(std::sqrt(squares / 300), 0.1);
  std::vector<Index> shape = archive.get<Index>("shape");
  *std::ranges::find(shape, 12) = 13;
  archive.put("shape", shape);
  EXPECT_THROW((void)lstm.load(archive), Error);
}

TEST(Lstm, APredictionDoesNotDependOnTheRowsPlace) {
  SKIP_WITHOUT_NETWORKS();
  constexpr Index kRows = 300;
  for (const Index columns : {12, 13, 50, 53, 59, 67, 74}) {
    TrainingSet rows(columns, kRows);
    rows.features.set_rows(kRows);
    rows.keys = dates_in({0, kRows});
    rows.targets = noise(kRows, Random(-1));
    for (Index column = 0; column < columns; ++column)
      std::ranges::copy(noise(kRows, Random(column)), rows.features.data(column));
    Table features = rows.features;
    const Lstm lstm({.steps = 4, .channels = 3, .hidden = 16, .dense = 32, .training = {.epochs = 1, .batch = 128}});
    const std::unique_ptr<const Predictor> predictor = lstm.fit({}, std::move(rows), Random(1));
    std::vector<float> forward(kRows);
    predictor->predict(features, forward);
    for (Index column = 0; column < columns; ++column) std::ranges::reverse(features.column(column));
    std::vector<float> backward(kRows);
    predictor->predict(features, backward);
    std::ranges::reverse(backward);
    EXPECT_EQ(forward, backward) << columns;
  }
}

}  // namespace
}  // namespace halocline::test
