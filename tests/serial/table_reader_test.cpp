#include "io/table/table_reader.h"

#include <gmock/gmock.h>

#include <cmath>
#include <format>
#include <numeric>
#include <string>
#include <string_view>
#include <vector>

#include "core/calendar.h"
#include "core/error.h"
#include "core/random.h"
#include "io/table/table_output.h"
#include "io/table/table_places.h"
#include "support/command.h"

namespace halocline::io {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsNan;
using testing::ThrowsMessage;

DataTable make_table(std::string_view text, const TableOptions& options = {}) { return {"t.csv", text, options}; }

DataTable real(const std::string& name, const TableOptions& options = {}) {
  return {test::shared_data("tables/" + name), options};
}

std::vector<double> numbers(const DataTable& table, std::string_view name) {
  return table.numbers(table.require(name));
}

std::string time_at(const DataTable& table, Index row) {
  return format_time(Calendar::standard, get_times(table).days.at(row));
}

TEST(TableReader, SavedFormsGiveTheSameValues) {
  for (const char* text : {
           "site,time,chl\n007,2021-03-14T10:30:00Z,1234.5\n008,2021-03-15,\n",
           "Cruise report;;\r\n;;\r\nSITE;Time;Chl\r\n007;14.03.2021 10:30;1.234,5\r\n;;\r\n008;15.03.2021;NA\r\n",
           "site\ttime\tchl (mg/m3)\r007\t3/14/21 5:30 AM EST\t1,234.5\r008\t3/15/21\t-9999\r",
           "sep=;\nchl;site;time;\n1 234,5;007;14 Mar 2021 16:00 +05:30;\nn/a;008;March 15, 2021;\n1234,5;Total;;\n",
           "# a, \"comment\n\"site\", \"time\", \"chl\"\n,UTC,mg m-3\n\"007\",20210314T1030,1.2345e3\n008,20210315,NaN",
           "Sample,When,Water\nsite,time,chl\n007,14/03/2021 10:30,\"1234,5\"\n008,15/03/2021,\n",
           "site  time  chl\n----  ----  -\n007  2021/03/14T10:30  1234.5\n008  2021/03/15  -\n",
       }) {
    SCOPED_TRACE(text);
    const DataTable table = make_table(text);
    EXPECT_THAT(numbers(table, "chl"), ElementsAre(1234.5, IsNan()));
    EXPECT_THAT(table.plain_cells(table.require("site")), ElementsAre("007", "008"));
    EXPECT_EQ(time_at(table, 0), "2021-03-14T10:30:00");
    EXPECT_EQ(time_at(table, 1), "2021-03-15T00:00:00");
  }
}

TEST(TableReader, AmbiguityNamesTheOptionThatSettlesIt) {
  const char* text = "date;chl\n03/04/2021;1,234\n";
  EXPECT_THAT([&] { get_times(make_table(text)); },
              ThrowsMessage<Error>(AllOf(HasSubstr("line 2"), HasSubstr("03/04/2021"), HasSubstr("--date-order"))));
  EXPECT_THAT([&] { numbers(make_table(text), "chl"); }, ThrowsMessage<Error>(HasSubstr("--decimal")));
  const DataTable told = make_table(text, {.decimal = DecimalMark::comma, .date_order = DateOrder::day_first});
  EXPECT_EQ(time_at(told, 0), "2021-04-03T00:00:00");
  EXPECT_THAT(numbers(told, "chl"), ElementsAre(1.234));
}

TEST(TableReader, FaultsAreToldWithTheirLineAndColumn) {
  const auto refused = [](const char* text, const std::string& words) {
    EXPECT_THAT([&] { numbers(make_table(text), "chl"); }, ThrowsMessage<Error>(HasSubstr(words)));
  };
  refused("note,chl\n\"two\nlines\",1\n\nx,<0.5\n", "line 5, column 'chl': '<0.5' is not a number");
  refused("note,chl\na,oops\nb,2\nc,3\n", "line 2, column 'chl'");
  refused("title\nnote,chla\na,1\n", "line 2: the header has no column 'chl'; did you mean 'chla'");
  refused("note,chl\na,1\nb,2,3\nc,4\n", "line 3: it has 3 cells");
  refused("note,chl\na,1\nb,1\n\"c,2\n", "line 4: a quote");
  refused("chl,chl\n1,2\n", "several columns");
  refused("note,chl\n", "no rows");
}

TEST(TableReader, ConditionsPickRows) {
  const auto picked = [](const std::string& condition) {
    return numbers(make_table("date,layer,z\n2020-01-01T09:00,S,1\n2020-01-02T09:00,B,2.0\n2020-01-03T09:00,AP,3\n",
                              {.where = {condition}}),
                   "z");
  };
  EXPECT_THAT(picked("layer=S"), ElementsAre(1));
  EXPECT_THAT(picked("Layer != s,b"), ElementsAre(3));
  EXPECT_THAT(picked("z=2"), ElementsAre(2));
  EXPECT_THAT(picked("z>2"), ElementsAre(3));
  EXPECT_THAT(picked("date<=2020-01-02"), ElementsAre(1, 2));
}

TEST(TableReader, ZonesAreHonoured) {
  const DataTable rdb =
      make_table("#\nsite_no\tdatetime\ttz_cd\t1_00060\n15s\t20d\t6s\t14n\n01\t2020-07-01 08:00\tEDT\tIce\n");
  EXPECT_EQ(time_at(rdb, 0), "2020-07-01T12:00:00");
  EXPECT_THAT(numbers(rdb, "1_00060"), ElementsAre(IsNan()));
  EXPECT_EQ(time_at(make_table("date,time\n2020-07-01,8:00\n", {.time_zone = "+02:00"}), 0), "2020-07-01T06:00:00");
}

TEST(TableReader, AnyTextSurvivesWritingAndReading) {
  const Random random(3);
  const std::string letters = "ab,;\"\n\t 1";
  CsvWriter csv({"note", "kind", "z"});
  std::vector<std::string> notes(200, "x");
  for (Index row = 0; row < std::ssize(notes); ++row) {
    for (Index i = 0; i < 6; ++i) notes[row] += letters[random.below(std::ssize(letters), (6 * row) + i)];
    notes[row] += 'y';
    csv.add_row({notes[row], "=1+1", row});
  }
  EXPECT_EQ(make_table(csv.text()).plain_cells(0), notes);
  EXPECT_EQ(extended_csv(make_table("a;b\n=1+1;-2,5\n"), {"c"}, [](Index, Index) { return float_cell(0.1F); }),
            "a,b,c\n'=1+1,-2.5,0.1\n");
}

TEST(TableReader, ReadsTheFilesOfDataServices) {
  SKIP_WITHOUT_SHARED_DATA();
  const DataTable usgs = real("formats/usgs_daily_02177000.rdb");
  EXPECT_EQ(numbers(usgs, "01_00060_00003").at(1), 213);
  EXPECT_EQ(usgs.plain_cells(usgs.require("site_no")).at(0), "02177000");
  EXPECT_EQ(get_positions(real("formats/usgs_sites.rdb")).longitudes.at(0), -75.7858056);

  const DataTable seabass = real("formats/seabass_chl-AL9807.sb");
  EXPECT_EQ(numbers(seabass, "chl").at(0), 1.7352);
  EXPECT_EQ(seabass.column(seabass.require("chl")).units, "mg/m^3");
  EXPECT_EQ(time_at(seabass, 0), "1998-06-04T15:45:00");

  const DataTable ndbc = real("formats/ndbc_44013h2012.txt");
  EXPECT_EQ(time_at(ndbc, 0), "2012-06-30T23:50:00");
  EXPECT_THAT(numbers(ndbc, "VIS"), testing::Each(IsNan()));
  EXPECT_THAT(numbers(ndbc, "WDIR"), AllOf(testing::Contains(99), testing::Not(testing::Contains(999))));
  EXPECT_THAT(numbers(real("formats/ndbc_44013_realtime.txt"), "WVHT").at(0), IsNan());

  const DataTable erddap = real("formats/erddap_tabledap_kelp_2007.csv");
  EXPECT_EQ(erddap.column(erddap.require("depth")).units, "m");
  EXPECT_EQ(time_at(erddap, 0), "2007-07-01T00:00:00");

  const DataTable sonde = real("formats/cdmo_gndblwq2021.csv", {.time_zone = "CST"});
  EXPECT_EQ(time_at(sonde, 1), "2021-07-02T06:15:00");
  EXPECT_THAT(numbers(sonde, "DO_mgl").at(0), IsNan());
  EXPECT_EQ(numbers(real("formats/cdmo_gndblwq2021.csv", {.keep_suspect = true}), "DO_mgl").at(0), 3.8);
  const DataTable nutrients = real("formats/cdmo_gndblnut2021.csv");
  EXPECT_THAT(numbers(nutrients, "NH4F").at(0), IsNan());
  EXPECT_EQ(numbers(nutrients, "CHLA_N").at(0), 3.39);

  const DataTable gzipped = real("marel_carnot/raw.csv.gz");
  EXPECT_EQ(gzipped.rows(), 131487);
  EXPECT_EQ(time_at(gzipped, 1), "2005-01-01T00:30:00");
}

}  // namespace
}  // namespace halocline::io
