#include "jobs/cube/model_configuration.h"

#include "core/error.h"
#include "core/log.h"
#include "core/text.h"

namespace halocline::jobs {

ModelConfiguration ModelConfiguration::from(const ModelOptions& options) {
  const Method& method = options.method.empty() ? methods().front() : find_method(options.method);
  if (options.causal && !method.can_be_causal)
    fail("{} looks at all dates at once, so it cannot be --causal; use cloudboost", method.name);
  return {&method, resolve_settings(method, options.settings_file, options.assignments), options.seed, options.causal};
}

ModelConfiguration ModelConfiguration::saved_in(const Archive& model, const ModelOptions& options) {
  const ModelConfiguration saved = from({.method = model.text("method"),
                                         .assignments = split(model.text("settings"), " "),
                                         .seed = std::stoll(model.text("seed")),
                                         .causal = model.number("causal") == 1});
  if (!options.method.empty() && options.method != saved.method->name) {
    fail("the model has the method {}, not {}; leave --method out", saved.method->name, options.method);
  }
  if (options.causal && !saved.causal)
    fail("the model was trained with later dates in view; train it again with --causal");
  if (!options.settings_file.empty() || !options.assignments.empty())
    fail("a saved model keeps its own settings; leave --set and --settings out");
  if (options.seed != ModelOptions().seed && options.seed != saved.seed)
    log_info("the model keeps its own seed, {}", saved.seed);
  return saved;
}

void ModelConfiguration::save(Archive& model) const {
  model.put_text("method", method->name);
  model.put_text("settings", settings.describe());
  model.put_text("seed", std::to_string(seed));
  model.put_number("causal", causal ? 1 : 0);
}

}  // namespace halocline::jobs
