#include <algorithm>
#include <filesystem>
#include <format>
#include <ranges>
#include <string>
#include <vector>

#include "support/command.h"
#include "support/cube_file.h"
#include "support/netcdf.h"
#include "support/text_files.h"

namespace halocline::test {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Jobs : public CommandTest {
 protected:
  /// The numbers of the steps that were not skipped.
  static std::vector<int> steps_run(const std::string& arguments, int ranks = 1) {
    std::vector<int> numbers;
    for (const auto part : halocline("run " + arguments, ranks) | std::views::split('\n')) {
      const std::string line(part.begin(), part.end());
      if (line.starts_with("step ") && !line.contains("skipped")) numbers.push_back(std::stoi(line.substr(5)));
    }
    return numbers;
  }

  static void expect_mistake(const std::string& rest, const std::vector<std::string>& words) {
    write_text("job.toml", "[[step]]\ncommand = 'synth'\nshape = [5, 9, 9]\noutput = 'in.nc'\n" + rest);
    expect_refusal("run job.toml", words);
  }
};

std::string chain(const std::string& fill_keys) {
  return std::format(R"(
    [[step]]
    command = "synth"
    shape = [12, 20, 30]
    output = "data/cloudy.nc"
    truth = "data/truth.nc"
    [[step]]
    command = "validate"
    input = "data/cloudy.nc"
    methods = ["idw"]
    output = "out"
    [[step]]
    command = "fill"
    input = ["data/cloudy.nc"]
    method = "idw"
    settings = "idw.toml"
    output = "out/filled.nc"
    {}
    [[step]]
    command = "report"
    input = "out/filled.nc"
    output = "out/filled.html")",
                     fill_keys);
}

