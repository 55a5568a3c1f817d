#include "support/command.h"

#include <array>
#include <cstdio>
#include <cstdlib>
#include <format>
#include <set>

#include "core/error.h"
#include "core/shell.h"

namespace halocline::test {
namespace {

namespace fs = std::filesystem;

std::set<fs::path> files_here() { return {fs::recursive_directory_iterator("."), fs::recursive_directory_iterator()}; }

}  // namespace

Outcome shell(const std::string& command) {
  // NOLINTNEXTLINE(bugprone-command-processor): tests type what a user would.
  FILE* pipe = popen(("exec 2>&1 </dev/null; " + command).c_str(), "r");
  Outcome outcome{};
  std::array<char, 4096> buffer{};
  while (fgets(buffer.data(), buffer.size(), pipe) != nullptr) outcome.text += buffer.data();
  outcome.status = pclose(pipe);
  return outcome;
}

std::string quote(const std::string& word) { return shell_word(word); }

fs::path get_source_directory() { return HALOCLINE_SOURCE_DIR; }
fs::path get_program_directory() { return fs::path(HALOCLINE_PROGRAM).parent_path(); }
fs::path shared_data(const std::string& relative) {
  return get_source_directory().parent_path() / "shared/data" / relative;
}

std::string launcher(int ranks) { return ranks == 1 ? "" : std::format("{} -n {} ", quote(HALOCLINE_MPIEXEC), ranks); }

void CommandTest::SetUp() {
  std::string name = fs::temp_directory_path() / "halocline-test-XXXXXX";
  ASSERT_NE(mkdtemp(name.data()), nullptr);
  directory_ = name;
  fs::current_path(directory_);
}

void CommandTest::TearDown() {
  fs::current_path(directory_.parent_path());
  fs::remove_all(directory_);
}

Outcome CommandTest::run(const std::string& arguments, int ranks) {
  return shell(std::format("{}{} {}", launcher(ranks), quote(HALOCLINE_PROGRAM), arguments));
}

std::string CommandTest::halocline(const std::string& arguments, int ranks) {
  const Outcome outcome = run(arguments, ranks);
  if (outcome.status != 0) fail("halocline {} failed on {} ranks:\n{}", arguments, ranks, outcome.text);
  return outcome.text;
}

void CommandTest::expect_refusal(const std::string& arguments, const std::vector<std::string>& words, int ranks) {
  SCOPED_TRACE(std::format("halocline {} on {} ranks", arguments, ranks));
  const std::set<fs::path> before = files_here();
  const auto [status, text] = run(arguments, ranks);
  EXPECT_NE(status, 0);
  EXPECT_EQ(files_here(), before);
  const std::size_t start = text.find("halocline: error: ");
  ASSERT_NE(start, std::string::npos) << text;
  EXPECT_EQ(text.rfind("halocline: error: "), start) << text;
  const std::string message = text.substr(start, text.find('\n', start) - start);
  for (const std::string& word : words) EXPECT_THAT(message, testing::HasSubstr(word));
}

}  // namespace halocline::test
