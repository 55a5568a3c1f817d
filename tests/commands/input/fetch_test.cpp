#include <filesystem>
#include <format>
#include <string>
#include <vector>

#include "support/command.h"
#include "support/cube_file.h"
#include "support/erddap_server.h"
#include "support/netcdf.h"

namespace halocline::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class Fetch : public CommandTest {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    std::filesystem::create_directory("cache");
    setenv("no_proxy", "127.0.0.1", 1);
  }

  [[nodiscard]] std::string command(const std::string& options = "", const std::string& dataset = "sea") const {
    return std::format("fetch {} {} --cache cache --wait 0.01 -o out.nc {}", server.address(), dataset, options);
  }

  static void expect_whole_dataset() {
    std::vector<double> expected;
    expected.reserve(840);
    for (int cell = 0; cell < 840; ++cell)
      expected.push_back(ErddapServer::value_at(cell / 12, cell / 4 % 3, cell % 4));
    EXPECT_EQ(read_values("out.nc", "chlor_a"), expected);
  }

  ErddapServer server;
};

TEST_F(Fetch, ABoxAcrossTheDatelineAndWholeDaysArriveAsOneCube) {
  halocline(command("--bbox 100,0.5,-100,5 --time 2023-01-02/2023-01-03"), 2);
  EXPECT_THAT(read_values("out.nc", "chlor_a"), are({103, 100, 113, 110, 203, 200, 213, 210}));
  EXPECT_THAT(read_values("out.nc", "longitude"), are({135, 225}));
  EXPECT_THAT(read_values("out.nc", "latitude"), are({2, 1}));
  EXPECT_THAT(header_of("out.nc"), HasSubstr(R"(license = "free")"));
  EXPECT_THAT(server.take_requests(), ElementsAre(2, 2));
}

TEST_F(Fetch, PassingFaultsAreRetriedAndNeverSaved) {
  for (const int fault : {404, 408, 429, 500, 503, ErddapServer::kCutConnection, ErddapServer::kErrorAfterStart,
                          ErddapServer::kWrongDates}) {
    SCOPED_TRACE(fault);
    std::filesystem::remove_all("cache");
    server.plan({ErddapServer::kServe, fault});
    halocline(command());
    expect_whole_dataset();
    EXPECT_THAT(server.take_requests(), ElementsAre(32, 32, 32, 6));
  }
}

TEST_F(Fetch, RequestsShrinkUntilTheServerTakesThem) {
  server.limit_dates(20);
  server.plan({ErddapServer::kServe, ErddapServer::kServe, 500, 500});
  halocline(command());
  expect_whole_dataset();
  EXPECT_THAT(server.take_requests(), ElementsAre(32, 16, 16, 16, 8, 8, 8, 8, 8, 8, 6));
  halocline(command());
  EXPECT_THAT(server.take_requests(), IsEmpty());
}

TEST_F(Fetch, AFailedRunLeavesNoOutputAndTheNextGoesOnFromIt) {
  server.plan({ErddapServer::kServe, 503, 503, 503});
  const Outcome failed = run(command("--retries 2"));
  EXPECT_NE(failed.status, 0);
  EXPECT_THAT(failed.text,
              testing::AllOf(HasSubstr("again in 0.02 s"), HasSubstr("failed 3 times: status 503, As planned")));
  EXPECT_EQ(tool("ls -A"), "cache\n");
  std::ignore = server.take_requests();
  halocline(command());
  expect_whole_dataset();
  EXPECT_THAT(server.take_requests(), ElementsAre(32, 6));

  tool("truncate -s -4 cache/*");
  halocline(command());
  expect_whole_dataset();
}

TEST_F(Fetch, RefusalsAreShownAndNotRepeated) {
  for (const int status : {400, 403}) {
    server.plan({status});
    expect_refusal(command(), {std::to_string(status), "As planned"});
    EXPECT_THAT(server.take_requests(), ElementsAre(32));
  }
  expect_refusal(command("", "see"), {"unknown datasetID"});
  expect_refusal(command("--var chlora"), {"did you mean 'chlor_a'"});
  expect_refusal(command("--time 2020"), {"2023-01-01 to 2023-03-11"});
  expect_refusal(command("--bbox 0,50,10,60"), {"no pixel"});
  server.limit_dates(0);
  expect_refusal(command(), {"one date too large", "--bbox"});
}

}  // namespace
}  // namespace halocline::test
