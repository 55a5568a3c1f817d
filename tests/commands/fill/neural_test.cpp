#include <algorithm>
#include <cmath>
#include <filesystem>
#include <format>
#include <string>
#include <utility>

#include "support/command.h"
#include "support/netcdf.h"
#include "support/networks.h"

namespace halocline::test {
namespace {

using testing::HasSubstr;

class Neural : public CommandTest {
 protected:
  static double compute_error(const std::string& options) {
    halocline("fill in.nc -o out.nc " + options);
    return std::stod(halocline("score out.nc --truth truth.nc").substr(5));
  }
};

TEST_F(Neural, NetworksImproveOnTheirFirstGuess) {
  SKIP_WITHOUT_NETWORKS();
  halocline("synth --shape 30,56,64 --missing 0.6 -o in.nc --truth truth.nc");
  const double first_guess = compute_error("--method lstm --set trust=0 --set epochs=1 --set rounds=1");
  EXPECT_LT(compute_error("--method dincae --set filters=8 --set patch=16 --set examples=600"), 0.97 * first_guess);
  EXPECT_LT(compute_error("--method lstm --set examples=30000"), 0.97 * first_guess);
}

TEST_F(Neural, ASavedModelGivesTheSameFillOnAnyRankCount) {
  SKIP_WITHOUT_NETWORKS();
  halocline("synth --shape 10,40,50 --missing 0.5 -o in.nc");
  for (const auto& [options, ranks] : {std::pair{"dincae --set filters=4", 3},
                                       {"lstm --set preset=study --set hidden=4 --set steps=5 --set rounds=4", 2}}) {
    EXPECT_THAT(halocline(std::format("fill in.nc -o first.nc --save-model model --set epochs=1 --method {}", options)),
                testing::Not(HasSubstr("first guess alone")));
    halocline("fill in.nc -o again.nc --model model", ranks);
    for (const char* variable : {"chlor_a", "chlor_a_upper"})
      EXPECT_TRUE(identical(read_values("again.nc", variable), read_values("first.nc", variable))) << options;
  }
}

TEST_F(Neural, AStoppedTrainingGoesOnWithOtherRanksToTheSameFill) {
  SKIP_WITHOUT_NETWORKS();
  halocline("synth --shape 10,40,50 --missing 0.5 -o in.nc");
  const std::string fill =
      "fill in.nc --method dincae --set filters=2 --set patch=8 --set examples=200 --set epochs=15 ";
  halocline(fill + "-o whole.nc");
  const Outcome stopped =
      shell(std::format("{} {} -o out.nc --resume --checkpoint-every 0 & run=$!; while kill -0 $run && [ ! -e "
                        "out.nc.checkpoint/network.kept ]; do sleep 0.01; done; kill $run; wait $run",
                        quote(get_program_directory() / "halocline"), fill));
  ASSERT_THAT(stopped.text, HasSubstr("stopped by a signal"));
  EXPECT_THAT(halocline(fill + "-o out.nc --resume", 2), HasSubstr("going on from step"));
  EXPECT_TRUE(identical(read_values("out.nc", "chlor_a"), read_values("whole.nc", "chlor_a")));
}

TEST_F(Neural, OddCubesAllFill) {
  SKIP_WITHOUT_NETWORKS();
  for (const std::string shape : {"1,70,70 --missing 0.3", "60,1,90 --missing 0.3", "9,1,1 --water 1 --missing 0.3"}) {
    halocline("synth -o in.nc --truth truth.nc --shape " + shape);
    for (const std::string method : {"dincae", "lstm"})
      EXPECT_LT(compute_error("--mask in.nc --set epochs=1 --set rounds=8 --method " + method), 0.5) << shape << method;
  }
}

TEST_F(Neural, ARunawayLossStopsWithAdvice) {
  SKIP_WITHOUT_NETWORKS();
  halocline("synth --shape 10,40,50 --missing 0.5 -o in.nc");
  for (const auto& [method, ranks] : {std::pair{"dincae", 2}, {"lstm", 1}}) {
    expect_refusal(std::format("fill in.nc -o out.nc --set learning_rate=1000 --method {}", method),
                   {"loss went to", "--set learning_rate=0.001"}, ranks);
  }
}

TEST_F(Neural, WithoutThePlugInANetworkSaysWhatToInstall) {
  std::filesystem::create_directory("bin");
  std::filesystem::copy(get_program_directory() / "halocline", "bin");
  halocline("synth --shape 6,20,20 -o in.nc");
  EXPECT_EQ(shell("bin/halocline fill in.nc -o out.nc").status, 0);
  for (const std::string method : {"dincae", "lstm"}) {
    const auto [status, text] = shell("bin/halocline fill in.nc -o out.nc --method " + method);
    EXPECT_NE(status, 0);
    EXPECT_THAT(text, HasSubstr("install libtorch"));
  }
}

TEST_F(Neural, OnlyANetworkLoadsLibtorch) {
  SKIP_WITHOUT_NETWORKS();
  halocline("synth --shape 6,20,20 -o in.nc");
  const auto loads_libtorch = [](const std::string& method) {
    return shell(std::format("LD_DEBUG=files {} fill in.nc -o out.nc --method {}",
                             quote(get_program_directory() / "halocline"), method))
        .text.contains("libtorch_cpu");
  };
  EXPECT_FALSE(loads_libtorch("cloudboost"));
  EXPECT_TRUE(loads_libtorch("dincae"));
}

}  // namespace
}  // namespace halocline::test
