#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/archive.h"
#include "jobs/cube/methods.h"

namespace halocline::jobs {

struct ModelOptions {
  /// Empty for the default, or for a saved model's.
  std::string method;
  std::string settings_file;
  /// `KEY=VALUE`.
  std::vector<std::string> assignments;
  Index seed = 1;
  bool causal = false;
};

/// How a model is, or was, made.
struct ModelConfiguration {
  const Method* method;
  Settings settings;
  Index seed;
  bool causal;

  static ModelConfiguration from(const ModelOptions& options);
  /// Fails if the options ask for anything else.
  static ModelConfiguration saved_in(const Archive& model, const ModelOptions& options);
  void save(Archive& model) const;
};

}  // namespace halocline::jobs
