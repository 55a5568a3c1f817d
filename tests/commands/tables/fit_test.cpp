#include <gmock/gmock.h>

#include <cmath>
#include <format>
#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "core/random.h"
#include "core/text.h"
#include "support/command.h"
#include "support/cube_file.h"
#include "support/text_files.h"

namespace halocline::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;

class Fit : public CommandTest {
 protected:
  /// `y` depends on `a` and on `b_lag7`. `spoil` may change a row's `a` and `y`.
  static void write_samples(const std::string& path, Index rows, Index seed = 1,
                            const std::function<void(Index, double&, double&)>& spoil = {}) {
    std::string text = "station,date,lat,lon,a,b_lag0,b_lag7,y\n";
    for (Index row = 0; row < rows; ++row) {
      const Random random = Random(seed).branch(row);
      double a = random.uniform(0);
      double y = 5 + (3 * a) + (2 * random.uniform(2)) + (0.3 * random.uniform(3));
      if (spoil) spoil(row, a, y);
      text += std::format("00{},{}-06-15,{},{},{},{},{},{}\n", row % 6, 1900 + row, 30 + random.uniform(4),
                          random.uniform(5), a, random.uniform(1), random.uniform(2), y);
    }
    write_text(path, text);
  }

  /// Trains on the rows whose number is no multiple of 5, and returns the RMSE on the others.
  static double error_on(const std::string& table, const std::string& target, const std::string& options,
                         bool in_log10) {
    const std::string path = quote(shared_data("tables/" + table));
    shell(
        std::format("awk 'NR == 1 || NR % 5 != 2' {0} > train.csv; awk 'NR == 1 || NR % 5 == 2' {0} > test.csv", path));
    halocline(std::format("fit train.csv --target {} {} -o fit", target, options));
    halocline("apply fit/model test.csv -o out.csv");
    double squares = 0;
    double covered = 0;
    const std::vector<CsvRow> rows = read_csv("out.csv");
    for (const CsvRow& row : rows) {
      const auto value = [&](const char* ending) { return std::stod(row.at(target + ending)); };
      squares += std::pow(in_log10 ? std::log10(value("_predicted") / value("")) : value("_predicted") - value(""), 2);
      covered += value("_lower") <= value("") && value("") <= value("_upper") ? 1 : 0;
    }
    EXPECT_NEAR(covered / static_cast<double>(rows.size()), 0.91, 0.07);
    return std::sqrt(squares / static_cast<double>(rows.size()));
  }
};

TEST_F(Fit, ReachesTheBaselineOnValente) {
  SKIP_WITHOUT_SHARED_DATA();
  EXPECT_LE(error_on("valente2019/matchups.csv", "chl", "--bands 'rrs_*'", true), 0.18);
  EXPECT_EQ(read_csv("fit/features.csv").size(), 28 + 8);
  EXPECT_NEAR(error_on("valente2019/matchups.csv", "chl", "--bands 'rrs_*' --models oc4", true), 0.284, 0.001);
}

TEST_F(Fit, ReachesTheBaselineOnTheGulf) {
  SKIP_WITHOUT_SHARED_DATA();
  EXPECT_LE(error_on("gulf_hypoxia_2014/samples.csv", "do_mg_l", "", false), 1.2);
}

TEST_F(Fit, ComparesModelsAndRanksLagsAlikeOnAnyRankCount) {
  write_samples("s.csv", 80);
  const std::string command =
      "fit s.csv --target y --set trees=30 --set epochs=5 --split group --folds 3 --repeats 2 -o ";
  halocline(command + "one");
  halocline(command + "three", 3);
  for (const std::string file : {"/metrics.csv", "/predictions.csv", "/lags.csv", "/shap.csv", "/model"})
    EXPECT_EQ(read_text("one" + file), read_text("three" + file)) << file;
  const std::vector<CsvRow> metrics = read_csv("one/metrics.csv");
  EXPECT_EQ(metrics.front().at("model"), "linear");
  EXPECT_NEAR(std::stod(metrics.front().at("rmse")), 0.3 / std::sqrt(12), 0.02);
  EXPECT_EQ(metrics.back().at("model"), "baseline");
  EXPECT_EQ(read_csv("one/lags.csv").front().at("lag"), "7");
  EXPECT_THAT(read_text("one/report.html"), AllOf(HasSubstr("SHAP summary"), HasSubstr("SHAP dependence on a")));
}

