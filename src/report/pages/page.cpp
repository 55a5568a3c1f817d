#include "report/pages/page.h"

#include <inja/inja.hpp>
#include <ranges>
#include <span>

#include "core/text.h"
#include "page_assets.h"

namespace halocline::report {
namespace {

using inja::json;

json escaped_list(std::span<const std::string> texts) {
  json list = json::array();
  for (const std::string& text : texts) list.push_back(escaped(text));
  return list;
}

json to_json(const TextTable& table) {
  constexpr std::size_t kMaxRows = 100;
  json rows = json::array();
  for (const auto& row : table.rows | std::views::take(kMaxRows)) rows.push_back(escaped_list(row));
  return {{"title", escaped(table.title)},
          {"columns", escaped_list(table.columns)},
          {"rows", rows},
          {"rows_left_out", table.rows.size() - rows.size()},
          {"text_columns", table.text_columns},
          {"folded", table.folded}};
}

json to_json(const Figure& figure) {
  return {{"title", escaped(figure.title)}, {"caption", escaped(figure.caption)}, {"svg", figure.drawing.markup}};
}

json to_json(const Section& section) {
  json data = {{"title", escaped(section.title)}, {"text", escaped(section.text)}, {"tables", json::array()},
               {"figures", json::array()},        {"frames", json::array()},       {"shown", 0}};
  for (const TextTable& table : section.tables) data["tables"].push_back(to_json(table));
  if (section.maps) {
    data["shown"] = section.maps->shown;
    for (const auto& [title, drawing] : section.maps->panels)
      data["figures"].push_back(to_json(Figure{title, "", drawing}));
    for (const auto& [label, images] : section.maps->frames)
      data["frames"].push_back({{"label", escaped(label)}, {"images", joined(images, " ")}});
  }
  for (const Figure& figure : section.figures) data["figures"].push_back(to_json(figure));
  return data;
}

}  // namespace

std::string to_html(const Page& page) {
  json data = {{"title", escaped(page.title)}, {"summary", escaped(page.summary)}, {"footer", escaped(page.footer)},
               {"facts", json::array()},       {"sections", json::array()},        {"style", kPageStyle},
               {"script", kPageScript}};
  for (const auto& [label, value] : page.facts)
    data["facts"].push_back({{"label", escaped(label)}, {"value", escaped(value)}});
  for (const Section& section : page.sections) data["sections"].push_back(to_json(section));
  inja::Environment environment;
  environment.set_trim_blocks(true);
  environment.set_lstrip_blocks(true);
  return environment.render(kPageTemplate, data);
}

}  // namespace halocline::report
