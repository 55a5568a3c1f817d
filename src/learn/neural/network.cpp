#include "learn/neural/network.h"

#include <malloc.h>

#include "core/error.h"
#include "core/module.h"

namespace halocline {

namespace {

const NetworkLibrary& load_library() {
  const void* library =
      module_entry("halocline_neural", "neural networks",
                   "install libtorch (the CPU build, from conda-forge or pytorch.org), then build Halocline again");
  // Every step allocates the same tensors anew. If the heap gave their pages back, each step would fault them in again.
  mallopt(M_MMAP_THRESHOLD, 32 << 20);
  mallopt(M_TRIM_THRESHOLD, 128 << 20);
  return *static_cast<const NetworkLibrary*>(library);
}

}  // namespace

const NetworkLibrary& networks() {
  static const NetworkLibrary& library = load_library();
  return library;
}

bool has_networks() {
  try {
    networks();
    return true;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace halocline
