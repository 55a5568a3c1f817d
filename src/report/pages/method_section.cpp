#include "report/pages/method_section.h"

#include <algorithm>
#include <format>
#include <ranges>
#include <span>
#include <vector>

namespace halocline::report {
namespace {

constexpr std::size_t kFeaturesShown = 14;

std::vector<double> physical(const Validation& validation, const MethodResult& result, float Scorecard::Pair::* part) {
  std::vector<float> values;
  values.reserve(result.sample.size());
  for (const Scorecard::Pair& pair : result.sample) values.push_back(pair.*part);
  validation.test_set->to_physical(values);
  return {values.begin(), values.end()};
}

Figure means_figure(const Validation& validation, const MethodResult& result) {
  using enum ErrorSums::Term;
  const Subject& subject = validation.subject;
  const bool monthly = Periods::months(subject.time).dates.size() > 3;
  Periods periods = monthly ? Periods::months(subject.time) : Periods::each_date(subject.time);
  const std::vector<ErrorSums> by_date = result.card.by_date(Space::physical);
  Series observed{.name = "Observed"};
  Series estimated{.name = std::format("Estimated, with the mean {:g}% interval", 100 * validation.level)};
  for (const auto& [dates, middle] : std::views::zip(periods.dates, periods.middles)) {
    const ErrorSums sums = compute_total(std::span(by_date).subspan(dates.first, dates.size()));
    if (sums.sums[cells] == 0) continue;
    observed.x.push_back(middle);
    observed.y.push_back(validation.test_set->centre(Space::physical) + sums.mean(truth));
    estimated.y.push_back(observed.y.back() + sums.mean(error));
    estimated.lower.push_back(estimated.y.back() - sums.mean(below));
    estimated.upper.push_back(estimated.y.back() + sums.mean(above));
  }
  estimated.x = observed.x;
  observed.stroke = Stroke::dashed;
  return {monthly ? "Mean of the hidden cells by month" : "Mean of the hidden cells by date", "",
          draw_series({subject.date_axis(), subject.value_axis(), {estimated, observed}})};
}

Figure importance_figure(const MethodResult& result) {
  std::vector<Bar> bars;
  bars.reserve(result.importance.size());
  for (const auto& [feature, share] : result.importance) bars.push_back({feature, 100 * share});
  std::ranges::stable_sort(bars, std::greater(), &Bar::value);
  bars.resize(std::min(bars.size(), kFeaturesShown));
  return {"Feature importance",
          std::format("{}: the first {} of its {} features.", result.name, bars.size(), result.importance.size()),
          draw_bars("Share of the error that the trees remove (%)", bars)};
}

}  // namespace

Section method_section(const Validation& validation, const MethodResult& result) {
  const Subject& subject = validation.subject;
  Axis observed = subject.value_axis();
  observed.label = "Observed " + observed.label;
  std::vector<double> residuals;
  residuals.reserve(result.sample.size());
  for (const Scorecard::Pair& pair : result.sample) residuals.push_back(pair.estimate - pair.truth);
  Section section{
      .title = "The best method",
      .text = std::format(
          "{} on the hidden cells. Where they are many, the dots and the residuals are a random sample.", result.name),
      .figures = {{"Observed against estimated", "",
                   draw_scatter(observed, "Estimated " + subject.value_axis().label,
                                physical(validation, result, &Scorecard::Pair::truth),
                                physical(validation, result, &Scorecard::Pair::estimate))},
                  {"Residuals", "",
                   draw_histogram({with_units("Estimated less observed", subject.working_units())}, residuals)},
                  means_figure(validation, result)}};
  const auto with_features =
      std::ranges::find_if(validation.results, [](const MethodResult& other) { return !other.importance.empty(); });
  if (with_features != validation.results.end()) section.figures.push_back(importance_figure(*with_features));
  return section;
}

}  // namespace halocline::report