TEST_F(Jobs, RunBesideTheirFileAndRepeatOnlyWhatChanged) {
  fs::create_directory("job");
  write_text("job/job.toml", chain("set.power = 3"));
  write_text("job/idw.toml", "neighbours = 4");
  EXPECT_THAT(steps_run("job/job.toml", 2), ElementsAre(1, 2, 3, 4));
  halocline("fill job/data/cloudy.nc --method idw --set power=3 --set neighbours=4 -o typed.nc");
  EXPECT_TRUE(identical(read_values("typed.nc", "chlor_a"), read_values("job/out/filled.nc", "chlor_a")));

  EXPECT_THAT(steps_run("job/job.toml", 2), IsEmpty());
  write_text("job/job.toml", chain("set = {power = 3}\nthreads = 1"));
  EXPECT_THAT(steps_run("job/../job/job.toml"), IsEmpty());
  write_text("job/job.toml", chain("set.power = 1.5"));
  EXPECT_THAT(steps_run("job/job.toml"), ElementsAre(3, 4));
  write_text("job/idw.toml", "neighbours = 5");
  EXPECT_THAT(steps_run("job/job.toml"), ElementsAre(3, 4));
  fs::remove("job/out/metrics.csv");
  EXPECT_THAT(steps_run("job/job.toml"), ElementsAre(2));
  fs::remove("job/data/truth.nc");
  EXPECT_THAT(steps_run("job/job.toml"), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(steps_run("job/job.toml --force"), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(steps_run("job/job.toml --force --step 2,4"), ElementsAre(2, 4));
  EXPECT_THAT(steps_run("job/job.toml --force --only fill"), ElementsAre(3));
  expect_refusal("run job/job.toml --only fil", {"did you mean 'fill'"});
  expect_refusal("run job/job.toml --step 5", {"4 steps"});
}

TEST_F(Jobs, WatchEveryFileOfAnOutputThatIsSplitByDate) {
  write_text("job.toml",
             "[[step]]\ncommand = 'synth'\nshape = [3, 9, 9]\nmissing = 0.2\noutput = 'in.nc'\n"
             "[[step]]\ncommand = 'fill'\ninput = 'in.nc'\nmethod = 'idw'\noutput = 'days/{date}.nc'");
  EXPECT_THAT(steps_run("job.toml"), ElementsAre(1, 2));
  EXPECT_THAT(steps_run("job.toml"), IsEmpty());
  fs::remove(std::ranges::max(std::vector<fs::path>(fs::directory_iterator("days"), {})));
  EXPECT_THAT(steps_run("job.toml"), ElementsAre(2));
}

TEST_F(Jobs, GoOnFromTheStepThatFailed) {
  write_text("job.toml", chain(""));
  const Outcome outcome = run("run job.toml", 2);
  EXPECT_NE(outcome.status, 0);
  EXPECT_THAT(outcome.text, HasSubstr("error: step 3 of 4, fill: cannot read idw.toml"));
  write_text("idw.toml", "power = 1");
  EXPECT_THAT(steps_run("job.toml"), ElementsAre(3, 4));
}

TEST_F(Jobs, RepeatAStepForTheRegionsAndPeriodsThatItNames) {
  write_text("job.toml", R"(
    [shared]
    seed = 7
    [[region]]
    name = "upper bay"
    mask = "north.nc"
    mask_values = [-1, 2]
    [[region]]
    name = "lower"
    seed = 8
    [[period]]
    name = 2025
    test_time = [2025-01-01, 2025-12-31]
    [[step]]
    command = "info"
    input = "in.nc"
    json = true
    [[step]]
    command = "validate"
    input = "in.nc"
    set.idw.power = 1
    output = "{region}/{period}")");
  EXPECT_EQ(
      halocline("run job.toml --dry-run"),
      "halocline info in.nc --json\n"
      "halocline validate in.nc --mask=north.nc --mask-values=-1,2 '--output=upper bay/2025' --set=idw.power=1 "
      "--test-time=2025-01-01/2025-12-31 --seed=7\n"
      "halocline validate in.nc --output=lower/2025 --set=idw.power=1 --test-time=2025-01-01/2025-12-31 --seed=8\n");
  EXPECT_THAT(halocline("run job.toml --dry-run --only 2025 --only lower"),
              testing::MatchesRegex("[^\n]*lower/2025[^\n]*\n"));
}

TEST_F(Jobs, NameTheLineOfAMistakeBeforeAnyStepRuns) {
  const std::string fill = "[[step]]\ncommand = 'fill'\ninput = 'in.nc'\noutput = 'out.nc'\n";
  expect_mistake(fill + "metod = 'idw'", {"job.toml, line 9", "metod", "did you mean 'method'"});
  expect_mistake(fill + "method = 'iwd'", {"line 9", "iwd", "idw"});
  expect_mistake(fill + "[step.set]\ntrees = 9\nmax_dept = 3", {"line 11", "did you mean 'max_depth'"});
  expect_mistake(fill + "transform = 'log2'", {"line 9", "log2"});
  expect_mistake(fill + "seed = [1, 2]", {"line 9", "one value"});
  expect_mistake(fill + "mask = '{regoin}.nc'", {"line 9", "did you mean '{region}'"});
  expect_mistake(fill + "mask = '{period}.nc'", {"line 9", "[[period]]"});
  expect_mistake(fill + "[shared]\nsede = 1", {"line 10", "sede"});
  expect_mistake(fill + "[[region]]\nname = 'a'", {"line 10", "no step uses"});
  expect_mistake(fill + "[[region]]\nname = ''", {"line 9", "needs name"});
  expect_mistake(fill + fill, {"line 10", "both write out.nc"});
  expect_mistake("[[step]]\ncommand = 'fil'", {"line 6", "did you mean 'fill'"});
  expect_mistake("[[step]]\ncommand = 'fill'\ninput = 'in.nc'", {"line 6", "output is required"});
  expect_mistake("[[steps]]", {"line 5", "did you mean 'step'"});
  expect_mistake("seed = one", {"line 5"});
}

TEST_F(Jobs, EveryRecipeIsSound) {
  int recipes = 0;
  for (const fs::path& recipe : fs::directory_iterator(get_source_directory() / "jobs/recipes")) {
    EXPECT_THAT(halocline("run --dry-run " + quote(recipe)), HasSubstr("halocline "));
    ++recipes;
  }
  EXPECT_GT(recipes, 0);
}

}  // namespace
}  // namespace halocline::test
