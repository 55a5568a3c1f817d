#include "slurm/batch.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstring>
#include <format>
#include <string_view>

#include "core/error.h"
#include "core/shell.h"
#include "core/text.h"

namespace halocline::slurm {
namespace {

constexpr std::string_view kSupervision = R"(
# Slurm warns before the time limit. The ranks then keep their checkpoints and stop, and the job goes back in the queue.
stopping=
trap 'stopping=yes; kill -USR1 "$ranks"' USR1
# At the limit itself only SIGTERM comes. Before it, that means scancel, or a preemption that Slurm requeues by itself.
trap 'if ((SECONDS < limit - 30)); then exit 143; fi; stopping=yes' TERM
wait "$ranks"
status=$?
# A trap cuts a wait short.
while kill -0 "$ranks" 2>/dev/null; do
  wait "$ranks"
  status=$?
done
if ((status != 0 && ${SLURM_RESTART_COUNT:-0} < 20)) && [[ $stopping || $status == 75 ]]; then
  scontrol requeue "$SLURM_JOB_ID"
fi
exit "$status"
)";

}  // namespace

std::string batch_script(const Site& site, const Batch& batch, const std::filesystem::path& program,
                         const std::filesystem::path& job_file) {
  std::string script = "#!/usr/bin/env bash\n";
  const auto directive = [&](std::string_view option, const std::string& value) {
    if (!value.empty()) script += std::format("#SBATCH --{}={}\n", option, value);
  };
  const Allocation& asked = batch.allocation;
  const bool array = batch.steps.size() > 1;
  directive("job-name", batch.name);
  directive("output", array ? "%x-%A_%a.log" : "%x-%j.log");
  directive("open-mode", "append");
  directive("partition", site.partition);
  directive("account", site.account);
  directive("qos", site.qos);
  directive("constraint", site.constraint);
  directive("nodes", std::to_string(asked.nodes));
  directive("ntasks-per-node", std::to_string(asked.ranks_per_node));
  directive("cpus-per-task", std::to_string(asked.threads));
  directive("mem", format_bytes(asked.memory_per_node));
  directive("time", std::to_string(asked.minutes));
  directive("signal", std::format("B:USR1@{}", std::min(site.warning_seconds, 20 * asked.minutes)));
  directive("array", array ? std::format("0-{}", batch.steps.size() - 1) : "");
  script += "#SBATCH --requeue\n\n";

  for (const std::string& name : site.modules) script += std::format("module load {} || exit\n", shell_word(name));
  script += "export HALOCLINE_RESUME=1 OPENBLAS_NUM_THREADS=1\n";
  script += std::format("limit={}\nsteps=(\n", 60 * asked.minutes);
  for (auto [number, label] : batch.steps) {
    // A line break would end the comment.
    std::ranges::replace_if(label, [](unsigned char letter) { return std::iscntrl(letter) != 0; }, ' ');
    script += std::format("  {}  # {}\n", number, label);
  }
  script += std::format(
      ")\nsrun --mpi={} --cpus-per-task=\"$SLURM_CPUS_PER_TASK\" --kill-on-bad-exit \\\n  {} run {} --step "
      "\"${{steps[${{SLURM_ARRAY_TASK_ID:-0}}]}}\" &\nranks=$!\n",
      shell_word(site.mpi), shell_word(program.string()), shell_word(job_file.string()));
  return script += kSupervision;
}

std::string submit_script(const std::filesystem::path& script, const std::string& after) {
  std::string command = "sbatch --parsable --chdir=" + shell_word(script.parent_path().string());
  if (!after.empty()) command += " --kill-on-invalid-dep=yes --dependency=afterok:" + after;
  // NOLINTNEXTLINE(bugprone-command-processor): every word is quoted, or a number.
  FILE* answer = popen(std::format("{} {}", command, shell_word(script.string())).c_str(), "r");
  std::array<char, 256> line{};
  const bool answered = answer != nullptr && std::fgets(line.data(), line.size(), answer) != nullptr;
  const std::string number(line.data(), std::strspn(line.data(), "0123456789"));
  if (answer == nullptr || pclose(answer) != 0 || !answered || number.empty()) {
    fail("sbatch did not take {}; run submit where Slurm is installed, and check the --site profile", script.string());
  }
  return number;
}

}  // namespace halocline::slurm
