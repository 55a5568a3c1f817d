#include "evaluate/search.h"

#include <cmath>
#include <format>
#include <map>
#include <ranges>
#include <set>

namespace halocline {
namespace {

using Spread = SearchRange::Spread;

SearchRange whole(std::string setting, double low, double high) {
  return {std::move(setting), Spread::whole, low, high};
}
SearchRange even(std::string setting, double low, double high) { return {std::move(setting), Spread::even, low, high}; }
SearchRange logarithmic(std::string setting, double low, double high) {
  return {std::move(setting), Spread::logarithmic, low, high};
}
SearchRange listed(std::string setting, std::vector<std::string> values) {
  return {.setting = std::move(setting), .values = std::move(values)};
}

std::vector<SearchRange> forest(double min_trees, double max_trees, double largest_split, double largest_leaf) {
  // The greatest depth stands for the study's "no limit".
  return {whole("trees", min_trees, max_trees), listed("max_depth", {"10", "20", "30", "40", "200"}),
          whole("min_samples_split", 2, largest_split), whole("min_samples_leaf", 1, largest_leaf),
          listed("max_features", {"sqrt", "log2"})};
}

}  // namespace

std::string SearchRange::at(double fraction) const {
  switch (spread) {
    case Spread::whole: return std::format("{:.0f}", std::floor(std::lerp(low, high + 1, fraction)));
    case Spread::even: return std::format("{:.3g}", std::lerp(low, high, fraction));
    case Spread::logarithmic: return std::format("{:.3g}", low * std::pow(high / low, fraction));
    case Spread::listed: break;
  }
  return values[static_cast<std::size_t>(fraction * static_cast<double>(values.size()))];
}

std::vector<SearchRange> search_ranges(std::string_view method) {
  // Those of knn, the forests and xgboost are Table 1 of the Chesapeake study.
  static const std::map<std::string_view, std::vector<SearchRange>> table = {
      {"cloudboost",
       {whole("trees", 30, 200), logarithmic("learning_rate", 0.03, 0.25), whole("max_depth", 4, 8),
        even("column_share", 0.3, 1), logarithmic("min_child_weight", 10, 300), even("hidden_share", 0.04, 0.2),
        even("trust", 0.3, 1)}},
      {"xgboost",
       {whole("trees", 300, 800), logarithmic("learning_rate", 0.01, 0.1), whole("max_depth", 3, 10),
        even("subsample", 0.6, 1)}},
      {"random-forest", forest(300, 800, 10, 5)},
      {"extra-trees", forest(400, 1000, 8, 4)},
      {"knn", {whole("neighbours", 3, 15), listed("weights", {"uniform", "distance"}), whole("p", 1, 2)}},
      {"dineof", {logarithmic("alpha", 0.001, 0.5), whole("numit", 1, 10)}},
      {"dincae",
       {logarithmic("learning_rate", 0.001, 0.02), listed("filters", {"8", "16", "32"}), whole("levels", 2, 4),
        whole("stages", 1, 2), even("dropout", 0, 0.3), even("trust", 0.6, 1)}},
      {"lstm",
       {logarithmic("learning_rate", 0.0003, 0.01), listed("steps", {"4", "8", "16", "24"}),
        listed("hidden", {"16", "32", "64"}), whole("layers", 1, 2), even("dropout", 0, 0.3)}},
      {"idw", {even("power", 0.5, 4), listed("neighbours", {"4", "8", "16", "32", "64"})}},
  };
  return table.contains(method) ? table.at(method) : std::vector<SearchRange>();
}

std::vector<Settings> draw_trials(const Settings& start, std::span<const SearchRange> ranges, Index count,
                                  Random random) {
  constexpr Index kMaxRepeats = 2000;
  std::vector<Settings> trials = {start};
  std::set<std::string> seen = {start.describe()};
  for (Index draw = 0, repeats = 0; std::ssize(trials) < count && repeats < kMaxRepeats; ++draw) {
    Settings settings = start;
    for (const auto& [i, range] : std::views::enumerate(ranges))
      settings.set(range.setting, range.at(random.branch(draw).uniform(i)));
    repeats = seen.insert(settings.describe()).second ? 0 : repeats + 1;
    if (repeats == 0) trials.push_back(std::move(settings));
  }
  return trials;
}

}  // namespace halocline
