#include "decomposition/linalg/row_matrix.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>

#include "core/parallel.h"

namespace halocline {
namespace {

/// Cuts the blocks into runs of equal work, one for each thread that the work is worth.
std::vector<Range> share_out(const SparseRows& known) {
  constexpr Index kEntriesWorthARow = 5;
  constexpr Index kEntriesWorthAThread = 20000;
  std::vector<Index> work = {0};
  for (const SparseRows::Block& block : known.blocks()) {
    work.push_back(work.back() + block.values.size() + (kEntriesWorthARow * SparseRows::kBlockRows));
  }
  const Index threads = std::clamp<Index>(work.back() / kEntriesWorthAThread, 1, thread_count());
  const auto start = [&](Index share) {
    return std::ranges::lower_bound(work, work.back() * share / threads) - work.begin();
  };
  std::vector<Range> shares(threads);
  for (Index share = 0; share < threads; ++share) shares[share] = {start(share), start(share + 1)};
  return shares;
}

void add_to(Matrix& sum, const Matrix& term) {
  std::ranges::transform(sum.values(), term.values(), sum.values().begin(), std::plus());
}

double squared_norm(const LowRank& matrix) {
  const std::vector<double>& values = matrix.singular_values;
  return std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
}

}  // namespace

RowMatrix::RowMatrix(const mpi::Communicator& world, SparseRows known, SparseRows withheld)
    : world_(world), sets_{std::move(known), std::move(withheld)}, shares_(share_out(sets_[0])) {
  clear_estimate();
}

void RowMatrix::clear_estimate() {
  estimate_ = {Matrix(rows(), 1), Matrix(columns(), 1), {0}};
  residuals_.fill(std::vector<AlignedDoubles>(sets_[0].blocks().size()));
}

void RowMatrix::limit_memory(Index bytes) {
  for (const SparseRows& set : sets_) {
    for (const SparseRows::Block& block : set.blocks()) bytes -= block.values.size() * bytes_of<double>;
  }
  keeps_residuals_ = bytes >= 0;
  if (!keeps_residuals_) residuals_.fill(std::vector<AlignedDoubles>(sets_[0].blocks().size()));
}

RowMatrix::Entries RowMatrix::entries(Index set, Index block) const {
  thread_local std::array<AlignedDoubles, 2> passing;
  const SparseRows::Block& stored = sets_[set].blocks()[block];
  AlignedDoubles& residuals = keeps_residuals_ ? residuals_[set][block] : passing[set];
  const bool current = keeps_residuals_ && !residuals.empty();
  residuals.resize(stored.values.size());
  Entries found{stored.slices, stored.offsets.load(), residuals.data()};
  if (!current) update(set, block, found, estimate_);
  return found;
}

double RowMatrix::update(Index set, Index block, const Entries& entries, const LowRank& estimate) const {
  return update_residuals(entries.pattern(), sets_[set].blocks()[block].values.load().begin(),
                          estimate.left.view(sets_[set].get_rows(block)), estimate.right.view(), entries.residuals);
}

std::vector<Matrix> RowMatrix::sum_over_blocks(std::vector<Matrix> zeros, Index scratch_columns,
                                               const Visit& visit) const {
  std::vector<std::vector<Matrix>> sums(shares_.size());
  parallel_for(std::ssize(shares_), [&](Index share) {
    sums[share] = zeros;
    Matrix scratch(SparseRows::kBlockRows, scratch_columns);
    for (Index block = shares_[share].first; block < shares_[share].last; ++block) visit(block, scratch, sums[share]);
  });
  for (const std::vector<Matrix>& terms : sums) {
    for (std::size_t i = 0; i < zeros.size(); ++i) add_to(zeros[i], terms[i]);
  }
  return zeros;
}

RowMatrix::Squares RowMatrix::exchange_estimate(LowRank& other) {
  const std::vector<Matrix> sums =
      sum_over_blocks({Matrix(other.left.columns(), estimate_.left.columns()), Matrix(1, 2)}, 0,
                      [&](Index block, Matrix& /*scratch*/, std::span<Matrix> sum) {
                        const Range rows = sets_[0].get_rows(block);
                        add_inner_product(other.left.view(rows), estimate_.left.view(rows), sum[0].view());
                        for (Index set = 0; set < 2; ++set)
                          sum[1](0, set) += update(set, block, entries(set, block), other);
                      });
  const Matrix overlaps = inner_product(other.right, estimate_.right);
  const double common =
      std::inner_product(overlaps.values().begin(), overlaps.values().end(), sums[0].values().begin(), 0.0);
  std::array totals = {common, sums[1](0, 0), sums[1](0, 1)};
  world_.reduce(totals, mpi::Reduction::sum);
  std::swap(estimate_, other);
  return {squared_norm(estimate_) + squared_norm(other) - (2 * totals[0]), totals[1], totals[2]};
}

RowMatrix::Squares RowMatrix::entry_squares(double value_weight, double residual_weight) const {
  Matrix totals = sum_over_blocks({Matrix(1, 2)}, 0, [&](Index block, Matrix& /*scratch*/, std::span<Matrix> sum) {
    for (Index set = 0; set < 2; ++set) {
      const Loaded<float> values = sets_[set].blocks()[block].values.load();
      sum[0](0, set) +=
          std::transform_reduce(values.begin(), values.end(), entries(set, block).residuals, 0.0, std::plus(),
                                [=](double value, double residual) {
                                  return std::pow((value_weight * value) + (residual_weight * residual), 2);
                                });
    }
  })[0];
  world_.reduce(totals.values(), mpi::Reduction::sum);
  return {.known = totals(0, 0), .withheld = totals(0, 1)};
}

RowMatrix::Squares RowMatrix::estimate_squares() const {
  Squares squares = entry_squares(1, -1);
  squares.everywhere = squared_norm(estimate_);
  return squares;
}

RowMatrix::Squares RowMatrix::residual_squares() const { return entry_squares(0, 1); }

RowMatrix::Squares RowMatrix::value_squares() const { return entry_squares(1, 0); }

Matrix RowMatrix::covariance_times(const Matrix& basis) const {
  const Matrix weights = inner_product(estimate_.right, basis);
  const std::vector<Matrix> sums =
      sum_over_blocks({Matrix(columns(), basis.columns()), Matrix(weights.rows(), basis.columns())}, basis.columns(),
                      [&](Index block, Matrix& image, std::span<Matrix> sum) {
                        const MatrixView<const double> left = estimate_.left.view(sets_[0].get_rows(block));
                        multiply(left, weights.view(), image.view());
                        std::vector<Entries> shown;
                        for (Index set = 0; set < shown_sets_; ++set) {
                          const Entries& found = shown.emplace_back(entries(set, block));
                          add_sparse_product(found.pattern(), found.residuals, basis.view(), image.view());
                        }
                        for (const Entries& found : shown) {
                          add_sparse_inner_product(found.pattern(), found.residuals, image.view(), sum[0].view());
                        }
                        add_inner_product(left, image.view(), sum[1].view());
                      });
  Matrix result = product(estimate_.right, sums[1]);
  add_to(result, sums[0]);
  world_.reduce(result.values(), mpi::Reduction::sum);
  return result;
}

Matrix RowMatrix::project(const Matrix& basis, Matrix* image) const {
  const Matrix weights = inner_product(estimate_.right, basis);
  const auto visit = [&](Index block, Matrix& scratch, std::span<Matrix> sum) {
    const Range rows = sets_[0].get_rows(block);
    const MatrixView<double> part = image != nullptr ? image->view(rows) : scratch.view({0, rows.size()});
    multiply(estimate_.left.view(rows), weights.view(), part);
    for (Index set = 0; set < shown_sets_; ++set) {
      const Entries found = entries(set, block);
      add_sparse_product(found.pattern(), found.residuals, basis.view(), part);
    }
    add_inner_product(part, part, sum[0].view());
  };
  Matrix result = sum_over_blocks({Matrix(basis.columns(), basis.columns())}, basis.columns(), visit)[0];
  world_.reduce(result.values(), mpi::Reduction::sum);
  return result;
}

Matrix RowMatrix::dense_block(Index block) const {
  const Range rows = sets_[0].get_rows(block);
  Matrix weights(estimate_.left.columns(), rows.size());
  for (Index mode = 0; mode < weights.rows(); ++mode) {
    for (Index row = 0; row < rows.size(); ++row) weights(mode, row) = estimate_.left(rows.first + row, mode);
  }
  Matrix dense = product(estimate_.right, weights);
  for (Index set = 0; set < shown_sets_; ++set) {
    const Entries found = entries(set, block);
    Index entry = 0;
    for (const Slice& slice : found.slices) {
      for (Index i = 0; i < slice.steps * kPanel; ++i, ++entry) {
        dense(found.offsets[entry] / kPanel, slice.rows[i % kPanel]) += found.residuals[entry];
      }
    }
  }
  return dense;
}

}  // namespace halocline
