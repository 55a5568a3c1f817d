#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "core/index.h"

namespace halocline::io {

/// The `key = value` lines of a dineof.init. Every error names the file, the key and its line.
class DineofInit {
 public:
  /// Refuses keys that are not among `known`.
  DineofInit(const std::filesystem::path& path, std::span<const std::string> known);

  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] bool has(const std::string& key) const { return entries_.contains(key); }

  [[nodiscard]] const std::vector<std::string>& list(const std::string& key) const;
  [[nodiscard]] const std::string& text(const std::string& key) const;
  /// Not below zero.
  [[nodiscard]] double number(const std::string& key) const;
  [[nodiscard]] Index integer(const std::string& key, Index lowest, Index highest) const;

  [[noreturn]] void refuse(const std::string& key, std::string_view cause) const;

  /// Runs work that follows from a key, and blames that key for its errors.
  template <class Work>
  // NOLINTNEXTLINE(modernize-use-nodiscard): some work returns nothing.
  decltype(auto) about(const std::string& key, const Work& work) const {
    std::ignore = list(key);
    try {
      return work();
    } catch (const Error& error) {
      refuse(key, error.what());
    }
  }

 private:
  struct Entry {
    Index line;
    std::vector<std::string> items;
  };

  void parse_line(std::string_view text, Index line, std::span<const std::string> known);

  std::string name_;
  std::map<std::string, Entry> entries_;
};

}  // namespace halocline::io
