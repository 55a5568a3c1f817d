#include <sys/wait.h>

#include <array>
#include <bit>
#include <cstdint>
#include <filesystem>
#include <format>
#include <string>

#include "support/cube_file.h"
#include "support/netcdf.h"

namespace halocline::test {
namespace {

namespace fs = std::filesystem;
using testing::HasSubstr;

std::string repeated(const std::string& text, int times) {
  std::string all;
  for (int i = 0; i < times; ++i) all += std::vformat(text, std::make_format_args(i));
  return all;
}

class Limits : public CommandTest {
 protected:
  /// Under caps of 5 s of processor time and 1 GB of data.
  static Outcome capped(const std::string& arguments) {
#ifdef __SANITIZE_ADDRESS__
    const std::string caps = "ulimit -t 60";
#else
    const std::string caps = "ulimit -t 5; ulimit -d 1000000";
#endif
    return shell(std::format("{}; {} {}", caps, quote(get_program_directory() / "halocline"), arguments));
  }

  static void expect_quick_refusal(const std::string& arguments, const std::string& words) {
    const Outcome outcome = capped(arguments);
    EXPECT_EQ(WEXITSTATUS(outcome.status), 1) << arguments;
    EXPECT_THAT(outcome.text, HasSubstr(words));
  }
};

TEST_F(Limits, TomlThatIsTooLongOrTooDeepIsRefused) {
  CubeFile().write("in.nc");
  write_text("long.toml", repeated("# a comment\n", 30000));
  write_text("keys.toml", repeated("a.", 120000) + "a = 1");
  write_text("lists.toml", "a = " + repeated("[", 100000));
  for (const std::string command : {"run ", "fill in.nc -o out.nc --settings "}) {
    expect_quick_refusal(command + "long.toml", "the limit is 256K");
    expect_quick_refusal(command + "keys.toml", "limit of 20000 dots");
    expect_quick_refusal(command + "lists.toml", "depth of 256");
  }
}

TEST_F(Limits, AJobThatMultipliesPastItsLimitsIsRefused) {
  const auto job = [](int variants) {
    return repeated("[[region]]\nname = 'r{0}'\n[[period]]\nname = 'p{0}'\n", variants) +
           "[[step]]\ncommand = 'info'\ninput = '{region}{period}'\n";
  };
  write_text("many.toml", job(2000));
  expect_quick_refusal("run many.toml", "limit of 10000 steps");
  write_text("wide.toml", job(99) + "[shared]\nunits = '" + std::string(200000, 'x') + "'");
  expect_quick_refusal("run wide.toml", "limit of 16M");
}

TEST_F(Limits, AValueFullOfBracesTakesNoLongerThanAnother) {
  write_text("job.toml", "[[step]]\ncommand = 'info'\ninput = '" + std::string(200000, '{') + "}'");
  EXPECT_EQ(capped("run job.toml --dry-run").status, 0);
}

TEST_F(Limits, SmallFilesThatClaimHugeArraysAreRefused) {
  write_cdl("huge.nc", "dimensions: time = 2; lat = 900000; lon = 900000; variables: float v(time, lat, lon);");
  expect_quick_refusal("fill huge.nc -o out.nc", "huge.nc");

  // A GHER file with a negative size holds just a constant and three slopes.
  std::string gher(80, '\0');
  for (const std::int32_t number : {24, -60000, 60000, 100, 8, 100, 0, 24, 32})
    gher.append(std::bit_cast<std::array<char, 4>>(std::byteswap(number)).data(), 4);
  write_text("plane.dat", gher + std::string(36, '\0'));
  write_text("dineof.init",
             "data = ['plane.dat']\nresults = ['out.nc#v']\nOutput = '.'\nalpha = 0\nnumit = 3\nneini = 1\nnev = 2\n"
             "nitemax = 3\ntoliter = 1e-3\nrec = 0\neof = 0\nnorm = 0\nseed = 1\n");
  expect_quick_refusal("dineof dineof.init", "limit of 2^31");
}

TEST_F(Limits, ATableWithTooManyColumnsIsRefused) {
  write_text("wide.csv", repeated("c{},", 300000) + "y\n");
  expect_quick_refusal("fit wide.csv --target y -o out", "30000 columns");
}

TEST_F(Limits, LinkedFoldersAreReadOnceAndLoopsEnd) {
  fs::create_directories("daily");
  fs::create_directories("elsewhere/2021");
  CubeFile{.time = {0}}.write("daily/a.nc");
  CubeFile{.time = {1}}.write("elsewhere/2021/b.nc");
  CubeFile{.time = {2}}.write("outside.nc");
  fs::create_directory_symlink("../elsewhere/2021", "daily/2021");
  fs::create_directory_symlink("2021", "daily/latest");
  fs::create_directory_symlink("../../daily", "elsewhere/2021/back");
  fs::create_directory_symlink("..", "daily/up");
  EXPECT_THAT(capped("info daily").text, HasSubstr("files     2\n"));
}

}  // namespace
}  // namespace halocline::test
