#pragma once

#include <atomic>
#include <cstddef>
#include <filesystem>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "core/index.h"

namespace halocline {

/// A stored array, held in memory for as long as this lives.
template <class T>
class Loaded {
 public:
  explicit Loaded(std::shared_ptr<const std::vector<T>> values) : values_(std::move(values)) {}

  [[nodiscard]] const T* begin() const { return values_->data(); }
  [[nodiscard]] const T* end() const { return begin() + size(); }
  [[nodiscard]] Index size() const { return std::ssize(*values_); }
  [[nodiscard]] const T& operator[](Index index) const { return (*values_)[index]; }

 private:
  std::shared_ptr<const std::vector<T>> values_;
};

/// Keeps arrays in memory up to a budget, and the rest in a scratch file that vanishes with the process. Threads may
/// share it.
class Storage {
 public:
  Storage(Index budget, std::filesystem::path scratch_directory);
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  ~Storage();

  /// The room that one array takes, in memory or in the file. It is given back on destruction.
  class Allocation {
   public:
    /// Writes `bytes` to the file if the budget has no room for them.
    Allocation(std::shared_ptr<Storage> storage, std::span<const std::byte> bytes);
    Allocation(const Allocation&) = delete;
    Allocation& operator=(const Allocation&) = delete;
    ~Allocation();

    [[nodiscard]] bool spilled() const { return offset_ >= 0; }
    void read(std::span<std::byte> bytes) const;

   private:
    std::shared_ptr<Storage> storage_;
    Index size_;
    Index offset_ = -1;
  };

  [[nodiscard]] Index spilled_bytes() const { return file_end_; }

 private:
  int file();

  std::atomic<Index> free_bytes_;
  std::atomic<Index> file_end_ = 0;
  std::filesystem::path directory_;
  std::mutex opening_;
  int file_ = -1;
};

/// An immutable array in a `Storage`. Copies share it.
template <class T>
class SpillableArray {
 public:
  SpillableArray() = default;
  SpillableArray(const std::shared_ptr<Storage>& storage, std::vector<T> values) : size_(std::ssize(values)) {
    if (values.empty()) return;
    allocation_ = std::make_shared<const Storage::Allocation>(storage, std::as_bytes(std::span(values)));
    if (allocation_->spilled()) return;
    values.shrink_to_fit();
    values_ = std::make_shared<const std::vector<T>>(std::move(values));
  }

  [[nodiscard]] Index size() const { return size_; }
  /// True for copies of one array, and for empty ones.
  [[nodiscard]] bool is(const SpillableArray& other) const { return allocation_ == other.allocation_; }

  [[nodiscard]] Loaded<T> load() const {
    if (values_) return Loaded<T>(values_);
    auto values = std::make_shared<std::vector<T>>(size_);
    if (allocation_) allocation_->read(std::as_writable_bytes(std::span(*values)));
    return Loaded<T>(std::move(values));
  }

 private:
  Index size_ = 0;
  std::shared_ptr<const Storage::Allocation> allocation_;
  std::shared_ptr<const std::vector<T>> values_;
};

}  // namespace halocline
