#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fill/dineof/eofs.h"
#include "io/dineof/dineof_outputs.h"
#include "jobs/dineof/dineof_inputs.h"

namespace halocline::jobs {

/// The files of the Fortran program, under its names. Every call is collective.
class DineofResults {
 public:
  /// Fails at once if an output cannot be written. `plan` and `inputs` must outlive this.
  DineofResults(const DineofPlan& plan, const DineofInputs& inputs, const io::Attributes& global);

  /// The withheld values, and their estimates by the best modes of the search.
  void write_points(const MatrixLayout& layout, const LowRank& best);
  /// Writes all else, and gives the files their names.
  void publish(const Eofs& eofs, std::span<const Stage> stages, const Stage& last);

 private:
  [[nodiscard]] std::string in_directory(std::string_view name) const;
  void write_vector(const std::string& name, std::span<const double> values);
  /// `fill` gives some of the layers, on this rank's tile.
  void write_maps(const std::string& name, const Domain& domain, Index layers,
                  const std::function<void(Slab, Field<double>&)>& fill);
  void write_cube(const Eofs& eofs, Index variable);
  void write_modes(const Eofs& eofs, std::span<const double> errors);

  const DineofPlan* plan_;
  const DineofInputs* inputs_;
  io::DineofOutputs outputs_;
};

}  // namespace halocline::jobs
