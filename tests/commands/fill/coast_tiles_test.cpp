#include <gtest/gtest.h>

#include <format>
#include <string>

#include "support/cube_file.h"

namespace halocline::test {
namespace {

using RealCoasts = CommandTest;

TEST_F(RealCoasts, AreSharedEvenlyBySixteenRanks) {
  SKIP_WITHOUT_SHARED_DATA();
  for (const std::string name : {"alboran_sst", "bc_chl_2021", "midatlantic_sst"}) {
    write_text("job.toml",
               std::format("[[step]]\ncommand = 'fill'\ninput = '{0}'\nmask = '{0}#mask'\noutput = 'out.nc'\n",
                           shared_data("cases/" + name + "/gappy.nc").string()));
    const std::string plan = halocline("plan job.toml --nodes 1 --ranks-per-node 16");
    const std::string before = "the busiest has ";
    ASSERT_THAT(plan, testing::HasSubstr(before));
    EXPECT_LE(std::stod(plan.substr(plan.find(before) + before.size())), 1.15) << name;
  }
}

}  // namespace
}  // namespace halocline::test
