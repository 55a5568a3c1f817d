#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <filesystem>
#include <format>
#include <string>
#include <utility>
#include <vector>

#include "core/random.h"
#include "support/command.h"
#include "support/netcdf.h"

namespace halocline::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

constexpr const char* kFill = "fill in.nc --set trees=6 --set rows=4000 --set rounds=2 --threads 1 ";
constexpr const char* kResume = " --resume --checkpoint-every 0";

class Resume : public CommandTest {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    halocline("synth --shape 120,150,170 -o in.nc");
  }

  /// Starts a fill, and sends a signal to one of its ranks once the shell condition holds.
  static Outcome interrupted(const std::string& options, int ranks, const std::string& condition,
                             const std::string& signal) {
    return shell(
        std::format("{}{} {}{} >log 2>&1 & run=$!; while kill -0 $run 2>/dev/null && ! {{ {}; }} >/dev/null 2>&1; do "
                    "sleep 0.005; done; "
                    "kill -{} {} 2>/dev/null; wait $run; status=$?; cat log; rm log; exit $status",
                    launcher(ranks), quote(get_program_directory() / "halocline"), kFill, options, condition, signal,
                    ranks == 1 ? "$run" : "$(pgrep -n -P $run)"));
  }

  static void expect_whole(const std::string& file) {
    for (const char* variable : {"chlor_a", "chlor_a_lower", "chlor_a_upper", "chlor_a_flag"}) {
      EXPECT_TRUE(identical(read_values(file, variable), read_values("whole.nc", variable))) << variable;
    }
  }
};

constexpr const char* kSomeDatesKept = "[ $(ls out.nc.checkpoint/*-0.chunks | wc -l) -gt 2 ]";

TEST_F(Resume, AStoppedRunGoesOnWithOtherRanksToTheSameAnswer) {
  halocline(std::string(kFill) + "-o whole.nc");
  for (const auto& [format, signal] : {std::pair{"netcdf4", "TERM"}, {"cdf5", "USR1"}}) {
    const std::string options = std::format("-o out.nc --format {}{}", format, kResume);
    EXPECT_THAT(interrupted(options, 2, kSomeDatesKept, signal).text, HasSubstr("stopped by a signal"));
    EXPECT_FALSE(fs::exists("out.nc"));
    EXPECT_THAT(halocline(kFill + options, 3),
                testing::AllOf(HasSubstr("of 120 dates are left"), testing::Not(HasSubstr("120 of 120")),
                               testing::Not(HasSubstr("training"))));
    expect_whole("out.nc");
    fs::remove("out.nc");
    EXPECT_EQ(shell("ls -A").text, "in.nc\nwhole.nc\n");
  }
}

TEST_F(Resume, ChangedInputsSettingsOrCheckpointsAreNoticed) {
  const std::string options = std::string("-o out.nc") + kResume;
  interrupted(options + " --seed 2", 1, kSomeDatesKept, "KILL");
  EXPECT_THAT(
      interrupted(options, 1,
                  "grep filling: log || { grep afresh log && " + std::string(kSomeDatesKept) + " && grep hidden log; }",
                  "KILL")
          .text,
      HasSubstr("afresh"));
  halocline("synth --shape 120,150,170 -o in.nc --missing 0.81");
  halocline(std::string(kFill) + "-o whole.nc");
  EXPECT_THAT(interrupted(options, 1, "grep hidden log && " + std::string(kSomeDatesKept), "KILL").text,
              HasSubstr("afresh"));
  shell("for log in out.nc.checkpoint/*.chunks; do printf damage | dd of=$log bs=1 seek=200 conv=notrunc; done");
  EXPECT_THAT(halocline(kFill + options), HasSubstr("120 of 120 dates are left"));
  expect_whole("out.nc");
}

TEST_F(Resume, ASecondRunCannotTakeTheFirstOnesCheckpoints) {
  fs::create_directory("out.nc.checkpoint");
  shell("echo work >out.nc.checkpoint/model.kept");
  const std::string while_locked = "flock out.nc.checkpoint/lock " + quote(get_program_directory() / "halocline") +
                                   " " + kFill + "-o out.nc --checkpoint-every 0";
  EXPECT_THAT(shell(while_locked + " --resume").text, HasSubstr("another run is using"));
  EXPECT_EQ(shell(while_locked).status, 0);
  EXPECT_EQ(shell("cat out.nc.checkpoint/model.kept").text, "work\n");
}

