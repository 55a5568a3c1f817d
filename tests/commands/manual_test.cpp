// Runs the commands of the manual and of `--help` as they are printed, but on small files and at most two ranks.

#include <algorithm>
#include <filesystem>
#include <format>
#include <sstream>
#include <string>
#include <utility>
#include <vector>

#include "core/text.h"
#include "learn/neural/network.h"
#include "support/cube_file.h"
#include "support/manual_files.h"
#include "support/text_files.h"

namespace halocline::test {
namespace {

namespace fs = std::filesystem;

/// The lines that call the program, apart from those that need a server.
std::vector<std::string> commands_in(const std::string& text) {
  std::vector<std::string> commands;
  std::istringstream lines(text);
  for (std::string line, more; std::getline(lines, line);) {
    while (line.ends_with('\\') && std::getline(lines, more)) line.replace(line.size() - 1, 1, more);
    std::string command(trimmed(line.substr(0, line.find(" #"))));
    if (command.starts_with("./run exec ")) command.erase(0, 11);
    if (command.starts_with("mpirun -n ")) command.replace(10, command.find(' ', 10) - 10, "2");
    const bool ours = command.starts_with("halocline ") || command.starts_with("mpirun -n 2 halocline ");
    if (ours && !command.contains("halocline fetch")) commands.push_back(command);
  }
  return commands;
}

/// Some commands take long on the smallest file.
std::string shortened(std::string command) {
  const std::vector<std::pair<std::string, std::string>> additions = {
      {"halocline bench", " --shape 8,32,32 --weak-shape 8,32,32 --method idw"},
      {"halocline tune", " --set trees=3"},
      {"--method dincae", " --set epochs=1 --set examples=32"},
      {"--method lstm", " --set epochs=1 --set examples=32"}};
  for (const auto& [words, addition] : additions) {
    if (command.contains(words)) command += addition;
  }
  return command;
}

/// The text of a page's fenced blocks that are marked as being in `language`.
std::string blocks_of(const fs::path& page, const std::vector<std::string>& languages) {
  std::string text;
  std::istringstream lines(read_text(page));
  for (std::string fence; std::getline(lines, fence);) {
    if (!fence.starts_with("```")) continue;
    for (std::string line; std::getline(lines, line) && line != "```";) {
      if (std::ranges::contains(languages, fence.substr(3))) text += line + "\n";
    }
  }
  return text;
}

class Manual : public CommandTest {
 protected:
  static void expect_success(const std::vector<std::string>& commands, const fs::path& directory) {
    for (const std::string& command : commands) {
      if ((command.contains("--method lstm") || command.contains("--method dincae")) && !has_networks()) continue;
      const Outcome outcome = shell(std::format("cd {} && PATH={}:$PWD:$PATH && {}", quote(directory),
                                                quote(get_program_directory()), shortened(command)));
      EXPECT_EQ(outcome.status, 0) << directory.string() << ": " << command << "\n" << outcome.text;
    }
  }
};

TEST_F(Manual, EveryPagesCommandsRun) {
  write_manual_files("files");
  std::vector<fs::path> pages = {get_source_directory() / "README.md"};
  for (const fs::path& page : fs::directory_iterator(get_source_directory() / "docs")) {
    if (page.extension() == ".md" && page.stem() != "tutorial") pages.push_back(page);
  }
  std::size_t count = 0;
  for (const fs::path& page : pages) {
    const std::vector<std::string> commands = commands_in(blocks_of(page, {"", "sh"}));
    fs::copy("files", page.stem(), fs::copy_options::recursive);
    if (page.stem() == "jobs") write_text("jobs/job.toml", blocks_of(page, {"toml"}));
    expect_success(commands, page.stem());
    count += commands.size();
  }
  EXPECT_GT(count, 30);
}

TEST_F(Manual, TheTutorialRunsOnItsRealFile) {
  SKIP_WITHOUT_SHARED_DATA();
  fs::copy(shared_data("grids/dineof_small/alboranSST_small.nc"), ".");
  const std::vector<std::string> commands = commands_in(blocks_of(get_source_directory() / "docs/tutorial.md", {"sh"}));
  EXPECT_GT(commands.size(), 4);
  expect_success(commands, ".");
}

TEST_F(Manual, EveryCommandsHelpHasAnExampleThatRuns) {
  write_manual_files("files");
  const std::string overview = halocline("");
  const std::size_t list = overview.find("SUBCOMMANDS:");
  const std::vector<std::string> lines = split(overview.substr(list, overview.find("\n\n", list) - list), "\n");
  EXPECT_GT(lines.size(), 18);
  for (const std::string& line : lines) {
    if (line.find_first_not_of(' ') != 2) continue;
    const std::string name = split(line, " ").front();
    const std::string help = halocline("help " + name);
    ASSERT_THAT(help, testing::HasSubstr("\nExample")) << name;
    const std::string examples = help.substr(help.find("\nExample"));
    EXPECT_THAT(examples, testing::HasSubstr("halocline " + name));
    expect_success(commands_in(examples), "files");
  }
}

TEST_F(Manual, EveryLinkLeadsToAFileAndTheReadmeToEveryPage) {
  const std::string readme = read_text(get_source_directory() / "README.md");
  std::vector<fs::path> pages = {get_source_directory() / "README.md"};
  for (const fs::path& page : fs::directory_iterator(get_source_directory() / "docs")) {
    if (page.extension() != ".md") continue;
    pages.push_back(page);
    EXPECT_TRUE(readme.contains("(docs/" + page.filename().string())) << page;
  }
  for (const fs::path& page : pages) {
    const std::string text = read_text(page);
    for (std::size_t at = text.find("]("); at != std::string::npos; at = text.find("](", at + 2)) {
      const std::string target = text.substr(at + 2, text.find_first_of("#)", at) - at - 2);
      EXPECT_TRUE(target.starts_with("https:") || fs::exists(page.parent_path() / target)) << page << ": " << target;
    }
  }
}

TEST_F(Manual, AnOutputNamedForAnotherFormatIsRefused) {
  CubeFile().write("in.nc");
  expect_refusal("fill in.nc -o out.TIF", {"netCDF", ".tif"});
  expect_refusal("stack in.nc -o out.csv", {"netCDF", ".csv"});
  expect_refusal("summarize in.nc -o out.xlsx", {".csv, but not .xlsx"});
}

}  // namespace
}  // namespace halocline::test
