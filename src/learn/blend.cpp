#include "learn/blend.h"

#include <algorithm>
#include <string>

namespace halocline {
namespace {

std::string member_name(Index member) { return "members/" + std::to_string(member); }

}  // namespace

void MeanPredictor::predict(const Table& features, std::span<float> predictions) const {
  std::vector<float> own(features.rows());
  std::fill_n(predictions.begin(), features.rows(), 0.0F);
  for (const auto& member : members_) {
    member->predict(features, own);
    for (Index row = 0; row < features.rows(); ++row)
      predictions[row] += own[row] / static_cast<float>(members_.size());
  }
}

void MeanPredictor::save(Archive& archive) const {
  for (Index member = 0; member < std::ssize(members_); ++member) {
    Archive part;
    members_[member]->save(part);
    archive.put_part(member_name(member), part);
  }
}

std::unique_ptr<const MeanPredictor> MeanPredictor::load(
    const Archive& archive, Index count,
    const std::function<std::unique_ptr<const Predictor>(Index, const Archive&)>& load_member) {
  Members members;
  for (Index member = 0; member < count; ++member) {
    members.push_back(load_member(member, archive.part(member_name(member))));
    Archive::require(members.back()->columns() == members.front()->columns(), "members");
  }
  return std::make_unique<MeanPredictor>(std::move(members));
}

std::unique_ptr<const Predictor> Blend::fit(const mpi::Communicator& world, TrainingSet rows, Random random) const {
  MeanPredictor::Members fitted;
  for (const auto& member : members_) fitted.push_back(member->fit(world, rows, random));
  return std::make_unique<MeanPredictor>(std::move(fitted));
}

std::unique_ptr<const Predictor> Blend::load(const Archive& archive) const {
  return MeanPredictor::load(archive, std::ssize(members_),
                             [&](Index member, const Archive& part) { return members_[member]->load(part); });
}

Index Blend::fit_bytes(Index rows, Index all_rows, Index columns) const {
  Index bytes = 0;
  for (const auto& member : members_) bytes += member->fit_bytes(rows, all_rows, columns);
  return bytes;
}

}  // namespace halocline