TEST_F(Resume, EachDateOrMonthCanHaveAFileOfItsOwn) {
  halocline(std::string(kFill) + "-o whole.nc");
  const std::vector<double> whole = read_values("whole.nc", "chlor_a");
  constexpr std::ptrdiff_t kImage = std::ptrdiff_t{150} * 170;
  const std::string daily = std::string("-o '{year}/chl_{date}.nc' --chunk 40 --compression 5") + kResume;
  interrupted(daily, 1, "ls 2021/chl_2021-01-20.nc", "KILL");
  const auto first_written = fs::last_write_time("2021/chl_2021-01-02.nc");
  halocline(kFill + daily, 2);
  EXPECT_EQ(fs::last_write_time("2021/chl_2021-01-02.nc"), first_written);
  EXPECT_EQ(shell("ls 2021 | wc -l").text, "120\n");
  EXPECT_TRUE(identical(read_values("2021/chl_2021-03-01.nc", "chlor_a"),
                        {whole.begin() + (59 * kImage), whole.begin() + (60 * kImage)}));
  EXPECT_THAT(header_of("2021/chl_2021-03-01.nc"), HasSubstr("_ChunkSizes = 1, 38, 34"));

  halocline(std::string(kFill) + "-o '{month}.nc' --compression 0");
  EXPECT_TRUE(
      identical(read_values("2021-02.nc", "chlor_a"), {whole.begin() + (31 * kImage), whole.begin() + (59 * kImage)}));
  fs::create_symlink("in.nc", "2021.nc");
  expect_refusal(std::string(kFill) + "-o '{year}.nc'", {"2021.nc", "also an input"});
}

/// HALOCLINE_FAULTS sets how many moments are tried.
TEST_F(Resume, ARankKilledAtAnyMomentLosesNothing) {
  const char* expected = std::getenv("HALOCLINE_FAULTS");
  const int moments = expected != nullptr ? std::stoi(expected) : 4;
  halocline(std::string(kFill) + "-o whole.nc");
  // Each line of the log starts a phase, and the kill comes a random while into it.
  const std::array phases = {"pixels", "observed", "features", "training", "hidden", "hidden"};
  for (int moment = 0; moment < moments; ++moment) {
    const std::string options = std::format("-o out.nc --format {}{}", moment % 2 == 0 ? "netcdf4" : "cdf5", kResume);
    const std::string condition = std::format("grep {} log && sleep {:.3f}", phases.at((5 + (moment / 2 * 5)) % 6),
                                              std::pow(Random(7).uniform(moment), 2) * 0.4);
    SCOPED_TRACE(std::format("{}: {}", options, condition));
    shell("echo older >out.nc");
    if (interrupted(options, 4, condition, "KILL").status != 0 && shell("head -c 6 out.nc").text == "older\n")
      halocline(kFill + options, 1 + (moment % 3));
    expect_whole("out.nc");
  }
}

TEST_F(Resume, AFullDiskEndsTheRunAndLeavesTheOlderOutput) {
  if (shell("unshare --map-root-user --mount mount -t tmpfs none .").status != 0)
    GTEST_SKIP() << "this user cannot mount a small file system";
  halocline(std::string(kFill) + "-o whole.nc");
  fs::create_directory("small");
  for (const std::string format : {"netcdf4", "cdf5"}) {
    const std::string fill = std::format("timeout 60 {}{} {} -o small/out.nc --format {}{}", launcher(4),
                                         quote(get_program_directory() / "halocline"), kFill, format, kResume);
    const std::string script = std::format(
        "mount -t tmpfs -o size=6m none small; echo older >small/out.nc; {0}; echo status $? $(head -c 5 "
        "small/out.nc); "
        "mount -o remount,size=200m none small; {0} && cp small/out.nc out.nc",
        fill);
    EXPECT_THAT(shell("unshare --map-root-user --mount sh -c " + quote(script)).text,
                testing::AllOf(HasSubstr("cannot write"), HasSubstr("status 1 older"), HasSubstr("resuming")));
    expect_whole("out.nc");
    fs::remove("out.nc");
  }
}

}  // namespace
}  // namespace halocline::test
