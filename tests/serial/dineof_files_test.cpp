#include <bit>
#include <cmath>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <span>
#include <string>
#include <vector>

#include "io/dineof/dineof_array.h"
#include "io/dineof/dineof_init.h"
#include "support/command.h"
#include "support/netcdf.h"

namespace halocline::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::ThrowsMessage;
using DineofFiles = CommandTest;

io::DineofInit init_of(const std::string& text) {
  std::ofstream("dineof.init", std::ios::binary) << text;
  return {"dineof.init", std::vector<std::string>{"data", "tol", "nev"}};
}

std::vector<double> get_values(const std::string& name) { return io::DineofArray({}, name, ".").read_all(); }

TEST_F(DineofFiles, InitIsReadAsPeopleTypeIt) {
  const io::DineofInit init = init_of(
      "\xEF\xBB\xBF! about\r\n# more\r\n\r\nnev=3\r\tdata = [ 'a b.nc#v(1:2,:)' , 'it''s!.nc#w',\"c\"] ! 'x\r\n"
      "tol = 1.D-8#small\r\nnev = 5. # the last wins");
  EXPECT_THAT(init.list("data"), ElementsAre("a b.nc#v(1:2,:)", "it's!.nc#w", "c"));
  EXPECT_EQ(init.number("tol"), 1e-8);
  EXPECT_EQ(init.integer("nev", 1, 9), 5);
}

TEST_F(DineofFiles, AFaultyInitLineIsNamed) {
  for (const char* line :
       {"nev = 0,5", "nev = 2.5", "nev =", "nev 5", "Nev = 5", "nev = ['1'", "nev = '5", "nev = [1,2]"}) {
    EXPECT_THAT([&] { std::ignore = init_of(std::string("!\n") + line).integer("nev", 1, 9); },
                ThrowsMessage<Error>(testing::AllOf(HasSubstr("dineof.init, line 2"), HasSubstr("nev"))))
        << line;
  }
}

/// Big-endian words, as the format lays them out: 3 x 2 x 1 floats in records of four.
void write_gher_by_hand(const std::string& path, std::int32_t width, std::initializer_list<float> values) {
  std::vector<std::int32_t> words(20);
  words.insert(words.end(), {24, width, 2, 1, 4, 4, std::bit_cast<std::int32_t>(-5.0F), 24, 16});
  for (int i = 0; const float value : values) {
    words.push_back(std::bit_cast<std::int32_t>(value));
    if (++i == 4) words.insert(words.end(), {16, 8});
  }
  words.push_back(8);
  std::ofstream file(path, std::ios::binary);
  for (const std::int32_t word : words) {
    for (int shift = 24; shift >= 0; shift -= 8) file.put(static_cast<char>(word >> shift));
  }
}

TEST_F(DineofFiles, GherRecordsSubsetsAndLinearFieldsAreRead) {
  write_gher_by_hand("a.gher", 3, {1, 2, 3, 4, 5, 6});
  EXPECT_THAT(get_values("a.gher"), ElementsAre(1, 2, 3, 4, 5, 6));
  ASSERT_EQ(shell("gzip -k a.gher").status, 0);
  EXPECT_THAT(get_values("a.gher.gz(2:end,:,1)"), ElementsAre(2, 3, 5, 6));
  write_gher_by_hand("linear.gher", -3, {10, 1, 100, 0});
  EXPECT_THAT(get_values("linear.gher"), ElementsAre(10, 11, 12, 110, 111, 112));
  write_gher_by_hand("short.gher", 3, {1, 2, 3});
  EXPECT_THAT([] { get_values("short.gher"); }, ThrowsMessage<Error>(HasSubstr("cut short")));
}

TEST_F(DineofFiles, AGherFileOfExactlyOneRecordEndsWithAnEmptyOne) {
  constexpr Index kValues = 10'485'760;
  std::vector<double> part(kValues / 10);
  io::GherWriter writer("a.gher", "a.gher", {kValues / 10, 10, 1}, 9999);
  for (int row = 0; row < 10; ++row) {
    part.back() = row;
    writer.append(part);
  }
  writer.close();
  EXPECT_EQ(std::filesystem::file_size("a.gher"), 112 + (8 * kValues) + 16);
  EXPECT_THAT(get_values("a.gher(end,8:10)"), ElementsAre(7, 8, 9));
}

TEST_F(DineofFiles, SlowDimensionsFoldIntoTimeAndMissingValuesFollowDineof) {
  write_cdl("a.nc", R"(dimensions: year = 2; month = 2; z = 1; y = 1; x = 2;
    variables: float v(year, month, z, y, x); v:valid_max = 2.f; data: v = 1, NaN, 9999, 4, 5, -9999, 7, 8;)");
  io::DineofArray array({}, "a.nc#v", ".");
  ASSERT_EQ(array.layers(), 4);
  std::vector<double> values(6);
  array.scan({1, 4}, array.box(), [&](Index layer, Index /*y*/, std::span<const double> row) {
    for (Index x = 0; x < 2; ++x) values[(2 * (layer - 1)) + x] = std::isnan(row[x]) ? 0 : row[x];
  });
  EXPECT_THAT(values, ElementsAre(0, 4, 5, 0, 7, 8));
}

}  // namespace
}  // namespace halocline::test
