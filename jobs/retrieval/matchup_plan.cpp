#include "jobs/retrieval/matchup_plan.h"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <string>

#include "core/error.h"
#include "core/log.h"
#include "core/text.h"
#include "retrieve/features.h"

namespace halocline::jobs {
namespace {

using Texts = std::vector<std::string>;

/// An option that takes `VALUE` or `NAME=VALUE`, as it applies to one product.
class Rule {
 public:
  Rule(std::string option, const Texts& given, const std::string& product, const Texts& products)
      : option_(std::move(option)) {
    Texts own;
    for (const std::string& text : given) {
      const std::size_t sign = text.find('=');
      const std::string name = sign == std::string::npos ? "" : text.substr(0, sign);
      if (!name.empty() && !std::ranges::contains(products, name))
        fail("{} {}: there is no product '{}'; {}", option_, text, name, suggestion(name, products));
      if (name.empty() || name == product) (name.empty() ? values_ : own).push_back(text.substr(sign + 1));
    }
    by_name_ = !own.empty();
    if (by_name_) values_ = own;
  }

  [[nodiscard]] bool given() const { return !values_.empty(); }
  [[nodiscard]] bool by_name() const { return by_name_; }

  [[nodiscard]] std::vector<Index> wholes(Index lowest, Index highest) const {
    std::vector<Index> numbers;
    for (const std::string& word : split(joined(values_), ", ")) {
      const double number = parse_number(word).value_or(-1);
      if (number != std::clamp<double>(std::round(number), static_cast<double>(lowest), static_cast<double>(highest)))
        fail("{}: '{}' is not a whole number from {} to {}", option_, word, lowest, highest);
      if (!std::ranges::contains(numbers, static_cast<Index>(number))) numbers.push_back(static_cast<Index>(number));
    }
    return numbers;
  }

  [[nodiscard]] Index whole(Index usual, Index highest) const {
    const std::vector<Index> numbers = wholes(1, highest);
    if (numbers.size() > 1) fail("{} takes one value for each product", option_);
    return numbers.empty() ? usual : numbers.front();
  }

  /// `units` has the factor of each ending, or the value of a word.
  [[nodiscard]] double amount(double usual, const std::map<std::string, double>& units, const char* example) const {
    if (!given()) return usual;
    const std::string text = lowercase(values_.back());
    const std::size_t end = text.find_last_of("0123456789.") + 1;
    const auto unit = units.find(std::string(trimmed(text.substr(end))));
    const double number = end == 0 ? 1 : parse_number(text.substr(0, end)).value_or(-1);
    if (unit == units.end() || number < 0) fail("{}: '{}' is not like {}", option_, text, example);
    return number * unit->second;
  }

 private:
  std::string option_;
  Texts values_;
  bool by_name_ = false;
};

ProductPlan plan_product(const MatchupOptions& options, const io::DataTable& samples, const ProductSource& source,
                         const Texts& names) {
  const auto rule = [&](const char* option, const Texts& given) { return Rule(option, given, source.name, names); };
  const Rule variation = rule("--max-cv", options.max_variation);
  ProductPlan plan{.source = source, .window = {.variation_given = variation.given()}};
  plan.window.size = rule("--window", options.window).whole(plan.window.size, 51);
  if (plan.window.size % 2 == 0) fail("--window must be odd, so that the sample is in its middle");
  const Index cells = plan.window.size * plan.window.size;
  plan.window.min_valid = rule("--min-valid", options.min_valid).whole(ceil_div(4 * cells, 9), cells);
  plan.window.max_variation = variation.amount(plan.window.max_variation, {{"", 1}, {"none", HUGE_VAL}}, "0.3 or none");

  Sampling sampling{.product = source.name,
                    .variable = source.variable,
                    .level = source.level,
                    .lag_window = rule("--lag-window", options.lag_window).whole(1, 3660),
                    .tolerance = rule("--tolerance", options.tolerance)
                                     .amount(NAN, {{"", 1}, {"h", 1}, {"min", 1.0 / 60}, {"d", 24}, {"any", 1e7}},
                                             "3h, 30min, 2d or any"),
                    .resolution = rule("--resolution", options.resolution).amount(NAN, {{"", 1}}, "0.01")};
  if (sampling.resolution == 0) fail("--resolution must be above 0");
  const Rule lagging = rule("--lags", options.lags);
  std::vector<Index> lags = lagging.wholes(0, 3660);
  // NAME=0 exempts a product, which then serves beside every lag of the others.
  if (lagging.by_name() && lags == std::vector<Index>{0}) lags.clear();
  if (lags.empty() && (samples.find(source.name) || is_place_or_time(source.name))) {
    sampling.product += "_satellite";
    log_info("{} has a column '{}' already, so the product's is '{}'", samples.file(), source.name, sampling.product);
  }
  for (const Index lag : lags.empty() ? std::vector<Index>{0} : lags) {
    sampling.lag = lag;
    sampling.column = lags.empty() ? sampling.product : std::format("{}_lag{}", sampling.product, lag);
    if (samples.find(sampling.column))
      fail("{} has a column '{}' already; name the product otherwise, as in NAME=FILES#VAR", samples.file(),
           sampling.column);
    plan.samplings.push_back(sampling);
  }
  return plan;
}

}  // namespace

std::vector<ProductPlan> plan_products(const MatchupOptions& options, const io::DataTable& samples) {
  const std::vector<ProductSource> sources = named_products(ProductSource::parse(options.products));
  Texts names;
  names.reserve(sources.size());
  for (const ProductSource& source : sources) names.push_back(source.name);
  std::vector<ProductPlan> plans;
  plans.reserve(sources.size());
  for (const ProductSource& source : sources) plans.push_back(plan_product(options, samples, source, names));
  for (ProductSource& sensor : named_products(ProductSource::parse(options.sensors))) {
    const auto first = std::ranges::find(names, sensor.name);
    if (first == names.end() && names.size() > 1)
      fail("--add-sensor: there is no product '{}'; say which it is for, as in {}=FILES#VAR", sensor.name,
           names.front());
    plans[first == names.end() ? 0 : first - names.begin()].sensor = std::move(sensor);
  }
  return plans;
}

}  // namespace halocline::jobs
