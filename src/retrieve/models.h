#pragma once

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/settings.h"
#include "learn/regressor.h"

namespace halocline {

/// A line in the table of regressors.
struct ModelKind {
  std::string name;
  std::string summary;
  std::vector<Setting> settings;
  /// Empty for a blend.
  std::function<std::unique_ptr<const Regressor>(const Settings&)> make;
  /// A band ratio's wavelengths, with the green one last. Such a model predicts log10 from that ratio alone.
  std::vector<double> wavelengths;
  /// A blend's members.
  std::vector<std::string> members;
  bool by_default = true;
};

const std::vector<ModelKind>& model_kinds();
const ModelKind& find_model_kind(std::string_view name);

/// The settings of every model.
class ModelSettings {
 public:
  ModelSettings();

  /// Takes `MODEL.KEY=VALUE`, or `KEY=VALUE` for every model that has such a setting.
  void assign(std::string_view assignment);
  [[nodiscard]] std::shared_ptr<const Regressor> make(const std::string& model) const;
  [[nodiscard]] std::string describe(const std::string& model) const;
  /// The length of the sequences that a model takes, or 0 if it takes none.
  [[nodiscard]] Index get_steps(const std::string& model) const;
  /// Whether any model has a setting of this name.
  [[nodiscard]] static bool knows(std::string_view key);

 private:
  std::map<std::string, Settings> settings_;
};

}  // namespace halocline
