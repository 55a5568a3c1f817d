#include "mpi/communicator.h"

#include <mpi.h>

#include <algorithm>
#include <array>
#include <exception>
#include <limits>
#include <new>

#include "core/error.h"
#include "core/phases.h"

namespace halocline::mpi {
namespace {

/// MPI counts are 32-bit, so long messages go in parts.
constexpr std::size_t kMaxMessageLength = std::size_t{1} << 30U;

template <class T, class Send>
void in_parts(std::span<T> values, const Send& send) {
  const std::size_t step = kMaxMessageLength / sizeof(T);
  for (std::size_t first = 0; first < values.size(); first += step) {
    send(values.data() + first, static_cast<int>(std::min(step, values.size() - first)));
  }
}

MPI_Op operation(Reduction reduction) {
  switch (reduction) {
    case Reduction::sum: return MPI_SUM;
    case Reduction::min: return MPI_MIN;
    case Reduction::max: return MPI_MAX;
    default: return MPI_BOR;
  }
}

template <class T>
void reduce_in_place(std::span<T> values, MPI_Datatype type, Reduction reduction, int handle) {
  const MessageTimer timer(values.size_bytes());
  in_parts(values, [&](T* first, int count) {
    MPI_Allreduce(MPI_IN_PLACE, first, count, type, operation(reduction), MPI_Comm_f2c(handle));
  });
}

}  // namespace

Communicator::Communicator(int handle) : handle_(handle) {
  MPI_Comm_rank(MPI_Comm_f2c(handle), &rank_);
  MPI_Comm_size(MPI_Comm_f2c(handle), &size_);
}

int Communicator::ranks_on_node() const {
  if (size_ == 1) return 1;
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_Comm_f2c(handle_), MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
  int ranks = 0;
  MPI_Comm_size(node, &ranks);
  MPI_Comm_free(&node);
  return ranks;
}

void Communicator::reduce(std::span<Index> values, Reduction reduction) const {
  if (size_ > 1) reduce_in_place(values, MPI_INT64_T, reduction, handle_);
}

void Communicator::reduce(std::span<double> values, Reduction reduction) const {
  if (size_ > 1) reduce_in_place(values, MPI_DOUBLE, reduction, handle_);
}

void Communicator::broadcast_bytes(std::span<std::byte> bytes, int root) const {
  if (size_ == 1) return;
  const MessageTimer timer(rank_ == root ? bytes.size() : 0);
  in_parts(bytes, [&](std::byte* first, int count) { MPI_Bcast(first, count, MPI_BYTE, root, MPI_Comm_f2c(handle_)); });
}

void Communicator::gather_bytes(std::span<const std::byte> mine, std::span<const Index> counts,
                                std::span<std::byte> all) const {
  if (size_ == 1) {
    std::ranges::copy(mine, all.begin());
    return;
  }
  if (all.size() > std::numeric_limits<int>::max()) fail("{} bytes are too many to copy to every rank", all.size());
  std::vector<int> sizes;
  std::vector<int> starts;
  for (const Index count : counts) {
    starts.push_back(sizes.empty() ? 0 : starts.back() + sizes.back());
    sizes.push_back(static_cast<int>(count));
  }
  const MessageTimer timer(mine.size());
  MPI_Allgatherv(mine.data(), sizes[rank_], MPI_BYTE, all.data(), sizes.data(), starts.data(), MPI_BYTE,
                 MPI_Comm_f2c(handle_));
}

void Communicator::transpose(std::span<Index> counts) const {
  if (size_ == 1) return;
  const MessageTimer timer(counts.size_bytes());
  MPI_Alltoall(MPI_IN_PLACE, 1, MPI_INT64_T, counts.data(), 1, MPI_INT64_T, MPI_Comm_f2c(handle_));
}

void Communicator::exchange(std::span<const Message<const std::byte>> sends,
                            std::span<const Message<std::byte>> receives) const {
  std::size_t bytes = 0;
  for (const auto& message : sends) bytes += message.bytes.size();
  const MessageTimer timer(bytes);
  std::vector<MPI_Request> requests;
  for (const auto& message : receives) {
    in_parts(message.bytes, [&](std::byte* first, int count) {
      MPI_Irecv(first, count, MPI_BYTE, message.peer, 0, MPI_Comm_f2c(handle_), &requests.emplace_back());
    });
  }
  for (const auto& message : sends) {
    in_parts(message.bytes, [&](const std::byte* first, int count) {
      MPI_Isend(first, count, MPI_BYTE, message.peer, 0, MPI_Comm_f2c(handle_), &requests.emplace_back());
    });
  }
  if (!requests.empty()) MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
}

void Communicator::stream_to_root(std::span<const std::byte> mine,
                                  const std::function<void(std::span<const std::byte>)>& take) const {
  std::vector<Index> sizes(size_);
  sizes[rank_] = std::ssize(mine);
  reduce(sizes, Reduction::sum);
  std::exception_ptr failure;
  std::vector<std::byte> received;
  if (!is_root()) exchange(std::array{Message<const std::byte>{0, mine}}, {});
  // After a failure the root still receives, so that no rank is left sending.
  for (int peer = 0; is_root() && peer < size_; ++peer) {
    received.resize(peer == 0 ? 0 : sizes[peer]);
    exchange({}, std::array{Message<std::byte>{peer, received}});
    try {
      if (!failure) take(peer == 0 ? mine : received);
    } catch (const std::exception&) {
      failure = std::current_exception();
    }
  }
  run_and_propagate_errors([&] {
    if (failure) std::rethrow_exception(failure);
  });
}

void Communicator::run_and_propagate_errors(const std::function<void()>& work) const {
  std::string message;
  Index first_failed = size_;
  try {
    work();
  } catch (const std::exception&) {
    message = current_failure();
    first_failed = rank_;
  }
  first_failed = reduced(first_failed, Reduction::min);
  if (first_failed == size_) return;
  broadcast(message, static_cast<int>(first_failed));
  throw Error(message);
}

std::string current_failure() {
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return "out of memory; set --memory to what each rank may use, or run on more nodes";
  } catch (const std::exception& error) {
    return error.what();
  }
}

}  // namespace halocline::mpi
