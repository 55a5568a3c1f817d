#include "io/config/job_file.h"

#include <algorithm>
#include <format>
#include <optional>
#include <ranges>
#include <sstream>
#include <string_view>
#include <utility>

#include "core/error.h"
#include "core/text.h"
#include "io/config/toml_file.h"

namespace halocline::io {
namespace {

using Entries = std::vector<JobEntry>;

constexpr std::size_t kMaxSteps = 10000;
/// Each step has its own copy of the options that it shares.
constexpr std::size_t kMaxBytes = 1U << 24U;

/// A region or a period.
struct Variant {
  std::string name;
  Entries entries;
};

Index get_line(const toml::node& node) { return node.source().begin.line; }

std::vector<std::string> get_values(const toml::node& node, bool may_be_list) {
  std::optional<std::vector<std::string>> texts = get_texts(node);
  if (!texts || (node.is_array() && !may_be_list)) fail("line {}: a list or a table cannot stand here", get_line(node));
  return *std::move(texts);
}

std::string as_text(const toml::node& value) { return get_values(value, false).front(); }

/// Tables may hold one more level, for `set.cloudboost.trees`.
void add_assignments(const std::string& key, const std::string& prefix, const toml::table& table, Entries& entries) {
  for (const auto& [name, value] : table) {
    if (value.is_table() && prefix.empty()) {
      add_assignments(key, std::format("{}.", name.str()), *value.as_table(), entries);
    } else {
      entries.push_back({key, {std::format("{}{}={}", prefix, name.str(), as_text(value))}, get_line(value)});
    }
  }
}

Entries get_entries(const toml::table& table) {
  Entries entries;
  for (const auto& [name, value] : table) {
    JobEntry entry{std::string(name.str()), {}, name.source().begin.line};
    std::ranges::replace(entry.key, '_', '-');
    if (const toml::table* inner = value.as_table()) {
      add_assignments(entry.key, "", *inner, entries);
      continue;
    }
    entry.values = get_values(value, true);
    entries.push_back(std::move(entry));
  }
  std::ranges::stable_sort(entries, {}, &JobEntry::line);
  return entries;
}

/// Each `[[kind]]` table, with the entry that it must have moved to the front.
std::vector<Entries> make_tables(const toml::table& file, const std::string& kind, const std::string& required) {
  std::vector<Entries> tables;
  const toml::node* list = file.get(kind);
  if (list == nullptr) return tables;
  if (!list->is_array_of_tables()) fail("line {}: begin each {} with [[{}]]", get_line(*list), kind, kind);
  for (const toml::node& table : *list->as_array()) {
    Entries& entries = tables.emplace_back(get_entries(*table.as_table()));
    const auto found = std::ranges::find(entries, required, &JobEntry::key);
    if (found == entries.end() || found->values.size() != 1 || found->values.front().empty())
      fail(R"(line {}: this {} needs {} = "...")", get_line(table), kind, required);
    std::rotate(entries.begin(), found, found + 1);
  }
  return tables;
}

/// Those that a step comes once for: all of the kind if it names the kind, or else one without a name.
std::vector<Variant> variants_for(const Entries& step, const std::string& kind, const std::vector<Entries>& tables) {
  const auto naming = std::ranges::find_if(
      step, [&](const JobEntry& entry) { return joined(entry.values).contains("{" + kind + "}"); });
  if (naming == step.end()) return {Variant{}};
  if (tables.empty()) fail("line {}: {{{}}} needs at least one [[{}]]", naming->line, kind, kind);
  std::vector<Variant> variants;
  variants.reserve(tables.size());
  for (const Entries& table : tables)
    variants.push_back({table.front().values.front(), {table.begin() + 1, table.end()}});
  return variants;
}

std::string filled_in(std::string_view text, const Variant& region, const Variant& period, Index line) {
  static const std::vector<std::string> known = {"{region}", "{period}"};
  std::string result;
  for (std::size_t open = text.find('{'); open != std::string_view::npos; open = text.find('{')) {
    // Anything much longer than a placeholder is not a misspelt one.
    const std::string_view word = text.substr(open, text.substr(open, 16).find('}') + 1);
    const std::string& name = word == known[0] ? region.name : period.name;
    const bool placeholder = std::ranges::contains(known, word);
    // A name can be long, and come many times.
    if (result.size() > kMaxBytes) fail("line {}: this value passes the limit of 16M", line);
    if (placeholder && name.empty()) fail("line {}: {} has no value in a step that does not name it too", line, word);
    if (const std::string advice = suggestion(word, known); !placeholder && advice.starts_with("did"))
      fail("line {}: there is no {}; {}", line, word, advice);
    result += std::format("{}{}", text.substr(0, open), placeholder ? name : "{");
    text.remove_prefix(open + (placeholder ? word.size() : 1));
  }
  return result += text;
}

JobStep step_for(const Entries& own, const Variant& region, const Variant& period, const Entries& shared) {
  JobStep step{
      own.front(), region.name, period.name, {{own.begin() + 1, own.end()}, period.entries, region.entries, shared}};
  for (JobEntry& entry : step.layers | std::views::join) {
    for (std::string& value : entry.values) value = filled_in(value, region, period, entry.line);
  }
  return step;
}

std::size_t bytes_in(const JobStep& step) {
  std::size_t bytes = 0;
  for (const JobEntry& entry : step.layers | std::views::join) {
    bytes += sizeof entry + entry.key.size();
    for (const std::string& value : entry.values) bytes += sizeof(std::string) + value.size();
  }
  return bytes;
}

std::vector<JobStep> get_steps(const toml::table& file) {
  const std::vector<std::string> parts = {"step", "region", "period", "shared"};
  for (const auto& [key, part] : file) {
    if (!std::ranges::contains(parts, key.str()))
      fail("line {}: a job has no part '{}'; {}", key.source().begin.line, key.str(), suggestion(key.str(), parts));
  }
  const toml::node* common = file.get("shared");
  if (common != nullptr && !common->is_table())
    fail("line {}: begin the shared options with [shared]", get_line(*common));
  const Entries shared = common != nullptr ? get_entries(*common->as_table()) : Entries();
  const std::vector<Entries> regions = make_tables(file, "region", "name");
  const std::vector<Entries> periods = make_tables(file, "period", "name");

  std::vector<JobStep> steps;
  std::size_t bytes = 0;
  for (const Entries& own : make_tables(file, "step", "command")) {
    for (const Variant& region : variants_for(own, "region", regions)) {
      for (const Variant& period : variants_for(own, "period", periods)) {
        bytes += bytes_in(steps.emplace_back(step_for(own, region, period, shared)));
        if (steps.size() > kMaxSteps)
          fail("line {}: the job passes the limit of {} steps", own.front().line, kMaxSteps);
        if (bytes > kMaxBytes) fail("line {}: the options of all steps pass the limit of 16M", own.front().line);
      }
    }
  }
  if (steps.empty()) fail("line 1: a job needs at least one [[step]]");
  if (!regions.empty() && std::ranges::all_of(steps, std::ranges::empty, &JobStep::region))
    fail("line {}: no step uses this region; put {{region}} in a step's output", regions.front().front().line);
  if (!periods.empty() && std::ranges::all_of(steps, std::ranges::empty, &JobStep::period))
    fail("line {}: no step uses this period; put {{period}} in a step's output", periods.front().front().line);
  return steps;
}

}  // namespace

std::vector<JobStep> read_job_file(const std::filesystem::path& path) {
  const toml::table file = read_toml(path);
  try {
    return get_steps(file);
  } catch (const Error& error) {
    fail("{}, {}", path.string(), error.what());
  }
}

}  // namespace halocline::io
