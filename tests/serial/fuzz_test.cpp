// Each parser must read a damaged input or refuse it with an `Error`. The sanitizers catch what else goes wrong.

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "core/calendar.h"
#include "core/error.h"
#include "io/config/job_file.h"
#include "io/dineof/dineof_init.h"
#include "io/dineof/dineof_name.h"
#include "io/dineof/gher_file.h"
#include "io/table/table_places.h"
#include "support/cube_file.h"
#include "support/mutation.h"
#include "support/text_files.h"

namespace halocline::test {
namespace {

using Fuzz = CommandTest;
using Mutation = std::function<std::string(std::string_view, Random)>;

void fuzz(const std::vector<std::string>& samples, const std::function<void(const std::string&)>& parse,
          const Mutation& mutated = mutated_text) {
  for (const std::string& sample : samples) EXPECT_NO_THROW(parse(sample)) << sample;
  const Index rounds = fuzz_rounds(2000);
  Index refused = 0;
  for (Index round = 0; round < rounds; ++round) {
    const std::string input = mutated(samples[round % samples.size()], Random(round));
    try {
      parse(input);
    } catch (const Error&) {
      ++refused;
    } catch (const std::exception& error) {
      FAIL() << error.what() << " on " << testing::PrintToString(input);
    }
  }
  // Damage that is always refused, or never, would test little.
  EXPECT_THAT(refused, testing::AllOf(testing::Gt(rounds / 50), testing::Lt(rounds - (rounds / 50))));
}

TEST_F(Fuzz, TimeUnits) {
  fuzz({"seconds since 1981-01-01T00:00:00Z", "min since 2021-05-04 12:00:00.5 -06:30", "days since 1582-10-4"},
       [](const std::string& text) {
         for (const Calendar calendar : {Calendar::standard, Calendar::no_leap, Calendar::days_360}) {
           const TimeUnits units = TimeUnits::parse(calendar, text);
           const std::string epoch = format_time(calendar, units.epoch);
           EXPECT_NEAR(parse_time(calendar, epoch), units.epoch, 1e-5) << text;
         }
       });
}

TEST_F(Fuzz, DineofInit) {
  const std::vector<std::string> keys = {"data", "tol", "nev"};
  fuzz({"! about\ndata = ['a.nc#v(1:2,:,3:end)', \"it''s\"] ! x\r\ntol = 1.D-8#small\nnev = 5;\n"},
       [&](const std::string& text) {
         write_text("dineof.init", text);
         const io::DineofInit init("dineof.init", keys);
         for (const std::string& name : init.list("data")) {
           for (const Range range : io::DineofName::parse(name).ranges(std::array<Index, 3>{9, 9, 9}))
             EXPECT_TRUE(range.first >= 0 && range.first < range.last && range.last <= 9) << name;
         }
         EXPECT_GE(init.number("tol"), 0);
         EXPECT_LE(init.integer("nev", 1, 99), 99);
       });
}

TEST_F(Fuzz, GherFiles) {
  io::GherWriter writer("whole.dat", "whole.dat", {3, 2, 2}, 9999);
  writer.append(std::vector<double>(12, 1.5));
  writer.close();
  // The header's numbers are big-endian, and follow 80 bytes of zeros.
  const auto mutated = [](std::string_view file, Random random) {
    std::string bytes(file);
    for (Index step = random.below(3, -1); step >= 0; --step) {
      std::string header(bytes.rend() - 104, bytes.rend() - 84);
      header = mutated_numbers(header, 4, random.branch(step));
      header.resize(20);
      std::ranges::reverse_copy(header, bytes.begin() + 84);
    }
    return random.below(4, -2) == 0 ? mutated_text(bytes, random) : bytes;
  };
  const auto read_both_ends = [](const std::string& bytes) {
    write_text("field.dat", bytes);
    io::GherReader reader("field.dat", "field.dat");
    const Index cells = reader.shape()[0] * reader.shape()[1] * reader.shape()[2];
    std::vector<double> values(std::min<Index>(cells, 12));
    reader.read(0, values);
    reader.read(cells - std::ssize(values), values);
  };
  fuzz({read_text("whole.dat")}, read_both_ends, mutated);
}

TEST_F(Fuzz, TableDialects) {
  const std::string usgs =
      "# USGS\nagency_cd\tsite_no\tdatetime\ttz_cd\t1_00010\n5s\t15s\t20d\t6s\t14n\n"
      "USGS\t0217\t2021-03-04 10:00\tEST\t4.5\nUSGS\t0217\t2021-03-04 11:00\tEST\tIce\n";
  const std::string seabass =
      "/begin_header\n/missing=-9999\n/delimiter=comma\n/north_latitude=38.5[DEG]\n/east_longitude=-76.1[DEG]\n"
      "/fields=date,time,chl\n/units=yyyymmdd,hh:mm:ss,mg/m^3\n/end_header\n20210304,10:00:00,1.5\n";
  const std::string ndbc =
      "#YY  MM DD hh mm WDIR WSPD WTMP\n#yr  mo dy hr mn degT m/s  degC\n2021 03 04 10 00 999 4.5 MM\n"
      "2021 03 04 11 00 120 99.0 7.5\n";
  const std::string nerrs =
      "StationCode,DateTimeStamp,Temp,F_Temp\napa,03/25/2021 1:30,20.5,<0>\napa,03/25/2021 1:45,21,<-3> [GIM]\n";
  fuzz({"time,lat,lon,note,chl\n2021-03-04T10:30:00Z,38.5,-76.1,\"a, \"\"b\"\"\",1.5\n2021-03-05,38,-76,c,NA\n",
        "Title\r\nDate;lat;lon;chl (mg/m3)\r\n25.03.2021;38,5;-76,1;1.234,5\r\n26.03.2021;38;-76;2\r\n",
        "date|v\n4 Mar 2021 1:30 PM +05:30|1\nMarch 5, 2021|2\n", usgs, seabass, ndbc, nerrs},
       [](const std::string& text) {
         const io::DataTable table("t.csv", text, {});
         for (Index column = 0; column < table.columns(); ++column) {
           EXPECT_EQ(std::ssize(table.plain_cells(column)), table.rows());
           if (table.holds_numbers(column)) std::ignore = table.numbers(column);
         }
         if (io::position_columns(table)) std::ignore = io::get_positions(table);
         for (const double day : io::get_times(table).days) EXPECT_FALSE(std::abs(day) > 1e7) << text;
       });
}

TEST_F(Fuzz, JobFiles) {
  fuzz({"[shared]\nseed = 7\n[[region]]\nname = \"a\"\nbbox = [1, 2.5]\n[[period]]\nname = \"p\"\ntime = 2021-03-04\n"
        "[[step]]\ncommand = \"fill\"\nset.idw.power = 2\noutput = \"{region}/{period}_{date}.nc\"\n"},
       [](const std::string& text) {
         write_text("job.toml", text);
         EXPECT_FALSE(io::read_job_file("job.toml").empty());
       });
}

}  // namespace
}  // namespace halocline::test
