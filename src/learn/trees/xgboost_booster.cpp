#include "learn/trees/xgboost_booster.h"

#include <xgboost/c_api.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <format>
#include <nlohmann/json.hpp>
#include <string_view>
#include <utility>

#include "core/error.h"
#include "core/parallel.h"

namespace halocline {
namespace {

/// On a small table, the threads' barriers cost more than their work saves.
Index threads_for(std::span<const std::uint8_t> bins) {
  return std::min(thread_count(), 1 + (std::ssize(bins) / 500000));
}

constexpr const char* kPredictionConfig =
    R"({"type": 1, "training": false, "iteration_begin": 0, "iteration_end": 0, "strict_shape": false, "missing": NaN, "cache_id": 0})";

template <class T>
std::string array_interface(std::span<const T> values, Index columns) {
  return std::format(R"({{"data": [{}, true], "shape": [{}, {}], "typestr": "{}", "version": 3}})",
                     std::bit_cast<std::uintptr_t>(values.data()), std::ssize(values) / columns, columns,
                     sizeof(T) == 1 ? "|u1" : "<f4");
}

/// Hands XGBoost one batch, as often as it asks.
struct OneBatch {
  DMatrixHandle proxy;
  std::string rows;
  bool given = false;

  static void reset(DataIterHandle self) { static_cast<OneBatch*>(self)->given = false; }
  static int next(DataIterHandle self) {
    auto& batch = *static_cast<OneBatch*>(self);
    if (std::exchange(batch.given, true)) return 0;
    return XGProxyDMatrixSetDataDense(batch.proxy, batch.rows.c_str()) == 0 ? 1 : 0;
  }
};

void append_tree(const nlohmann::json& tree, std::span<const DenseColumn> dense, TreeEnsemble& ensemble) {
  const auto left = tree.at("left_children").get<std::vector<int>>();
  const auto right = tree.at("right_children").get<std::vector<int>>();
  const auto columns = tree.at("split_indices").get<std::vector<std::int16_t>>();
  const auto conditions = tree.at("split_conditions").get<std::vector<float>>();
  const auto gains = tree.at("loss_changes").get<std::vector<double>>();
  const auto root = static_cast<std::int32_t>(ensemble.nodes.size());
  ensemble.roots.push_back(root);
  std::vector<int> order = {0};
  for (std::size_t next = 0; next < order.size(); ++next) {
    const int node = order[next];
    if (left[node] < 0) {
      ensemble.nodes.push_back({.value = conditions[node]});
      continue;
    }
    const auto [column, top] = dense[columns[node]];
    ensemble.gains[column] += gains[node];
    // XGBoost goes left below the condition.
    const auto last_left_bin =
        static_cast<std::uint8_t>(std::clamp(std::ceil(conditions[node]) - (top > 0 ? 0 : 1), 0.0F, 255.0F));
    ensemble.nodes.push_back({column, last_left_bin, top > 0, root + static_cast<std::int32_t>(order.size()), 0});
    order.insert(order.end(), {left[node], right[node]});
  }
}

}  // namespace

void check_xgboost(int status) {
  if (status == 0) return;
  const std::string_view message = XGBGetLastError();
  fail("XGBoost failed: {}", message.substr(0, message.find("\nStack trace")));
}

void silence_xgboost() {
  check_xgboost(XGBSetGlobalConfig(R"({"verbosity": 0})"));
  check_xgboost(XGBRegisterLogCallback([](const char* /*message*/) {}));
}

std::vector<std::uint8_t> XgboostBooster::dense(std::span<const std::uint8_t> rows) const {
  std::vector<std::uint8_t> table(rows.size() / columns_ * dense_.size());
  std::uint8_t* out = table.data();
  for (Index first = 0; first < std::ssize(rows); first += columns_) {
    for (const auto [column, top] : dense_) {
      const std::uint8_t bin = rows[first + column];
      *out++ =
          static_cast<std::uint8_t>(top == 0 ? bin : std::min<std::uint8_t>(top, static_cast<std::uint8_t>(bin - 1)));
    }
  }
  return table;
}

XgboostBooster::Handle XgboostBooster::quantile_matrix(std::span<const std::uint8_t> rows, void* reference) const {
  const bool as_they_are = dense_.front().top == 0;
  const std::vector<std::uint8_t> widened = as_they_are ? std::vector<std::uint8_t>() : dense(rows);
  OneBatch batch{.proxy = nullptr,
                 .rows = array_interface(as_they_are ? rows : std::span(widened), std::ssize(dense_))};
  check_xgboost(XGProxyDMatrixCreate(&batch.proxy));
  const Handle proxy(batch.proxy, XGDMatrixFree);
  const std::string config = std::format(R"({{"missing": NaN, "max_bin": 256, "nthread": {}}})", threads_for(rows));
  DMatrixHandle matrix = nullptr;
  check_xgboost(XGQuantileDMatrixCreateFromCallback(&batch, batch.proxy, reference, OneBatch::reset, OneBatch::next,
                                                    config.c_str(), &matrix));
  return {matrix, XGDMatrixFree};
}

XgboostBooster::XgboostBooster(std::span<const std::uint8_t> rows, std::span<const Index> bins, Missing missing,
                               const std::map<std::string, std::string>& parameters, std::span<const Index> complete)
    : columns_(std::ssize(bins)), matrix_(nullptr, XGDMatrixFree), booster_(nullptr, XGBoosterFree) {
  silence_xgboost();
  // Of equal splits the first wins, so where training met no missing value, they go right, as XGBoost's own do.
  const auto columns = static_cast<std::int16_t>(columns_);
  for (std::int16_t column = 0; missing == Missing::learned && column < columns; ++column)
    dense_.push_back({column, static_cast<std::uint8_t>(bins[column] - 1)});
  for (std::int16_t column = 0; column < columns; ++column) {
    if (missing == Missing::lowest || !std::ranges::contains(complete, column)) dense_.push_back({column, 0});
  }
  // Cuts taken from a table of every bin spare XGBoost its quantile sketch, which depends on the worker count.
  std::vector<std::uint8_t> every_bin;
  for (Index bin = 0; bin < std::ranges::max(bins); ++bin) {
    for (const Index count : bins) every_bin.push_back(static_cast<std::uint8_t>(std::min(bin, count - 1)));
  }
  matrix_ = quantile_matrix(rows, quantile_matrix(every_bin, nullptr).get());

  DMatrixHandle matrix = matrix_.get();
  BoosterHandle booster = nullptr;
  check_xgboost(XGBoosterCreate(&matrix, 1, &booster));
  booster_.reset(booster);
  std::map<std::string, std::string> all = {
      {"tree_method", "hist"}, {"max_bin", "256"}, {"base_score", "0"}, {"nthread", std::to_string(threads_for(rows))}};
  all.insert(parameters.begin(), parameters.end());
  for (const auto& [name, value] : all) check_xgboost(XGBoosterSetParam(booster, name.c_str(), value.c_str()));
}

std::span<const float> XgboostBooster::training_predictions() {
  const bst_ulong* shape = nullptr;
  bst_ulong rank = 0;
  const float* values = nullptr;
  check_xgboost(XGBoosterPredictFromDMatrix(booster_.get(), matrix_.get(), kPredictionConfig, &shape, &rank, &values));
  return {values, shape[0]};
}

void XgboostBooster::boost(std::span<const float> gradients, std::span<const float> hessians) {
  check_xgboost(XGBoosterTrainOneIter(booster_.get(), matrix_.get(), rounds_++, array_interface(gradients, 1).c_str(),
                                      array_interface(hessians, 1).c_str()));
}

TreeEnsemble XgboostBooster::trees() const {
  bst_ulong length = 0;
  const char* bytes = nullptr;
  check_xgboost(XGBoosterSaveModelToBuffer(booster_.get(), R"({"format": "ubj"})", &length, &bytes));
  const auto model = nlohmann::json::from_ubjson(bytes, bytes + length);
  TreeEnsemble ensemble;
  ensemble.gains.resize(columns_);
  for (const auto& tree : model.at("learner").at("gradient_booster").at("model").at("trees"))
    append_tree(tree, dense_, ensemble);
  return ensemble;
}

std::vector<float> XgboostBooster::predict(std::span<const float> rows) const {
  const bst_ulong* shape = nullptr;
  bst_ulong rank = 0;
  const float* values = nullptr;
  check_xgboost(XGBoosterPredictFromDense(booster_.get(), array_interface(rows, std::ssize(dense_)).c_str(),
                                          kPredictionConfig, nullptr, &shape, &rank, &values));
  return {values, values + shape[0]};
}

}  // namespace halocline
