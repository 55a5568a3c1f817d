#include "decomposition/linalg/block_cyclic.h"

#include <mpi.h>

#include <algorithm>
#include <array>
#include <exception>
#include <limits>
#include <vector>

#include "core/error.h"
#include "core/parallel.h"
#include "decomposition/linalg/sparse_rows.h"
#include "mpi/session.h"

// ScaLAPACK installs no header.
// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
int Csys2blacs_handle(MPI_Comm communicator);
void Cfree_blacs_system_handle(int handle);
void Cblacs_gridinit(int* context, const char* order, int rows, int columns);
void Cblacs_gridinfo(int context, int* rows, int* columns, int* row, int* column);
void Cblacs_gridexit(int context);
int numroc_(const int* size, const int* block, const int* process, const int* first_process, const int* processes);
void Cpdgemr2d(int m, int n, const double* a, int ia, int ja, const int* desca, double* b, int ib, int jb,
               const int* descb, int context);
void pdsyrk_(const char* triangle, const char* transposed, const int* n, const int* k, const double* alpha,
             const double* a, const int* ia, const int* ja, const int* desca, const double* beta, double* c,
             const int* ic, const int* jc, const int* descc);
void pdsyevd_(const char* job, const char* triangle, const int* n, double* a, const int* ia, const int* ja,
              const int* desca, double* w, double* z, const int* iz, const int* jz, const int* descz, double* work,
              const int* lwork, int* iwork, const int* liwork, int* info, std::size_t job_length,
              std::size_t triangle_length);
/// Null with any other BLAS.
[[gnu::weak]] void openblas_set_num_threads(int threads);
}
// NOLINTEND(readability-identifier-naming)

namespace halocline {
namespace {

constexpr int kBlock = 32;
constexpr int kOne = 1;
/// Each rank brings this many blocks of rows to one update of the covariance.
constexpr Index kBatchBlocks = 4;
constexpr Index kBatchRows = kBatchBlocks * SparseRows::kBlockRows;

/// One rank's part of a block-cyclic matrix, by column.
struct Distributed {
  Distributed(int context, int rows, int columns, int row_block = kBlock, int column_block = kBlock) {
    constexpr int kZero = 0;
    Cblacs_gridinfo(context, &grid_rows, &grid_columns, &grid_row, &grid_column);
    local_rows = numroc_(&rows, &row_block, &grid_row, &kZero, &grid_rows);
    local_columns = numroc_(&columns, &column_block, &grid_column, &kZero, &grid_columns);
    descriptor = {1, context, rows, columns, row_block, column_block, 0, 0, std::max(1, local_rows)};
    values.resize(Index{std::max(1, local_rows)} * std::max(1, local_columns));
  }

