#include <sys/wait.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <format>
#include <functional>
#include <iterator>
#include <map>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/text.h"
#include "io/checkpoint/archive_file.h"
#include "jobs/cube/methods.h"
#include "learn/neural/network.h"
#include "support/cube_file.h"
#include "support/mutation.h"
#include "support/text_files.h"

namespace halocline::test {
namespace {

namespace fs = std::filesystem;

bool lacks_module_for(const std::string& name) { return (name == "lstm" || name == "dincae") && !has_networks(); }

/// The methods whose first guess let a few observations move a whole map in release 0.1.0, with its RMSE on the cube.
const std::map<std::string, double> version_1_errors = {{"cloudboost", 0.0606}, {"lstm", 0.0766}, {"dincae", 0.0765}};

class StoredFormats : public CommandTest, public testing::WithParamInterface<int> {
 protected:
  void SetUp() override {
    CommandTest::SetUp();
    fs::copy(get_source_directory() / "tests/formats" / std::to_string(GetParam()), ".", fs::copy_options::recursive);
  }

  static std::set<fs::path> models_in(const fs::path& directory) {
    std::set<fs::path> models;
    for (const fs::path& file : fs::directory_iterator(directory)) {
      if (file.extension() == ".model") models.insert(file);
    }
    EXPECT_GE(models.size(), 10);
    return models;
  }

  /// Expects the numbers that lie beside the model, in out.csv.
  static void expect_its_answers(fs::path model, const std::string& column, double tolerance = 1e-4) {
    const std::vector<CsvRow> expected = read_csv(model.replace_extension(".csv"));
    const std::vector<CsvRow> found = read_csv("out.csv");
    ASSERT_EQ(found.size(), expected.size()) << model;
    for (std::size_t row = 0; row < found.size(); ++row) {
      const double expected_value = std::stod(expected[row].at(column));
      EXPECT_NEAR(std::stod(found[row].at(column)), expected_value, tolerance * std::abs(expected_value))
          << model << ", row " << row;
    }
  }

  /// Damages one entry at a time, under a right checksum. The program may use the model or refuse it, and no more.
  static void fuzz_models(const fs::path& directory, const std::string& arguments) {
    for (const fs::path& model : models_in(directory)) {
      const std::string text = read_text(model);
      const std::string kind = text.substr(10, text.find('\n') - 10);
      const Archive whole = io::read_archive(model, kind);
      for (Index round = 0; round < fuzz_rounds(2); ++round) {
        const Random random = Random(std::ssize(text)).branch(round);
        Archive::Entries entries = whole.entries();
        auto& [name, entry] = *std::next(entries.begin(), random.below(std::ssize(entries), 0));
        const std::string_view bytes(reinterpret_cast<const char*>(entry.bytes.data()), entry.bytes.size());
        const std::string damaged = entry.type == 1 ? mutated_text(bytes, random.branch(1))
                                                    : mutated_numbers(bytes, entry.type, random.branch(1));
        const std::span<const std::byte> new_bytes = std::as_bytes(std::span(damaged));
        entry.bytes.assign(new_bytes.begin(), new_bytes.end());
        io::StagedFile file({}, "damaged.model", {});
        io::write_archive({}, file, kind, Archive(entries));
        const Outcome outcome =
            shell(std::format("ulimit -t 30; {} {}", quote(get_program_directory() / "halocline"), arguments));
        EXPECT_TRUE(outcome.status == 0 ||
                    (WEXITSTATUS(outcome.status) == 1 && outcome.text.contains("halocline: error: ")))
            << model << ", round " << round << ", entry " << name << "\n"
            << outcome.text;
      }
    }
  }
};

TEST_P(StoredFormats, AModelOfEveryMethodFillsAsItDidWhenSaved) {
  for (const jobs::Method& method : jobs::methods()) {
    if (lacks_module_for(method.name)) continue;
    const std::string model = std::format("fill/{}.model", method.name);
    halocline("fill cube.nc -o out.nc --model " + model);
    halocline("summarize out.nc#chlor_a_upper --by day -o out.csv");
    expect_its_answers(model, "chlor_a_upper", GetParam() == 1 && version_1_errors.contains(method.name) ? 0.01 : 1e-4);
  }
}

using Version1Models = CommandTest;

TEST_F(Version1Models, AreNoWorseWhereTheirAnswersHaveMoved) {
  fs::copy(get_source_directory() / "tests/formats/1", ".", fs::copy_options::recursive);
  halocline("synth --shape 24,32,32 --water 0.8 --missing 0.5 -o again.nc --truth truth.nc");
  for (const auto& [method, error] : version_1_errors) {
    if (lacks_module_for(method)) continue;
    halocline(std::format("fill cube.nc -o out.nc --model fill/{}.model", method));
    EXPECT_LT(std::stod(halocline("score out.nc --truth truth.nc").substr(5)), 1.003 * error) << method;
  }
}

TEST_P(StoredFormats, EveryFittedModelPredictsAsItDidWhenSaved) {
  for (const fs::path& model : models_in("fit")) {
    if (lacks_module_for(model.stem())) continue;
    halocline(std::format("apply {} samples.csv -o out.csv", model.string()));
    expect_its_answers(model, "chl_predicted");
  }
}

TEST_P(StoredFormats, TheModelsOfSeriesAnswerAsTheyDidWhenSaved) {
  halocline("stations stations.csv --model series/stations.model -o out.csv");
  expect_its_answers("series/stations.model", "salinity_upper");
  halocline("forecast stations.csv --station s0 --model series/forecast.model -o ahead");
  fs::rename("ahead/forecast.csv", "out.csv");
  expect_its_answers("series/forecast.model", "upper");
}

TEST_P(StoredFormats, TheJobFileMeansTheSameCommandsAndRuns) {
  EXPECT_EQ(halocline("run job.toml --dry-run"), read_text("job.txt"));
  halocline("run job.toml");
  EXPECT_EQ(read_csv("north/early.csv").size(), 12);
}

TEST_P(StoredFormats, FuzzedFillModelsCrashNothing) {
  fuzz_models("fill", "fill cube.nc --model damaged.model -o out.nc");
}

TEST_P(StoredFormats, FuzzedFittedModelsCrashNothing) {
  fuzz_models("fit", "apply damaged.model samples.csv -o out.csv");
}

INSTANTIATE_TEST_SUITE_P(Versions, StoredFormats, testing::Values(1, 2));

}  // namespace
}  // namespace halocline::test
