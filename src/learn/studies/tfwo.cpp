#include "learn/studies/tfwo.h"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <utility>

namespace halocline {
namespace {

constexpr Index kWhirlpools = 3;

struct Object {
  std::vector<double> place;
  double cost = 0;
  double angle = 0;

  [[nodiscard]] double sum() const { return std::accumulate(place.begin(), place.end(), 0.0); }
};

/// The first objects are the whirlpools. Each later one belongs to them in turn.
class Flow {
 public:
  Flow(const std::function<double(std::span<const double>)>& cost, Index dimensions, double lowest, double highest,
       Index population, Random random)
      : cost_(&cost), lowest_(lowest), highest_(highest), random_(random), objects_(population) {
    for (Object& object : objects_) {
      object.place.resize(dimensions);
      for (double& value : object.place) value = std::lerp(lowest, highest, draw());
      object.cost = std::fmin(cost(object.place), HUGE_VAL);
    }
    std::ranges::stable_sort(objects_, {}, &Object::cost);
  }

  void advance() {
    for (Index at = kWhirlpools; at < std::ssize(objects_); ++at) circle(objects_[at], at % kWhirlpools);
    for (Index at = 0; at < kWhirlpools; ++at) attract(at);
    for (Index at = kWhirlpools; at < std::ssize(objects_); ++at) {
      if (objects_[at].cost < objects_[at % kWhirlpools].cost) std::swap(objects_[at], objects_[at % kWhirlpools]);
    }
  }

  [[nodiscard]] const Object& best() const { return *std::ranges::min_element(objects_, {}, &Object::cost); }

 private:
  double draw() { return random_.uniform(draws_++); }

  void turn(Object& object) {
    const double first = draw();
    object.angle += first * draw() * std::numbers::pi;
  }

  void move_if_better(Object& object, std::vector<double> place) {
    for (double& value : place) value = std::clamp(value, lowest_, highest_);
    if (const double cost = (*cost_)(place); cost <= object.cost) object = {std::move(place), cost, object.angle};
  }

  /// The two other whirlpools, the one with the stronger pull first: that which is low and near.
  [[nodiscard]] std::pair<const Object*, const Object*> others(const Object& object, Index own, double power) const {
    const Object* one = &objects_[(own + 1) % kWhirlpools];
    const Object* other = &objects_[(own + 2) % kWhirlpools];
    const auto weakness = [&](const Object* pool) {
      return pool->cost * std::pow(std::abs(pool->sum() - object.sum()), power);
    };
    return weakness(one) <= weakness(other) ? std::pair{one, other} : std::pair{other, one};
  }

  void circle(Object& object, Index own) {
    turn(object);
    const auto [strong, weak] = others(object, own, 0.5);
    const double cosine = std::cos(object.angle);
    const double sine = std::sin(object.angle);
    std::vector<double> place = objects_[own].place;
    for (std::size_t at = 0; at < place.size(); ++at) {
      const double toward = cosine * draw() * (strong->place[at] - object.place[at]);
      place[at] -= (toward - (sine * draw() * (weak->place[at] - object.place[at]))) * (1 + std::abs(cosine - sine));
    }
    move_if_better(object, std::move(place));
    // Now and then the centrifugal force throws one coordinate anywhere.
    if (draw() >= std::pow(cosine * sine, 4)) return;
    const Index thrown = random_.below(std::ssize(object.place), draws_++);
    object.place[thrown] = std::lerp(lowest_, highest_, draw());
    object.cost = std::fmin((*cost_)(object.place), HUGE_VAL);
  }

  void attract(Index own) {
    Object& pool = objects_[own];
    turn(pool);
    const Object& strong = *others(pool, own, 1).first;
    std::vector<double> place = strong.place;
    for (std::size_t at = 0; at < place.size(); ++at)
      place[at] -= draw() * std::abs(std::cos(pool.angle) + std::sin(pool.angle)) * (strong.place[at] - pool.place[at]);
    move_if_better(pool, std::move(place));
  }

  const std::function<double(std::span<const double>)>* cost_;
  double lowest_;
  double highest_;
  Random random_;
  Index draws_ = 0;
  std::vector<Object> objects_;
};

}  // namespace

std::vector<Setting> SwarmOptions::declared() const {
  return {Setting::integer("population", population, 2 * kWhirlpools, 10000, "The objects in the swarm"),
          Setting::integer("iterations", iterations, 1, 100000, "How often each moves")};
}

SwarmOptions SwarmOptions::from(const Settings& settings) {
  return {settings.integer("population"), settings.integer("iterations")};
}

std::vector<double> minimise_by_tfwo(const std::function<double(std::span<const double>)>& cost, Index dimensions,
                                     double lowest, double highest, const SwarmOptions& options, Random random) {
  Flow flow(cost, dimensions, lowest, highest, options.population, random);
  for (Index iteration = 0; iteration < options.iterations; ++iteration) flow.advance();
  return flow.best().place;
}

}  // namespace halocline
