#pragma once

#include <array>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "fill/baselines/study_intervals.h"
#include "jobs/cube/methods.h"

namespace halocline::jobs {

/// A method with one of the Chesapeake study's own intervals in place of ours. Only `validate` offers these.
struct StudyVariant {
  std::string_view name;
  std::string_view method;
  StudyInterval (*fit)(const Settings& settings, const Observations& observations, double level, Random random);
};

constexpr std::array<StudyVariant, 2> kStudyVariants = {
    {{"extra-trees-percentiles", "extra-trees", extra_trees_percentiles},
     {"xgboost-residuals", "xgboost", xgboost_residuals}}};

/// Several methods, each with its own settings.
class MethodChoice {
 public:
  struct Entry {
    std::string name;
    const Method* method;
    Settings settings;
    /// Null for a method with our intervals.
    const StudyVariant* variant = nullptr;
  };

  /// A name that comes twice counts once.
  explicit MethodChoice(std::span<const std::string> names);

  /// Takes `METHOD.KEY=VALUE`, or `KEY=VALUE` for every method that has such a setting.
  void assign(std::string_view assignment);
  /// Takes `FILE#METHOD`, or `FILE` if only one of the methods has settings.
  void read(std::string_view settings_file);

  [[nodiscard]] const std::vector<Entry>& all() const { return entries_; }

 private:
  Entry& named(std::string_view name);

  std::vector<Entry> entries_;
};

}  // namespace halocline::jobs
