#include "evaluate/search.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <cmath>
#include <set>
#include <vector>

#include "jobs/cube/methods.h"

namespace halocline {
namespace {

TEST(Search, EveryMethodWithSettingsHasRangesThatItAccepts) {
  for (const jobs::Method& method : jobs::methods()) {
    const std::vector<SearchRange> ranges = search_ranges(method.name);
    EXPECT_EQ(ranges.empty(), method.settings.empty()) << method.name;
    Settings settings(method.settings);
    for (const SearchRange& range : ranges) {
      for (int step = 0; step <= 100; ++step)
        EXPECT_NO_THROW(settings.set(range.setting, range.at(step / 100.001))) << method.name;
    }
  }
}

TEST(Search, BeginsAtTheStartAndExtendsAShorterSearch) {
  const Settings start(jobs::find_method("xgboost").settings);
  const std::vector<Settings> few = draw_trials(start, search_ranges("xgboost"), 5, Random(3));
  const std::vector<Settings> many = draw_trials(start, search_ranges("xgboost"), 400, Random(3));
  EXPECT_EQ(few.front().describe(), start.describe());
  for (std::size_t i = 0; i < few.size(); ++i) EXPECT_EQ(few[i].describe(), many[i].describe());
  EXPECT_NE(draw_trials(start, search_ranges("xgboost"), 2, Random(4))[1].describe(), few[1].describe());
  // Half of a log-uniform range lies below the geometric mean of its ends.
  const auto slow = [](const Settings& trial) { return trial.real("learning_rate") < 0.0316; };
  EXPECT_LT(std::abs(std::ranges::count_if(many, slow) - 200), 30);
}

TEST(Search, StopsWhenEveryChoiceHasBeenTried) {
  const Settings start({Setting::integer("k", 2, 1, 9, "")});
  std::set<Index> tried;
  const std::vector<Settings> trials =
      draw_trials(start, std::vector{SearchRange{"k", SearchRange::Spread::whole, 1, 4}}, 50, Random(1));
  for (const Settings& trial : trials) tried.insert(trial.integer("k"));
  EXPECT_EQ(trials.size(), 4);
  EXPECT_EQ(tried, (std::set<Index>{1, 2, 3, 4}));
}

}  // namespace
}  // namespace halocline
