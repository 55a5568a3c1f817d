#include "learn/neural/lstm.h"

#include <algorithm>
#include <limits>
#include <span>
#include <utility>

#include "core/error.h"
#include "core/parallel.h"
#include "learn/neural/scale.h"

namespace halocline {
namespace {

constexpr Index kPacketRows = 256;
constexpr Index kHeldOutPercent = 15;
/// Fewer held-out rows would stop a training by chance.
constexpr Index kMinHeldOut = 10;

/// Each extra column has a scale, then each channel has one for all its steps, and the target has the last.
Index compute_scale(const RecurrentShape& shape, Index column) {
  return column < shape.extras ? column : shape.extras + ((column - shape.extras) % shape.channels);
}
Index scale_count(const RecurrentShape& shape) { return shape.extras + shape.channels + 1; }

class LstmPredictor final : public Predictor {
 public:
  LstmPredictor(const RecurrentShape& shape, std::unique_ptr<const Network> network, std::vector<Scale> scales,
                std::vector<Weights> snapshots)
      : shape_(shape), network_(std::move(network)), scales_(std::move(scales)), snapshots_(std::move(snapshots)) {}

  [[nodiscard]] Index columns() const override { return shape_.columns(); }

  /// Every batch has one size, so a row's arithmetic does not depend on the rows beside it.
  void predict(const Table& features, std::span<float> predictions) const override {
    std::vector<float> inputs(kPacketRows * columns());
    std::vector<float> values(kPacketRows);
    for (Index first = 0; first < features.rows(); first += kPacketRows) {
      const Index count = std::min(kPacketRows, features.rows() - first);
      for (Index column = 0; column < columns(); ++column) {
        std::copy_n(features.data(column) + first, count, values.data());
        scales_[compute_scale(shape_, column)].standardise_inputs(values);
        for (Index row = 0; row < count; ++row) inputs[(row * columns()) + column] = values[row];
      }
      network_->predict(snapshots_.front(), {.count = kPacketRows, .inputs = inputs}, values);
      for (Index row = 0; row < count; ++row) predictions[first + row] = scales_.back().restored(values[row]);
    }
  }

  void save(Archive& archive) const override {
    archive.put("shape",
                std::vector{shape_.extras, shape_.steps, shape_.channels, shape_.hidden, shape_.layers, shape_.dense});
    save_scales(scales_, archive);
    save_snapshots(snapshots_, archive);
  }

