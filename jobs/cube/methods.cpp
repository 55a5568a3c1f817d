#include "jobs/cube/methods.h"

#include "core/error.h"
#include "core/text.h"
#include "fill/baselines/climatology.h"
#include "fill/baselines/idw.h"
#include "fill/baselines/study_filler.h"
#include "fill/blackouts.h"
#include "fill/cloudboost/cloudboost.h"
#include "fill/dineof/dineof.h"
#include "fill/merged.h"
#include "fill/neural/dincae.h"
#include "fill/neural/lstm_filler.h"
#include "io/config/settings_file.h"

namespace halocline::jobs {
namespace {

template <auto kMake>
std::unique_ptr<const GapFiller> on_one_field(const Settings& settings) {
  return on_merged_sensors(kMake(settings));
}

template <auto kMake>
std::unique_ptr<const GapFiller> with_fallback(const Settings& settings) {
  return add_blackout_fallback(kMake(settings));
}

}  // namespace

std::span<const Method> methods() {
  static const std::vector<Method> table = {
      {"cloudboost", "Boosted trees that practise on borrowed clouds", cloudboost_settings(), cloudboost},
      {"xgboost", "The Chesapeake study's boosted trees", study_xgboost_settings(),
       with_fallback<on_one_field<study_xgboost>>},
      {"random-forest", "The study's random forest", study_forest_settings(),
       with_fallback<on_one_field<study_random_forest>>},
      {"extra-trees", "The study's extremely randomised trees", study_forest_settings(),
       with_fallback<on_one_field<study_extra_trees>>},
      {"knn", "The study's nearest neighbours among its features", study_knn_settings(),
       with_fallback<on_one_field<study_knn>>},
      {"idw", "Inverse distance weighting within each date", idw_settings(), with_fallback<on_one_field<idw>>},
      {"dineof", "Empirical orthogonal functions, fitted through the gaps", dineof_settings(),
       with_fallback<on_one_field<dineof>>, false},
      {"lstm", "A recurrent network on each pixel's past; needs libtorch", lstm_settings(), with_fallback<lstm_filler>},
      {"dincae", "A convolutional autoencoder; needs libtorch", dincae_settings(), with_fallback<dincae>},
      {"climatology", "Each pixel's usual value, as a baseline", {}, on_one_field<climatology>, false},
  };
  return table;
}

const Method& find_method(const std::string& name) {
  std::vector<std::string> names;
  for (const Method& method : methods()) {
    if (method.name == name) return method;
    names.push_back(method.name);
  }
  fail("there is no method '{}'; {}", name, suggestion(name, names));
}

Settings resolve_settings(const Method& method, const std::string& file, std::span<const std::string> assignments) {
  Settings settings(method.settings);
  if (!file.empty()) io::read_settings_file(file, settings);
  for (const std::string& assignment : assignments) settings.assign(assignment);
  return settings;
}

}  // namespace halocline::jobs
