#pragma once

#include <gmock/gmock.h>

#include <filesystem>
#include <string>
#include <vector>

namespace halocline::test {

struct Outcome {
  int status;
  /// Standard output and standard error together.
  std::string text;
};

Outcome shell(const std::string& command);
std::string quote(const std::string& word);
std::filesystem::path get_source_directory();
std::filesystem::path get_program_directory();
/// The start of a command line that runs on this many ranks.
std::string launcher(int ranks);

/// A file or directory of the real data that lies beside the checkout.
std::filesystem::path shared_data(const std::string& relative);

#define SKIP_WITHOUT_SHARED_DATA()                                \
  if (!std::filesystem::exists(halocline::test::shared_data(""))) \
  GTEST_SKIP() << "the real data are not in " << halocline::test::shared_data("")

/// Runs each test in an empty directory of its own.
class CommandTest : public testing::Test {
 protected:
  void SetUp() override;
  void TearDown() override;

  /// `arguments` is shell text. One rank runs without a launcher.
  static Outcome run(const std::string& arguments, int ranks = 1);
  /// Throws unless the command succeeds. Returns what it printed.
  static std::string halocline(const std::string& arguments, int ranks = 1);
  /// Expects one error message with all these words, a failing status, and no new file.
  static void expect_refusal(const std::string& arguments, const std::vector<std::string>& words, int ranks = 1);

 private:
  std::filesystem::path directory_;
};

}  // namespace halocline::test
