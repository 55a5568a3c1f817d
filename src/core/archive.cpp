#include "core/archive.h"

#include "core/error.h"

namespace halocline {

void Archive::put_part(const std::string& name, const Archive& part) {
  const std::string prefix = name + "/";
  for (const auto& [inner, entry] : part.entries_) entries_[prefix + inner] = entry;
}

double Archive::number(const std::string& name) const {
  const std::vector<double> numbers = get<double>(name);
  require(numbers.size() == 1, name);
  return numbers.front();
}

std::string Archive::text(const std::string& name) const {
  const std::vector<char> letters = get<char>(name);
  return {letters.begin(), letters.end()};
}

Archive Archive::part(const std::string& name) const {
  const std::string prefix = name + "/";
  Entries inner;
  for (auto entry = entries_.lower_bound(prefix); entry != entries_.end() && entry->first.starts_with(prefix);
       ++entry) {
    inner.emplace(entry->first.substr(prefix.size()), entry->second);
  }
  return Archive(std::move(inner));
}

void Archive::require(bool valid, std::string_view name) {
  if (!valid) fail("the saved entry '{}' is missing or damaged; save the file again", name);
}

std::span<const std::byte> Archive::bytes_of_entry(const std::string& name, signed char type) const {
  require(has(name) && entries_.at(name).type == type, name);
  return entries_.at(name).bytes;
}

}  // namespace halocline
