#pragma once

#include <cstddef>
#include <cstring>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

namespace halocline {

/// Named arrays of numbers or text: what a model or a checkpoint is saved as.
class Archive {
 public:
  struct Entry {
    /// The size of an element in bytes, negative for floating point.
    signed char type = 1;
    std::vector<std::byte> bytes;
  };
  using Entries = std::map<std::string, Entry>;

  Archive() = default;
  explicit Archive(Entries entries) : entries_(std::move(entries)) {}

  [[nodiscard]] const Entries& entries() const { return entries_; }
  [[nodiscard]] bool has(const std::string& name) const { return entries_.contains(name); }

  /// Takes a vector, an array or a span.
  template <class Container>
  void put(const std::string& name, const Container& values) {
    const auto bytes = std::as_bytes(std::span(values));
    entries_[name] = {get_type<typename Container::value_type>(), {bytes.begin(), bytes.end()}};
  }
  void put_number(const std::string& name, double number) { put(name, std::vector{number}); }
  void put_text(const std::string& name, std::string_view text) { put(name, text); }
  /// Keeps another archive's entries under `name`.
  void put_part(const std::string& name, const Archive& part);

  /// Fails if the entry is absent, or of another type.
  template <class T>
  [[nodiscard]] std::vector<T> get(const std::string& name) const {
    const std::span<const std::byte> bytes = bytes_of_entry(name, get_type<T>());
    std::vector<T> values(bytes.size() / sizeof(T));
    if (!values.empty()) std::memcpy(values.data(), bytes.data(), values.size() * sizeof(T));
    return values;
  }
  [[nodiscard]] double number(const std::string& name) const;
  [[nodiscard]] std::string text(const std::string& name) const;
  [[nodiscard]] Archive part(const std::string& name) const;

  /// For whoever loads an entry, to refuse values that cannot be right.
  static void require(bool valid, std::string_view name);

 private:
  template <class T>
  static constexpr signed char get_type() {
    static_assert(std::is_arithmetic_v<T>);
    return static_cast<signed char>(std::is_floating_point_v<T> ? -int{sizeof(T)} : int{sizeof(T)});
  }
  [[nodiscard]] std::span<const std::byte> bytes_of_entry(const std::string& name, signed char type) const;

  Entries entries_;
};

}  // namespace halocline
