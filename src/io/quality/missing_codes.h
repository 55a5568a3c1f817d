#pragma once

#include <string>
#include <utility>
#include <vector>

#include "core/error.h"
#include "core/quantities.h"
#include "io/ingest/cube_request.h"
#include "io/quality/value_sample.h"

namespace halocline::io {

/// All ranks throw it together. The caller may read again with the codes in `CubeRequest::missing_codes`.
class UndeclaredCodesError : public Error {
 public:
  UndeclaredCodesError(const std::string& message, std::vector<double> codes)
      : Error(message), codes_(std::move(codes)) {}

  [[nodiscard]] const std::vector<double>& get_codes() const { return codes_; }

 private:
  std::vector<double> codes_;
};

struct MissingCodes {
  /// Point masses that cannot be measurements.
  std::vector<double> certain;
  /// Point masses that lie apart from the other values, but could be measurements.
  std::vector<double> ambiguous;
};

/// Finds the values that stand for missing data. A detection limit or a saturation value is also a point mass, but the
/// field approaches it continuously.
MissingCodes find_missing_codes(const ValueSample& sample, const Quantity& quantity, CodeScreening screening);

}  // namespace halocline::io