  int grid_rows = 0;
  int grid_columns = 0;
  int grid_row = 0;
  int grid_column = 0;
  int local_rows = 0;
  int local_columns = 0;
  std::array<int, 9> descriptor{};
  std::vector<double> values;
};

Index global_index(Index local, int process, int processes) {
  return ((((local / kBlock) * processes) + process) * kBlock) + (local % kBlock);
}

/// Returns the values in ascending order. It overwrites the lower triangle of `matrix`.
std::vector<double> diagonalise(int size, Distributed& matrix, Distributed& vectors) {
  std::vector<double> values(size);
  std::vector<double> work(1);
  std::vector<int> integer_work(1);
  const auto call = [&](int work_size, int integer_size) {
    int status = 0;
    pdsyevd_("V", "L", &size, matrix.values.data(), &kOne, &kOne, matrix.descriptor.data(), values.data(),
             vectors.values.data(), &kOne, &kOne, vectors.descriptor.data(), work.data(), &work_size,
             integer_work.data(), &integer_size, &status, 1, 1);
    if (status != 0) fail("ScaLAPACK's eigensolver failed with status {}; use the solver 'subspace'", status);
  };
  call(-1, -1);
  // The answer to that query leaves out the back-transformation, which needs more when the matrix is small.
  work.resize(static_cast<Index>(work[0]) + (Index{2} * kBlock * (size + kBlock)));
  integer_work.resize(integer_work[0]);
  call(static_cast<int>(work.size()), static_cast<int>(integer_work.size()));
  return values;
}

}  // namespace

BlockCyclicCovariance::BlockCyclicCovariance(const mpi::Communicator& world, Index size)
    : world_(world),
      size_(size),
      system_handle_(Csys2blacs_handle(MPI_Comm_f2c(mpi::started_handle(world)))),
      line_(system_handle_),
      grid_(system_handle_) {
  // ScaLAPACK counts its working space in 32 bits.
  if (3 * size * size / world.size() > std::numeric_limits<int>::max()) {
    fail("{} dates are too many for the solver 'exact' on {} ranks; use more, or the solver 'subspace'", size,
         world.size());
  }
  std::array<int, 2> shape{};
  MPI_Dims_create(world.size(), 2, shape.data());
  Cblacs_gridinit(&line_, "Row", 1, world.size());
  Cblacs_gridinit(&grid_, "Row", shape[1], shape[0]);
  if (openblas_set_num_threads != nullptr) openblas_set_num_threads(static_cast<int>(thread_count()));
}

BlockCyclicCovariance::~BlockCyclicCovariance() {
  // OpenBLAS would wait for ever on threads that libtorch has since told OpenMP not to start.
  if (openblas_set_num_threads != nullptr) openblas_set_num_threads(1);
  // Freeing a grid is collective, and other ranks may not be unwinding.
  if (std::uncaught_exceptions() > 0) return;
  Cblacs_gridexit(grid_);
  Cblacs_gridexit(line_);
  Cfree_blacs_system_handle(system_handle_);
}

Index BlockCyclicCovariance::working_bytes() const {
  return ((4 * size_ * size_ / world_.size()) + (4 * size_ * kBatchRows)) * bytes_of<double>;
}

Eigenpairs BlockCyclicCovariance::solve(Index blocks, Index vectors, const std::function<Matrix(Index)>& block) const {
  const auto size = static_cast<int>(size_);
  const auto batch_rows = static_cast<int>(kBatchRows * world_.size());
  Distributed by_rank(line_, size, batch_rows, size, kBatchRows);
  Distributed batch(grid_, size, batch_rows);
  Distributed covariance(grid_, size, size);
  const Index max_blocks = world_.max(blocks);
  for (Index first = 0; first < max_blocks; first += kBatchBlocks) {
    parallel_for(kBatchBlocks, [&](Index i) {
      const Matrix dense = first + i < blocks ? block(first + i) : Matrix();
      double* out = &by_rank.values[i * SparseRows::kBlockRows * size];
      for (Index column = 0; column < SparseRows::kBlockRows; ++column) {
        for (Index row = 0; row < size; ++row) *out++ = column < dense.columns() ? dense(row, column) : 0;
      }
    });
    Cpdgemr2d(size, batch_rows, by_rank.values.data(), 1, 1, by_rank.descriptor.data(), batch.values.data(), 1, 1,
              batch.descriptor.data(), line_);
    constexpr double kWhole = 1;
    pdsyrk_("L", "N", &size, &batch_rows, &kWhole, batch.values.data(), &kOne, &kOne, batch.descriptor.data(), &kWhole,
            covariance.values.data(), &kOne, &kOne, covariance.descriptor.data());
  }

  Distributed all(grid_, size, size);
  Eigenpairs pairs{diagonalise(size, covariance, all), Matrix(size, vectors)};
  // For a matrix of one block, only the first rank gets the values.
  world_.broadcast(pairs.values);
  std::ranges::reverse(pairs.values);
  for (Index column = 0; column < all.local_columns; ++column) {
    const Index place = size - 1 - global_index(column, all.grid_column, all.grid_columns);
    for (Index row = 0; place < vectors && row < all.local_rows; ++row) {
      pairs.vectors(global_index(row, all.grid_row, all.grid_rows), place) =
          all.values[(column * all.local_rows) + row];
    }
  }
  world_.reduce(pairs.vectors.values(), mpi::Reduction::sum);
  return pairs;
}

}  // namespace halocline
