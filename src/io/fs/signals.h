#pragma once

// What happens when the process is told to end.
namespace halocline::io {

/// From now on SIGINT, SIGHUP, SIGTERM and SIGUSR1 remove this file before they end the process. The text must live
/// until it is forgotten.
void remove_on_signal(const char* path);
void forget_removal(const char* path);

/// While so, SIGTERM and SIGUSR1, which is Slurm's warning, only ask the run to stop.
void defer_termination(bool defer);
bool asked_to_stop();

}  // namespace halocline::io
