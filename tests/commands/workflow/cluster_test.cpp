#include <gmock/gmock.h>

#include <filesystem>
#include <format>
#include <fstream>
#include <nlohmann/json.hpp>
#include <regex>
#include <string>

#include "support/command.h"
#include "support/netcdf.h"

namespace halocline::test {
namespace {

namespace fs = std::filesystem;
using testing::AllOf;
using testing::HasSubstr;

constexpr const char* kDirectory = "my $(touch pwned) 'bay'";
constexpr const char* kQuick = "set = { trees = 6, rows = 4000, rounds = 2, worker_rows = 500 }\n";

class Cluster : public CommandTest {
 protected:
  /// Fills two regions of a cube, and then reports on each. Returns the file's name, quoted.
  static std::string write_job(const std::string& shape) {
    fs::create_directory(kDirectory);
    halocline(std::format("synth --shape {} -o {}/in.nc", shape, quote(kDirectory)));
    std::ofstream(fs::path(kDirectory) / "job.toml") << R"(
[[region]]
name = "all; of it"
[[region]]
name = "again"
[[step]]
command = "fill"
input = "in.nc"
output = "{region}.nc"
checkpoint_every = 0
)" << kQuick << R"(
[[step]]
command = "report"
input = "again.nc"
output = "page.html"
)";
    return quote(fs::path(kDirectory) / "job.toml");
  }
};

TEST_F(Cluster, APlanSizesTheCubeAndItsLeastMemoryRuns) {
  const std::string job = write_job("20,300,400");
  std::ofstream("site.toml")
      << "cores_per_node = 8\nmemory_per_node = \"64G\"\npartition = \"Short\"\nmodules = [\"gcc/14\", \"a b\"]\n";
  const std::string plan = halocline("plan " + job + " --ranks-per-node 1");
  std::smatch found;
  ASSERT_TRUE(std::regex_search(plan, found, std::regex(R"(about (\d+) observations[^]*?at least (\d+M) for each)")))
      << plan;
  const std::string info = halocline(std::format("info --json {}/in.nc", quote(kDirectory)));
  EXPECT_EQ(std::stoll(found[1]), nlohmann::json::parse(info).at("valid_cells"));
  halocline(std::format("fill {}/in.nc -o out.nc --set trees=2 --memory {}", quote(kDirectory), found[2].str()));

  EXPECT_THAT(halocline("submit " + job + " --site site.toml --dry-run"),
              AllOf(HasSubstr("--partition=Short"), HasSubstr("--array=0-1"), HasSubstr("module load 'a b'"),
                    HasSubstr("--job-name=2-report")));
  EXPECT_FALSE(fs::exists(fs::path(kDirectory) / "job.slurm"));
  std::ofstream("site.toml") << "\nacount = \"x\"\n";
  expect_refusal("plan " + job + " --site site.toml", {"line 2", "did you mean 'account'"});
  std::ofstream("site.toml") << "account = \"x\\nreboot\"\n";
  expect_refusal("submit " + job + " --site site.toml", {"account"});
}

TEST_F(Cluster, BenchAccountsForTheTimeAndTheMessages) {
  halocline("bench --shape 12,40,50 --weak-shape 12,30,30 --method idw -o out", 3);
  EXPECT_EQ(shell("ls -A out").text, "bench.html\nbench.json\n");
  const auto figures = nlohmann::json::parse(std::ifstream("out/bench.json"));
  ASSERT_EQ(figures.at("strong").size(), 3);
  EXPECT_EQ(figures.at("weak")[2].at("shape"), nlohmann::json({12, 52, 52}));
  for (const auto& run : figures.at("strong")) {
    double seconds = 0;
    for (const auto& phase : run.at("phases")) seconds += phase.at("seconds").get<double>();
    EXPECT_LE(seconds, run.at("seconds").get<double>() + 1e-9);
    EXPECT_EQ(run.at("phases").at("write").at("bytes_sent") > 0, run.at("ranks") > 1);
    EXPECT_GT(run.at("peak_memory"), 10000000);
  }
}

TEST_F(Cluster, SixteenRanksGiveTheAnswerOfOne) {
  halocline("synth --shape 10,260,640 --water 0.3 -o in.nc");
  const std::string fill = "fill in.nc --threads 1 --set trees=3 --set rows=3000 --set rounds=1 -o ";
  halocline(fill + "one.nc");
  halocline(fill + "many.nc", 16);
  for (const char* variable : {"chlor_a", "chlor_a_upper"})
    EXPECT_TRUE(identical(read_values("many.nc", variable), read_values("one.nc", variable)));
}

class LocalSlurm : public Cluster {
 protected:
  void SetUp() override {
    Cluster::SetUp();
    if (shell(
            "PATH=$PATH:/usr/sbin; command -v slurmd && command -v slurmctld && command -v munged && [ $(id -u) = 0 ]")
            .status != 0) {
      GTEST_SKIP() << "this needs root, and Slurm as slurm/local_cluster.sh describes";
    }
    const Outcome started = shell(control("start") + " >started 2>&1; status=$?; cat started; exit $status");
    ASSERT_EQ(started.status, 0) << started.text;
  }
  void TearDown() override {
    shell(control("stop"));
    Cluster::TearDown();
  }

