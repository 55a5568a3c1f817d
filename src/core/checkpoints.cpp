#include "core/checkpoints.h"

namespace halocline {
namespace {

Checkpoints*& in_use() {
  static Checkpoints* store = nullptr;
  return store;
}

}  // namespace

Checkpoints& checkpoints() {
  static Checkpoints none;
  return in_use() != nullptr ? *in_use() : none;
}

void use_checkpoints(Checkpoints* store) { in_use() = store; }

}  // namespace halocline
