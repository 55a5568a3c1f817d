#pragma once

#include <filesystem>
#include <functional>
#include <string>

#include "io/fs/staged_file.h"
#include "jobs/input.h"
#include "report/pages/page.h"

namespace halocline::jobs {

struct ReportOptions {
  InputOptions input;
  std::filesystem::path output;
  /// Chooses the scale of the colours and of the axes.
  std::string transform = "auto";
  /// For the page's footer.
  std::string command;
};

/// Collective.
void write_report(const mpi::Communicator& world, const ReportOptions& options);

/// The first rank makes the page, and adds the command to it. Collective.
void publish_page(const mpi::Communicator& world, io::StagedFile& file, const std::string& command,
                  const std::function<report::Page()>& make);

}  // namespace halocline::jobs