  static std::string control(const char* verb) {
    return std::format("{} {} cluster", quote(get_source_directory() / "slurm/local_cluster.sh"), verb);
  }
  static std::string on_cluster(const std::string& command) {
    return shell(". cluster/env && { " + command + "; }").text;
  }

  static void submit(const std::string& job) {
    EXPECT_THAT(on_cluster(std::format("{} submit {} --site cluster/site.toml --nodes 2 --ranks-per-node 1 --threads 2",
                                       quote(get_program_directory() / "halocline"), job)),
                HasSubstr("job 2: "));
  }

  /// Returns the logs, once the queue is empty.
  static std::string finished() {
    return on_cluster(
        std::format("for i in $(seq 900); do [ -n \"$(squeue -h)\" ] || break; sleep 0.3; done; cat {}/job.slurm/*.log",
                    quote(kDirectory)));
  }

  static void expect_one_rank_answer() {
    halocline(std::format("fill {}/in.nc -o one.nc --set trees=6 --set rows=4000 --set rounds=2", quote(kDirectory)));
    for (const char* file : {"all; of it.nc", "again.nc"}) {
      for (const char* variable : {"chlor_a", "chlor_a_lower"})
        EXPECT_TRUE(identical(read_values(fs::path(kDirectory) / file, variable), read_values("one.nc", variable)));
    }
    EXPECT_TRUE(fs::exists(fs::path(kDirectory) / "page.html"));
    EXPECT_EQ(shell("find . -name pwned").text, "");
  }
};

TEST_F(LocalSlurm, AJobThatIsWarnedOfItsTimeLimitIsRequeuedAndGivesTheOneRankAnswer) {
  submit(write_job("500,150,170"));
  // The warning that Slurm sends before the limit, but sent at once. The ranks are held while it travels.
  on_cluster(
      std::format("for i in $(seq 3000); do ls {}/all*.checkpoint/*.chunks && break; sleep 0.02; done; "
                  "ranks=$(pgrep -f \"^[^ ]*halocline run $PWD/.* --step 1$\"); kill -STOP $ranks; scancel --batch "
                  "--signal=USR1 1_0; sleep 3; kill -CONT $ranks",
                  quote(kDirectory)));
  const std::string logs = finished();
  ASSERT_THAT(logs, AllOf(HasSubstr("ranks: 2, threads each: 2"), HasSubstr("stopped by a signal"),
                          HasSubstr("resuming from")));
  expect_one_rank_answer();
}

}  // namespace
}  // namespace halocline::test
