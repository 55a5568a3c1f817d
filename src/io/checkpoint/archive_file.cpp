#include "io/checkpoint/archive_file.h"

#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <format>
#include <fstream>
#include <span>
#include <string>
#include <utility>

#include "core/error.h"
#include "io/fs/checksum.h"
#include "io/fs/paths.h"
#include "io/fs/text_file.h"

// The layout is in docs/models.md.
namespace halocline::io {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::uint64_t kVersion = 2;

std::string signature(std::string_view kind) { return std::format("halocline {}\n", kind); }

void append_number(std::string& out, std::uint64_t number) {
  out.append(std::bit_cast<std::array<char, 8>>(number).data(), 8);
}

std::uint64_t checksum(std::string_view bytes) { return compute_checksum(std::as_bytes(std::span(bytes))); }

/// Takes pieces off the front of a file's bytes.
struct Cursor {
  const std::filesystem::path* path;
  std::string_view rest;

  void require(bool valid) const {
    if (!valid) fail("{} is damaged or cut short; copy or save it again", path->string());
  }
  std::string_view take(std::uint64_t size) {
    require(size <= rest.size());
    return std::exchange(rest, rest.substr(size)).substr(0, size);
  }
  std::uint64_t number() {
    std::uint64_t value = 0;
    std::memcpy(&value, take(sizeof value).data(), sizeof value);
    return value;
  }
};

}  // namespace

void write_archive(const mpi::Communicator& world, StagedFile& file, std::string_view kind, const Archive& archive) {
  std::string body;
  for (const auto& [name, entry] : archive.entries()) {
    append_number(body, name.size());
    body += name;
    body += static_cast<char>(entry.type);
    append_number(body, entry.bytes.size());
    body.append(reinterpret_cast<const char*>(entry.bytes.data()), entry.bytes.size());
  }
  std::string header = signature(kind);
  append_number(header, kVersion);
  append_number(header, checksum(body));
  publish_text(world, file, body.insert(0, header));
}

Archive read_archive(const std::filesystem::path& path, std::string_view kind) {
  require_readable_file(path);
  std::ifstream stream(path, std::ios::binary);
  std::string bytes(signature(kind).size(), '\0');
  stream.read(bytes.data(), std::ssize(bytes));
  if (bytes != signature(kind)) fail("{} is not a Halocline {} file", path.string(), kind);
  bytes.resize(std::filesystem::file_size(path) - bytes.size());
  Cursor cursor{&path, bytes};
  cursor.require(stream.read(bytes.data(), std::ssize(bytes)).good());

  if (const std::uint64_t version = cursor.number(); version < 1 || version > kVersion) {
    fail("{} has format version {}, and this release reads up to version {}; upgrade Halocline", path.string(), version,
         kVersion);
  }
  const std::uint64_t recorded = cursor.number();
  cursor.require(recorded == checksum(cursor.rest));
  Archive::Entries entries;
  while (!cursor.rest.empty()) {
    Archive::Entry& entry = entries[std::string(cursor.take(cursor.number()))];
    entry.type = static_cast<signed char>(cursor.take(1).front());
    const auto content = std::as_bytes(std::span(cursor.take(cursor.number())));
    entry.bytes.assign(content.begin(), content.end());
  }
  return Archive(std::move(entries));
}

}  // namespace halocline::io
