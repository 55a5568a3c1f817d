#include <fstream>

#include "support/command.h"
#include "support/netcdf.h"

namespace halocline::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;
using Refusals = CommandTest;

TEST_F(Refusals, BadInputGivesOneMessageAndNoOutputOnAnyRankCount) {
  halocline("synth --shape 8,30,30 -o in.nc");
  halocline("synth --shape 8,30,30 -o cut.nc");
  halocline("synth --shape 8,30,30 -o cut5.nc --format cdf5");
  halocline("synth --shape 8,30,30 -o blank.nc --missing 1");
  fs::resize_file("cut.nc", fs::file_size("cut.nc") / 2);
  fs::resize_file("cut5.nc", fs::file_size("cut5.nc") - 8);
  fs::create_symlink("in.nc", "link.nc");
  std::ofstream("page.nc") << "<html>Not found</html>";
  const std::vector<double> before = read_values("in.nc", "chlor_a");
  for (const int ranks : {1, 3}) {
    expect_refusal("fill absent.nc -o out.nc", {"absent.nc", "No such file"}, ranks);
    expect_refusal("fill cut.nc -o out.nc", {"cut.nc", "cut short"}, ranks);
    expect_refusal("fill cut5.nc -o out.nc", {"cut5.nc", "cut short"}, ranks);
    expect_refusal("fill page.nc -o out.nc", {"page.nc", "not a netCDF"}, ranks);
    expect_refusal("fill in.nc --var chlor -o out.nc", {"'chlor'", "chlor_a"}, ranks);
    expect_refusal("fill blank.nc -o out.nc", {"blank.nc", "no observation"}, ranks);
    expect_refusal("fill in.nc -o nowhere/out.nc", {"nowhere/out.nc"}, ranks);
    expect_refusal("fill in.nc -o link.nc", {"link.nc", "also an input"}, ranks);
    expect_refusal("fill in.nc -o out.nc --metod idw", {"did you mean '--method'"}, ranks);
  }
  expect_refusal("fill blank.nc --mask in.nc#mask -o ./in.nc", {"also an input"});
  expect_refusal("fill in.nc -o .", {"not a plain file"});
  expect_refusal("fill in.nc -o out.nc --method cloudbost", {"did you mean 'cloudboost'"});
  expect_refusal("fill in.nc -o out.nc --memory 300", {"--memory", "500M"});
  expect_refusal("fil in.nc", {"did you mean 'fill'"});
  EXPECT_TRUE(identical(read_values("in.nc", "chlor_a"), before));
}

TEST_F(Refusals, ADamagedChunkIsNamedThoughOnlyOneRankReadsIt) {
  halocline("synth --shape 40,200,200 --missing 0.2 -o in.nc");
  std::fstream file("in.nc", std::ios::in | std::ios::out | std::ios::binary);
  file.seekp(static_cast<std::streamoff>(fs::file_size("in.nc") * 9 / 10)) << std::string(5000, 'x') << std::flush;
  expect_refusal("fill in.nc -o out.nc", {"in.nc", "damaged"}, 3);
}

TEST_F(Refusals, AFailedWriteLeavesTheOlderOutputWhole) {
  halocline("synth --shape 30,100,100 -o in.nc");
  for (const std::string format : {"netcdf4", "cdf5"}) {
    std::ofstream("out.nc") << "older";
    // A limit on file size stands in for a full disk.
    const Outcome outcome =
        shell(std::format("trap '' XFSZ; ulimit -f 200; {} fill in.nc -o out.nc --method idw --format {}",
                          quote(get_program_directory() / "halocline"), format));
    EXPECT_EQ(WEXITSTATUS(outcome.status), 1) << outcome.text;
    EXPECT_THAT(outcome.text, HasSubstr("cannot write out.nc"));
    EXPECT_EQ(shell("cat out.nc; ls -A").text, "olderin.nc\nout.nc\n");
  }
}

TEST_F(Refusals, TerminationLeavesNoPartialFile) {
  halocline("synth --shape 30,100,100 -o in.nc");
  shell(quote(get_program_directory() / "halocline") +
        " fill in.nc -o out.nc --set trees=10000 2>log & "
        "for i in $(seq 300); do grep -q features log && break; sleep 0.1; done; kill $!; wait");
  EXPECT_THAT(shell("cat log").text, HasSubstr("features"));
  EXPECT_EQ(shell("ls -A").text, "in.nc\nlog\n");
}

TEST_F(Refusals, RanksThatFailAloneEndThoseThatWait) {
  const Outcome outcome = shell("timeout 60 " + launcher(3) + quote(get_program_directory() / "failing_rank"));
  EXPECT_EQ(WEXITSTATUS(outcome.status), 1);
  EXPECT_THAT(outcome.text,
              testing::AllOf(HasSubstr("error: rank 1 gave up"), testing::Not(HasSubstr("rank 2 gave up"))));
}

}  // namespace
}  // namespace halocline::test
