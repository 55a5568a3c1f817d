#include "learn/neural/micro_batches.h"

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>

namespace halocline {
namespace {

/// About how many values a rank receives in one exchange.
constexpr Index kValuesInFlight = Index{1} << 18;

struct ShuffleKey {
  std::uint64_t lot;
  int rank;
  Index example;

  auto operator<=>(const ShuffleKey&) const = default;
};

/// Takes each ticket's example from the front of what its rank sent.
std::vector<float> assemble(const MicroBatchLayout& layout, std::span<const ShuffleKey> shuffle_keys,
                            std::span<std::span<const float>> unread) {
  const Index inputs = layout.channels * layout.pixels();
  std::vector<float> micro_batch(shuffle_keys.size() * layout.example_size());
  for (Index i = 0; i < std::ssize(shuffle_keys); ++i) {
    std::span<const float>& source = unread[shuffle_keys[i].rank];
    std::copy_n(source.data(), inputs, &micro_batch[i * inputs]);
    std::copy_n(&source[inputs], layout.pixels(),
                &micro_batch[(std::ssize(shuffle_keys) * inputs) + (i * layout.pixels())]);
    source = source.subspan(layout.example_size());
  }
  return micro_batch;
}

}  // namespace

Batch MicroBatchLayout::make_batch(std::span<const float> micro_batch) const {
  const Index count = std::ssize(micro_batch) / example_size();
  return {count, side, side, micro_batch.first(count * channels * pixels()), micro_batch.last(count * pixels())};
}

Index deal(const mpi::Communicator& world, const MicroBatchLayout& layout, std::span<const Index> keys,
           const ExampleReader& read, const std::function<void(std::vector<float>)>& keep, Random random) {
  std::vector<ShuffleKey> shuffle_keys(keys.size());
  for (Index i = 0; i < std::ssize(keys); ++i) shuffle_keys[i] = {random.bits(keys[i]), world.rank(), i};
  shuffle_keys = world.all_gather(shuffle_keys);
  std::ranges::sort(shuffle_keys);
  const auto make_shuffle_keys = [&](Index micro_batch) {
    const Index first = micro_batch * layout.examples;
    return std::span(shuffle_keys).subspan(first, std::min(layout.examples, std::ssize(shuffle_keys) - first));
  };

  const Index micro_batches = ceil_div(std::ssize(shuffle_keys), layout.examples);
  const Index at_once = world.size() * ceil_div(kValuesInFlight, layout.examples * layout.example_size());
  for (Index first = 0; first < micro_batches; first += at_once) {
    const Index last = std::min(first + at_once, micro_batches);
    std::vector<std::vector<float>> outgoing(world.size());
    for (Index micro_batch = first; micro_batch < last; ++micro_batch) {
      std::vector<float>& message = outgoing[micro_batch % world.size()];
      for (const ShuffleKey& shuffle_key : make_shuffle_keys(micro_batch)) {
        if (shuffle_key.rank != world.rank()) continue;
        message.resize(message.size() + layout.example_size());
        read(shuffle_key.example, std::span(message).last(layout.example_size()));
      }
    }
    const std::vector<std::vector<float>> incoming = world.all_to_all(std::move(outgoing));
    std::vector<std::span<const float>> unread(incoming.begin(), incoming.end());
    for (Index micro_batch = first + world.rank(); micro_batch < last; micro_batch += world.size())
      keep(assemble(layout, make_shuffle_keys(micro_batch), unread));
  }
  return micro_batches;
}

MicroBatches dealt(const mpi::Communicator& world, const MicroBatchLayout& layout, std::span<const Index> keys,
                   const ExampleReader& read, Random random) {
  const auto kept = std::make_shared<std::vector<std::vector<float>>>();
  const auto keep = [&](std::vector<float> micro_batch) { kept->push_back(std::move(micro_batch)); };
  return {layout, deal(world, layout, keys, read, keep, random),
          [kept](Index micro_batch) { return (*kept)[micro_batch]; }};
}

}  // namespace halocline
