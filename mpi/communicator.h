#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <span>
#include <string>
#include <type_traits>
#include <vector>

#include "core/index.h"

namespace halocline::mpi {

enum class Reduction : std::uint8_t { sum, min, max, bit_or };

/// The bytes for, or from, one other rank.
template <class Byte>
struct Message {
  int peer;
  std::span<Byte> bytes;
};

/// A group of ranks. Every call but `rank`, `size` and `handle` is collective. A group of one never calls MPI, so a
/// program started without a launcher does not pay for starting it.
class Communicator {
 public:
  /// This process alone.
  Communicator() = default;
  /// Borrows an MPI communicator, given by its Fortran handle so that <mpi.h> stays out of this header.
  explicit Communicator(int handle);

  [[nodiscard]] int rank() const { return rank_; }
  [[nodiscard]] int size() const { return size_; }
  [[nodiscard]] bool is_root() const { return rank_ == 0; }
  /// For libraries that make their own MPI calls. Only groups of several ranks have one.
  [[nodiscard]] int handle() const { return handle_; }

  /// The number of ranks that share this one's memory.
  [[nodiscard]] int ranks_on_node() const;

  void reduce(std::span<Index> values, Reduction reduction) const;
  /// A sum of doubles depends on the rank count in its last bits. `ExactSum` does not.
  void reduce(std::span<double> values, Reduction reduction) const;

  template <class T>
  [[nodiscard]] T reduced(T value, Reduction reduction) const {
    reduce(std::span(&value, 1), reduction);
    return value;
  }
  [[nodiscard]] Index sum(Index value) const { return reduced(value, Reduction::sum); }
  [[nodiscard]] Index max(Index value) const { return reduced(value, Reduction::max); }

  /// For a vector or a string.
  template <class Container>
  void broadcast(Container& values, int root = 0) const {
    values.resize(max(rank_ == root ? std::ssize(values) : 0));
    broadcast_bytes(std::as_writable_bytes(std::span(values)), root);
  }

  /// Every rank's values, in rank order.
  template <class T>
  [[nodiscard]] std::vector<T> all_gather(const std::vector<T>& mine) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<Index> bytes(size_);
    bytes[rank_] = std::ssize(mine) * bytes_of<T>;
    reduce(bytes, Reduction::sum);
    Index total = 0;
    for (const Index count : bytes) total += count;
    std::vector<T> all(total / bytes_of<T>);
    gather_bytes(std::as_bytes(std::span(mine)), bytes, std::as_writable_bytes(std::span(all)));
    return all;
  }

  /// Sends `outgoing[r]` to rank r. Returns what each rank sent here.
  template <class T>
  [[nodiscard]] std::vector<std::vector<T>> all_to_all(std::vector<std::vector<T>> outgoing) const {
    static_assert(std::is_trivially_copyable_v<T>);
    std::vector<Index> counts(size_);
    for (int peer = 0; peer < size_; ++peer) counts[peer] = std::ssize(outgoing[peer]);
    transpose(counts);
    std::vector<std::vector<T>> incoming(size_);
    std::vector<Message<const std::byte>> sends;
    std::vector<Message<std::byte>> receives;
    for (int peer = 0; peer < size_; ++peer) {
      if (peer == rank_) continue;
      incoming[peer].resize(counts[peer]);
      sends.push_back({peer, std::as_bytes(std::span(outgoing[peer]))});
      receives.push_back({peer, std::as_writable_bytes(std::span(incoming[peer]))});
    }
    exchange(sends, receives);
    incoming[rank_] = std::move(outgoing[rank_]);
    return incoming;
  }

  /// The root calls `take` with each rank's bytes in turn, and so holds only one rank's at a time. If it fails, all
  /// ranks throw.
  void stream_to_root(std::span<const std::byte> mine,
                      const std::function<void(std::span<const std::byte>)>& take) const;

  /// Point-to-point messages of sizes that both sides know. Collective among the ranks that are named.
  void exchange(std::span<const Message<const std::byte>> sends, std::span<const Message<std::byte>> receives) const;

  /// Runs work that needs no other rank. If it fails anywhere, every rank throws the lowest failing rank's error.
  void run_and_propagate_errors(const std::function<void()>& work) const;

 private:
  void broadcast_bytes(std::span<std::byte> bytes, int root) const;
  void gather_bytes(std::span<const std::byte> mine, std::span<const Index> counts, std::span<std::byte> all) const;
  void transpose(std::span<Index> counts) const;

  int handle_ = 0;
  int rank_ = 0;
  int size_ = 1;
};

/// The message for the exception that is being handled.
std::string current_failure();

}  // namespace halocline::mpi
