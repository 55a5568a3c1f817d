#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "io/erddap/erddap_query.h"

namespace halocline::io {

/// A directory of replies that were whole. They are used for a week, since a server may reprocess its data.
class ErddapCache {
 public:
  /// Makes the directory, and removes the replies that are too old. An empty one means the user's cache directory.
  explicit ErddapCache(std::filesystem::path directory);
  ErddapCache(const ErddapCache&) = delete;
  ErddapCache& operator=(const ErddapCache&) = delete;
  ~ErddapCache();

  [[nodiscard]] std::filesystem::path get_path(const std::string& url) const;
  /// Where this process puts a reply until it is known to be whole.
  [[nodiscard]] const std::filesystem::path& scratch() const { return scratch_; }

 private:
  std::filesystem::path directory_;
  std::filesystem::path scratch_;
};

/// One reply, and the run of each axis that it holds.
struct ErddapPiece {
  std::filesystem::path file;
  std::vector<ErddapRun> runs;
};

/// Brings all of a query into the cache, a few dates at a time.
std::vector<ErddapPiece> download_pieces(ErddapClient& server, const ErddapQuery& query, const ErddapCache& cache);

/// Writes the pieces as one netCDF-4 file, with the server's types and attributes and then `attributes`.
void join_pieces(const ErddapQuery& query, const std::vector<ErddapPiece>& pieces, const Attributes& attributes,
                 NetcdfFile output);

}  // namespace halocline::io
