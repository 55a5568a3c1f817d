#include "jobs/dineof/dineof.h"

#include <format>
#include <iostream>
#include <optional>
#include <vector>

#include "jobs/dineof/dineof_results.h"
#include "jobs/provenance.h"

namespace halocline::jobs {
namespace {

/// Makes the directory `Output` if it is missing, and takes it away again if nothing is put into it.
class OutputDirectory {
 public:
  OutputDirectory(const mpi::Communicator& world, const DineofPlan& plan) {
    world.run_and_propagate_errors([&] {
      std::error_code error;
      if (world.is_root() && std::filesystem::create_directories(plan.directory, error)) made_ = plan.directory;
      if (error)
        plan.init.refuse("Output",
                         std::format("cannot make the directory {}: {}", plan.directory.string(), error.message()));
    });
  }
  OutputDirectory(const OutputDirectory&) = delete;
  OutputDirectory& operator=(const OutputDirectory&) = delete;
  ~OutputDirectory() {
    std::error_code not_empty;
    if (!made_.empty()) std::filesystem::remove(made_, not_empty);
  }

 private:
  std::filesystem::path made_;
};

template <class... Args>
void print(const mpi::Communicator& world, std::format_string<Args...> line, Args&&... args) {
  if (world.is_root()) std::cout << std::format(line, std::forward<Args>(args)...) << '\n' << std::flush;
}

void print_stage(const mpi::Communicator& world, const Stage& stage, double error) {
  print(world, "{:7}{:20.4f}{:19}{:23.4e}{}", stage.modes, error, stage.changes.size(), stage.changes.back(),
        stage.converged ? "" : "   not converged");
}

RowMatrix make_matrix(const MatrixLayout& layout, const DineofInputs& inputs) {
  const Withheld parts = withhold(inputs.variables, inputs.points);
  return layout.matrix(parts.visible, parts.hidden);
}

}  // namespace

void run_dineof(const mpi::Communicator& world, const DineofOptions& options) {
  const DineofPlan plan(options.init);
  const OutputDirectory directory(world, plan);
  Limits limits = options.limits;
  if (limits.scratch.empty()) limits.scratch = plan.directory;
  const DineofInputs inputs(world, Resources(world, limits), plan);
  DineofResults results(plan, inputs, provenance(options.command));

  const MatrixLayout layout(inputs.variables, plan.normalises, 0);
  RowMatrix matrix = make_matrix(layout, inputs);
  const Index withheld = matrix.withheld_entries();
  const Index gaps = layout.cells - matrix.known_entries() - withheld;
  print(world, "Size of the matrix used in DINEOF: {} x {}", layout.cells / matrix.columns(), matrix.columns());
  print(world, "Missing data: {} out of {} ({:.2f}%)", gaps, layout.cells,
        100 * static_cast<double>(gaps) / static_cast<double>(layout.cells));
  print(world, "Number of cross validation points {}\n", withheld);

  print(world, "EOF mode    Expected Error    Iterations made   Convergence achieved");
  ModeSearch search(layout, matrix, plan.schedule, inputs.filter);
  LowRank best_estimate;
  const std::vector<Stage> stages = search.climb([&](const Stage& stage, bool is_best) {
    print_stage(world, stage, stage.error);
    if (is_best) best_estimate = matrix.estimate();
  });
  report_unconverged(stages, plan.schedule, "cross-validation");
  const Stage& best = find_best(stages);
  results.write_points(layout, best_estimate);

  print(world, "\nNumber of optimal EOF modes: {}", best.modes);
  const Stage last = search.finish(std::move(best_estimate));
  print_stage(world, last, best.error);
  report_unconverged({&last, 1}, plan.schedule, "the last pass");
  results.publish(Eofs(layout, matrix), stages, last);
  print(world, "\nnumber of eigenvalues retained for the reconstruction {}", best.modes);
  print(world, "expected error calculated by cross-validation {:.4f}", best.error);
}

}  // namespace halocline::jobs
