#include "evaluate/masking/table_splits.h"

#include <algorithm>
#include <map>

#include "learn/local_regressor.h"

namespace halocline {
namespace {

using Members = std::vector<std::vector<Index>>;

/// The rows of each group, the highest group first.
Members get_members(std::span<const Index> groups) {
  std::map<Index, std::vector<Index>> by_group;
  for (Index row = 0; row < std::ssize(groups); ++row) by_group[-groups[row]].push_back(row);
  Members members;
  members.reserve(by_group.size());
  for (auto& [group, rows] : by_group) members.push_back(std::move(rows));
  return members;
}

Members in_random_order(Members members, Random random) {
  Members ordered;
  for (const Index at : shuffled(std::ssize(members), random)) ordered.push_back(std::move(members[at]));
  return ordered;
}

void train_on_the_rest(Index rows, Fold& fold) {
  std::ranges::sort(fold.test);
  for (Index row = 0; row < rows; ++row) {
    if (!std::ranges::binary_search(fold.test, row)) fold.train.push_back(row);
  }
}

Fold holdout(const Members& members, Index rows, double share) {
  Fold fold;
  const Index requested = std::max<Index>(1, std::llround(share * static_cast<double>(rows)));
  for (std::size_t at = 0; at + 1 < members.size() && std::ssize(fold.test) < requested; ++at)
    fold.test.insert(fold.test.end(), members[at].begin(), members[at].end());
  train_on_the_rest(rows, fold);
  return fold;
}

}  // namespace

std::vector<Fold> k_folds(std::span<const Index> groups, Index folds, Random random) {
  const Members members = in_random_order(get_members(groups), random);
  std::vector<Fold> all(std::min(folds, std::ssize(members)));
  for (const std::vector<Index>& rows : members) {
    Fold& smallest = *std::ranges::min_element(all, {}, [](const Fold& fold) { return fold.test.size(); });
    smallest.test.insert(smallest.test.end(), rows.begin(), rows.end());
  }
  for (Fold& fold : all) {
    fold.number = &fold - all.data();
    train_on_the_rest(std::ssize(groups), fold);
  }
  return all;
}

Fold random_holdout(std::span<const Index> groups, double share, Random random) {
  return holdout(in_random_order(get_members(groups), random), std::ssize(groups), share);
}

Fold latest_holdout(std::span<const Index> groups, double share) {
  return holdout(get_members(groups), std::ssize(groups), share);
}

}  // namespace halocline