TEST_F(Fit, HeldOutRowsReachNoScalingSelectionOrTuning) {
  // The last 12 rows are held out. All but one of them are made absurd, and that one's predictions must not move.
  write_samples("clean.csv", 60);
  write_samples("spoilt.csv", 60, 1, [](Index row, double& a, double& y) {
    if (row > 48) std::tie(a, y) = std::pair(1000 * a, -500 * y);
  });
  for (const char* selection : {"pearson --keep 2", "genetic --population 6 --generations 2"}) {
    std::map<std::string, std::map<std::string, std::string>> predicted;
    for (const std::string table : {"clean", "spoilt"}) {
      halocline(std::format("fit {0}.csv --target y --split time --set trees=20 --set epochs=5 --select {1} -o {0}",
                            table, selection));
      for (const CsvRow& row : read_csv(table + "/predictions.csv")) {
        if (row.at("line") == "50") predicted[table][row.at("model")] = row.at("predicted");
      }
    }
    EXPECT_GT(predicted["clean"].size(), 10);
    EXPECT_EQ(predicted["clean"], predicted["spoilt"]);
  }
}

TEST_F(Fit, ATestTableIsScoredAndChangesNoModel) {
  write_samples("s.csv", 50);
  write_samples("other.csv", 20, 2, [](Index, double&, double& y) { y += 100; });
  halocline("fit s.csv --target y --models linear,svr -o alone");
  halocline("fit s.csv --target y --models linear,svr --test other.csv -o tested");
  EXPECT_EQ(read_text("alone/model"), read_text("tested/model"));
  const CsvRow last = read_csv("tested/metrics.csv").back();
  EXPECT_EQ(last.at("split"), "test");
  EXPECT_NEAR(std::stod(last.at("bias")), -100, 1);
}

TEST_F(Fit, ApplyKeepsEveryRowAndFlagsIt) {
  write_samples("s.csv", 50);
  halocline("fit s.csv --target y --features a,b_lag7 --models linear --transform log10 -o fit");
  write_text("new.csv", "Site;A;B_lag7\n007;0,5;0,5\n=cmd;;0,5\n009;1,5;0,5\n010;;\n");
  halocline("apply fit new.csv -o out.csv");
  std::vector<std::string> seen;
  for (const CsvRow& row : read_csv("out.csv")) {
    seen.push_back(row.at("Site") + " " + row.at("y_flag"));
    EXPECT_LT(std::stod(row.at("y_lower")), std::stod(row.at("y_predicted")));
    EXPECT_GT(std::stod(row.at("y_upper")), std::stod(row.at("y_predicted")));
  }
  EXPECT_EQ(joined(seen), "007 ok, '=cmd incomplete, 009 extrapolated, 010 no_input");
  EXPECT_NEAR(std::stod(read_csv("out.csv").front().at("y_predicted")), 7.65, 0.15);
}

TEST_F(Fit, BandRatiosNeedTheirWavelengths) {
  std::string text = "chl,b443,b490,b510,b560,red\n";
  for (int row = 0; row < 12; ++row) text += std::format("{},0.004,0.002,0.001,0.002,{}\n", row, row);
  write_text("s.csv", text);
  EXPECT_THAT(halocline("fit s.csv --target chl --bands b443,b490,b560,red --models oc4me,oc3 -o three"),
              AllOf(HasSubstr("oc4me is skipped"), HasSubstr("1 of 12 rows are left out"), HasSubstr("line 2")));
  halocline("fit s.csv --target chl --bands 'b*' --models oc4me -o fit");
  halocline("apply fit s.csv -o out.csv");
  // The published polynomial at log10(2).
  EXPECT_NEAR(std::stod(read_csv("out.csv").front().at("chl_predicted")), 0.5063, 1e-3);
}

TEST_F(Fit, BadTablesAreRefusedWithColumnAndLine) {
  write_samples("s.csv", 30);
  write_samples("few.csv", 5);
  write_text("text.csv", read_text("s.csv") + "001,2020-01-01,30,0,high,1,1,7\n");
  expect_refusal("fit s.csv --target z -o out", {"s.csv", "line 1", "'z'"}, 2);
  expect_refusal("fit text.csv --target y -o out", {"text.csv", "line 32", "column 'a'", "high"});
  expect_refusal("fit few.csv --target y -o out", {"few.csv", "lines 2 to 6", "too few rows", "'y'"});
  expect_refusal("fit s.csv --target y --features a,y -o out", {"'y' is the target"});
  expect_refusal("fit s.csv --target y --models svm -o out", {"did you mean 'svr'"});
  halocline("fit s.csv --target y --features a --models linear -o fit");
  write_text("other.csv", "b\n1\n");
  expect_refusal("apply fit other.csv -o out.csv", {"other.csv", "line 1", "'a'"});
  expect_refusal("apply fit s.csv -o s.csv", {"s.csv"});
}

}  // namespace
}  // namespace halocline::test
