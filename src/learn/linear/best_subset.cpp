#include "learn/linear/best_subset.h"

#include <algorithm>
#include <functional>
#include <ranges>
#include <span>

#include "learn/local_regressor.h"

namespace halocline {
namespace {

/// The products of the columns, and lastly of the target, with some columns regressed out.
class Products {
 public:
  explicit Products(const TrainingSet& rows) : size_(rows.features.columns() + 1), values_(size_ * size_) {
    const auto column = [&](Index at) { return at + 1 < size_ ? rows.features.column(at) : std::span(rows.targets); };
    for (Index one = 0; one < size_; ++one) {
      for (Index other = one; other < size_; ++other) {
        for (const auto [x, y] : std::views::zip(column(one), column(other))) at(one, other) += double{x} * y;
      }
    }
    min_pivot_ = 1e-7 * static_cast<double>(rows.features.rows());
  }

  [[nodiscard]] double squared_error() const { return std::max(0.0, values_.back()); }

  /// Only later columns stay right. A column that repeats those before it changes nothing.
  void regress_out(Index column) {
    if (at(column, column) < min_pivot_) return;
    for (Index one = column + 1; one < size_; ++one) {
      const double factor = at(column, one) / at(column, column);
      for (Index other = one; other < size_; ++other) at(one, other) -= factor * at(column, other);
    }
  }

 private:
  double& at(Index row, Index column) { return values_[(row * size_) + column]; }

  Index size_;
  std::vector<double> values_;
  double min_pivot_ = 0;
};

}  // namespace

Subset best_subset(TrainingSet rows) {
  Scaling::take_from(rows);
  const Index columns = rows.features.columns();
  const auto count = static_cast<double>(rows.features.rows());
  const Products whole(rows);
  Products full = whole;
  for (Index column = 0; column < columns; ++column) full.regress_out(column);
  // The floor is the rounding of floats, below which an exact fit would be judged by noise.
  const double variance =
      std::max(1e-9, full.squared_error() / std::max(1.0, count - static_cast<double>(columns) - 1));

  Subset best{{}, HUGE_VAL, 0};
  std::vector<Index> taken;
  const std::function<void(const Products&)> extend = [&](const Products& products) {
    for (Index column = taken.empty() ? 0 : taken.back() + 1; column < columns; ++column) {
      Products smaller = products;
      smaller.regress_out(column);
      taken.push_back(column);
      const double cp = (smaller.squared_error() / variance) - count + (2 * static_cast<double>(taken.size() + 1));
      if (cp < best.cp) best = {taken, cp, 1 - (smaller.squared_error() / whole.squared_error())};
      extend(smaller);
      taken.pop_back();
    }
  };
  extend(whole);
  return best;
}

}  // namespace halocline
