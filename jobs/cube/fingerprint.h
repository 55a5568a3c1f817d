#pragma once

#include <string>

#include "jobs/cube/preparation.h"

namespace halocline::jobs {

/// A hash of every value that was read, and of where and when it is. It does not depend on the rank count, nor on the
/// files' names and times. Collective.
Index compute_fingerprint(const PreprocessedInput& preprocessed);

Index compute_fingerprint(const Archive& archive);

}  // namespace halocline::jobs
