#pragma once

#include <optional>
#include <string>
#include <vector>

#include "report/plot/maps.h"
#include "report/plot/markup.h"

/// Every string here is plain text, and may come from a user's file.
namespace halocline::report {

struct Figure {
  std::string title;
  std::string caption;
  Svg drawing;
};

/// A page shows its first 100 rows.
struct TextTable {
  std::string title;
  std::vector<std::string> columns;
  std::vector<std::vector<std::string>> rows;
  /// The columns after these hold numbers.
  Index text_columns = 1;
  /// Closed until the reader opens it.
  bool folded = false;
};

struct Section {
  std::string title;
  std::string text;
  std::optional<MapSequence> maps;
  std::vector<TextTable> tables;
  std::vector<Figure> figures;
};

/// A headline number.
struct Fact {
  std::string label;
  std::string value;
};

struct Page {
  std::string title;
  std::string summary;
  std::vector<Fact> facts;
  std::vector<Section> sections;
  std::string footer;
};

/// One file that loads nothing else.
std::string to_html(const Page& page);

}  // namespace halocline::report
