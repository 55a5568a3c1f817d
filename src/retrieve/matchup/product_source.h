#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/ingest/cube_request.h"
#include "retrieve/matchup/sampling.h"

namespace halocline {

/// Files that hold one variable, as in `[NAME=]FILES[#VAR[@LEVEL]]`.
struct ProductSource {
  /// `#A,B` gives one for each variable. `@both` gives the surface and the bottom.
  static std::vector<ProductSource> parse(std::span<const std::string> texts);

  /// A request for this product under the user's other reading options. Our own estimates count as values.
  [[nodiscard]] io::CubeRequest request(io::CubeRequest reading, const Sampling& sampling) const;

  std::string name;
  std::vector<std::string> inputs;
  std::string variable;
  std::string level;
};

/// Names the sources after their variables where they have no name, and joins those of one name.
std::vector<ProductSource> named_products(std::vector<ProductSource> sources);

/// The sources that `apply` is given, searched for the products that a model needs.
class SourceSearch {
 public:
  explicit SourceSearch(std::vector<ProductSource> sources);

  /// By the name that the user gave it, or else by its variable, in any letter case and within 3 nm. It has no inputs
  /// if there is none.
  [[nodiscard]] ProductSource find(const Sampling& sampling) const;
  /// The place of a product's first input among all.
  [[nodiscard]] Index get_place(const ProductSource& product) const;

 private:
  std::vector<ProductSource> sources_;
  /// For each source without a name, the variables that it offers.
  std::vector<std::vector<std::string>> offers_;
};

}  // namespace halocline
