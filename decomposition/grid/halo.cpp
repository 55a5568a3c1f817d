#include "decomposition/grid/halo.h"

#include <span>

#include "core/phases.h"

namespace halocline {
namespace {

Index get_area(const std::vector<Box>& boxes) {
  Index area = 0;
  for (const Box& box : boxes) area += box.area();
  return area;
}

}  // namespace

HaloPlan::HaloPlan(const Tiling& tiling, int rank, Index width) : box_(tiling.tiles[rank].grown(width)) {
  const Box& tile = tiling.tiles[rank];
  const Index turns = tiling.periodic ? ceil_div(width, tiling.grid.width()) : 0;
  for (int peer = 0; peer < std::ssize(tiling.tiles); ++peer) {
    const Box& other = tiling.tiles[peer];
    Route route{.peer = peer, .sent = {}, .received = {}};
    for (Index turn = -turns; turn <= turns; ++turn) {
      if (peer == rank && turn == 0) continue;
      const Index shift = turn * tiling.grid.width();
      const Box sent = other.grown(width).shifted(0, -shift).intersect(tile);
      const Box received = box_.intersect(other.shifted(0, shift));
      if (!sent.empty()) route.sent.push_back(sent);
      if (!received.empty()) route.received.push_back(received);
    }
    if (!route.sent.empty()) routes_.push_back(std::move(route));
  }
}

void HaloPlan::exchange(const mpi::Communicator& world, Field<float>& field) const {
  const PhaseTimer timer(Phase::halo);
  std::vector<std::vector<float>> outgoing(routes_.size());
  std::vector<std::vector<float>> incoming(routes_.size());
  std::vector<mpi::Message<const std::byte>> sends;
  std::vector<mpi::Message<std::byte>> receives;
  for (std::size_t i = 0; i < routes_.size(); ++i) {
    const Route& route = routes_[i];
    outgoing[i].reserve(field.layers() * get_area(route.sent));
    for (Index layer = 0; layer < field.layers(); ++layer) {
      for (const Box& part : route.sent) field.pack(layer, part, outgoing[i]);
    }
    if (route.peer == world.rank()) {
      incoming[i] = std::move(outgoing[i]);
      continue;
    }
    incoming[i].resize(field.layers() * get_area(route.received));
    sends.push_back({route.peer, std::as_bytes(std::span(outgoing[i]))});
    receives.push_back({route.peer, std::as_writable_bytes(std::span(incoming[i]))});
  }
  world.exchange(sends, receives);
  for (std::size_t i = 0; i < routes_.size(); ++i) {
    std::span<const float> rest = incoming[i];
    for (Index layer = 0; layer < field.layers(); ++layer) {
      for (const Box& part : routes_[i].received) rest = field.unpack(layer, part, rest);
    }
  }
}

}  // namespace halocline