 private:
  RecurrentShape shape_;
  std::unique_ptr<const Network> network_;
  std::vector<Scale> scales_;
  std::vector<Weights> snapshots_;
};

/// Collective.
std::vector<Scale> standardise(const mpi::Communicator& world, const RecurrentShape& shape, TrainingSet& rows) {
  std::vector<Scale> scales = measure_scales(world, scale_count(shape), [&](const ValueVisitor& visit) {
    for (Index column = 0; column < shape.columns(); ++column)
      visit(compute_scale(shape, column), rows.features.column(column));
    visit(scale_count(shape) - 1, rows.targets);
  });
  for (Index column = 0; column < shape.columns(); ++column)
    scales[compute_scale(shape, column)].standardise_inputs(rows.features.column(column));
  scales.back().standardise_targets(rows.targets);
  return scales;
}

constexpr Index kBeyondKeys = std::numeric_limits<Index>::max();

/// Collective.
Index first_held_out_key(const mpi::Communicator& world, const TrainingSet& rows) {
  std::vector<Index> keys = world.all_gather(rows.keys);
  const Index held_out = std::ssize(keys) * kHeldOutPercent / 100;
  if (held_out < kMinHeldOut) return kBeyondKeys;
  std::ranges::nth_element(keys, keys.end() - held_out);
  return keys.end()[-held_out];
}

/// Collective.
MicroBatches make_micro_batches(const mpi::Communicator& world, const TrainingSet& set, Range requested_keys,
                                Index micro_batch_rows, Random random) {
  std::vector<Index> rows;
  std::vector<Index> keys;
  for (Index row = 0; row < set.features.rows(); ++row) {
    if (!requested_keys.contains(set.keys[row])) continue;
    rows.push_back(row);
    keys.push_back(set.keys[row]);
  }
  const Index columns = set.features.columns();
  const ExampleReader read = [&](Index example, std::span<float> values) {
    for (Index column = 0; column < columns; ++column) values[column] = set.features.data(column)[rows[example]];
    values.back() = set.targets[rows[example]];
  };
  return dealt(world, {.examples = micro_batch_rows, .channels = columns}, keys, read, random);
}

}  // namespace

std::vector<Setting> LstmOptions::declared() const {
  std::vector<Setting> settings = {
      Setting::integer("steps", steps, 1, 512, "The length of a sequence"),
      Setting::integer("hidden", hidden, 1, 2048, "The units in each LSTM layer"),
      Setting::integer("layers", layers, 1, 8, "The LSTM layers"),
      Setting::integer("dense", dense, 0, 2048, "The units of a layer before the output, or 0 for none"),
      Setting::real("dropout", dropout, 0, 0.9, "The share of each LSTM layer's output that is dropped in training"),
      Setting::integer("patience", patience, 0, 100000, "The epochs without gain that stop training, or 0 never to")};
  std::ranges::copy(training.declared(), std::back_inserter(settings));
  return settings;
}

LstmOptions LstmOptions::from(const Settings& settings, Index channels) {
  return {.steps = settings.integer("steps"),
          .channels = channels,
          .hidden = settings.integer("hidden"),
          .layers = settings.integer("layers"),
          .dense = settings.integer("dense"),
          .dropout = settings.real("dropout"),
          .patience = settings.integer("patience"),
          .training = TrainingOptions::from(settings)};
}

RecurrentShape Lstm::shape_for(Index columns) const {
  const Index channels = options_.channels > 0 ? options_.channels : std::max<Index>(1, columns / options_.steps);
  const Index extras = columns - (options_.steps * channels);
  if (extras < 0) fail("{} columns are too few for an LSTM of {} steps; lower steps", columns, options_.steps);
  return {extras, options_.steps, channels, options_.hidden, options_.layers, options_.dense, options_.dropout};
}

std::unique_ptr<const Predictor> Lstm::fit(const mpi::Communicator& world, TrainingSet rows, Random random) const {
  const RecurrentShape shape = shape_for(rows.features.columns());
  std::unique_ptr<const Network> network = networks().recurrent(shape);
  std::vector<Scale> scales = standardise(world, shape, rows);
  const Index parting = options_.patience > 0 ? first_held_out_key(world, rows) : kBeyondKeys;
  const MicroBatches micro_batches =
      make_micro_batches(world, rows, {std::numeric_limits<Index>::min(), parting},
                         options_.training.micro_batch_examples(kPacketRows), random.branch(0));
  const EarlyStopping ending{
      .held_out = make_micro_batches(world, rows, {parting, kBeyondKeys}, kPacketRows, random.branch(1)),
      .patience = options_.patience};
  std::vector<Weights> snapshots = train(world, *network, micro_batches, options_.training, ending, random.branch(2));
  return std::make_unique<LstmPredictor>(shape, std::move(network), std::move(scales), std::move(snapshots));
}

std::unique_ptr<const Predictor> Lstm::load(const Archive& archive) const {
  const std::vector<Index> sizes = archive.get<Index>("shape");
  std::vector<Scale> scales = load_scales(archive);
  Archive::require(sizes.size() == 6 && std::min(sizes[0], sizes[5]) >= 0 &&
                       std::ranges::min(std::span(sizes).subspan(1, 4)) > 0 && std::ranges::max(sizes) <= 30000 &&
                       std::max(sizes[3], sizes[5]) <= 2048 && sizes[4] <= 8,
                   "shape");
  const RecurrentShape shape{sizes[0], sizes[1], sizes[2], sizes[3], sizes[4], sizes[5]};
  Archive::require(std::ssize(scales) == scale_count(shape), "scales");
  std::unique_ptr<const Network> network = networks().recurrent(shape);
  std::vector<Weights> snapshots = load_snapshots(archive, *network);
  return std::make_unique<LstmPredictor>(shape, std::move(network), std::move(scales), std::move(snapshots));
}

Index Lstm::predict_bytes(Index columns) const {
  return NetworkLibrary::kBytes + (thread_count() * kPacketRows * shape_for(columns).row_bytes());
}

Index Lstm::fit_bytes(Index rows, Index all_rows, Index columns) const {
  // The rows are held twice, and every rank shuffles all their keys.
  return predict_bytes(columns) + AdamW::bytes(*networks().recurrent(shape_for(columns))) +
         (2 * rows * (columns + 8) * bytes_of<float>)+(4 * all_rows * bytes_of<Index>);
}

}  // namespace halocline
