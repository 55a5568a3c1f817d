#include "jobs/workflow/step_record.h"

#include <algorithm>
#include <array>
#include <format>
#include <span>
#include <string_view>
#include <vector>

#include "core/error.h"
#include "core/text.h"
#include "io/checkpoint/archive_file.h"
#include "io/fs/file_list.h"
#include "io/output/output_names.h"
#include "jobs/provenance.h"

namespace halocline::jobs {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kKind = "step";
constexpr std::string_view kNameSeparator("\0", 1);

/// A directory stands for the files in it that are not hidden.
void add_state(const fs::path& path, FileStates& states) {
  std::error_code ignored;
  if (fs::is_regular_file(path, ignored)) {
    states[path.lexically_normal()] = std::format("{} {}", fs::file_size(path, ignored),
                                                  fs::last_write_time(path, ignored).time_since_epoch().count());
  }
  for (const fs::directory_entry& entry : fs::directory_iterator(path, ignored)) {
    const bool linked_directory = entry.is_symlink(ignored) && entry.is_directory(ignored);
    if (!entry.path().filename().string().starts_with('.') && !linked_directory) add_state(entry.path(), states);
  }
}

/// Of every file that the values could mean. One too many costs at most a needless run.
FileStates get_states(std::span<const std::string> values) {
  FileStates states;
  std::vector<std::string> meanings(values.begin(), values.end());
  for (const std::string& value : values) {
    // Some commands take `NAME=FILES`.
    if (value.contains('=')) meanings.push_back(value.substr(value.find('=') + 1));
  }
  for (const std::string& value : meanings) {
    for (const fs::path& file : io::list_input_files(value)) {
      add_state(file, states);
      if (file.extension() != ".shp") continue;
      for (const char* ending : {".shx", ".dbf", ".prj"}) add_state(fs::path(file).replace_extension(ending), states);
    }
  }
  return states;
}

FileStates output_states(const Step& step) {
  // A field such as `{date}` stands for many files.
  std::string pattern = step.output;
  for (std::size_t open = 0; (open = pattern.find('{')) != std::string::npos;)
    pattern.replace(open, std::min(pattern.find('}', open), pattern.size()) + 1 - open, "*");
  return get_states(std::array{step.output.string(), pattern});
}

}  // namespace

StepRecord::StepRecord(const Step& step)
    : step_(&step), inputs_(get_states(step.inputs)), outputs_(output_states(step)) {}

fs::path StepRecord::path() const {
  fs::path output = fs::absolute(io::output_stem(step_->output)).lexically_normal();
  if (!output.has_filename()) output = output.parent_path();
  return output.parent_path() / std::format(".{}.{:08x}.step", output.filename().string().substr(0, 200),
                                            std::hash<std::string>()(step_->output) & 0xffffffffU);
}

std::string StepRecord::describe(const FileStates& written) const {
  // Inputs count as they were at the start, so that a change during the run is seen by the next.
  FileStates states = written;
  states.insert(inputs_.begin(), inputs_.end());
  states.merge(get_states(step_->mentions));
  std::string text = version() + "\n" + joined(step_->settings, "\n");
  for (const auto& [file, state] : states) text += std::format("\n{} {}", file, state);
  return text;
}

bool StepRecord::is_current() const try {
  const Archive record = io::read_archive(path(), kKind);
  FileStates written;
  for (const std::string& file : split(record.text("written"), kNameSeparator)) add_state(file, written);
  return !written.empty() && record.text("state") == describe(written);
} catch (const Error&) {
  return false;
}

void StepRecord::save() const {
  // Other steps may write into the same directory.
  FileStates written;
  std::ranges::set_difference(output_states(*step_), outputs_, std::inserter(written, written.end()));
  std::vector<std::string> names;
  for (const auto& [file, state] : written) names.push_back(file);
  Archive record;
  record.put_text("written", joined(names, kNameSeparator));
  record.put_text("state", describe(written));
  const mpi::Communicator alone;
  io::StagedFile file(alone, path(), {});
  io::write_archive(alone, file, kKind, record);
}

}  // namespace halocline::jobs
