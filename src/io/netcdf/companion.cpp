#include "io/netcdf/companion.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "io/netcdf/packing.h"

namespace halocline::io {
namespace {

constexpr Index kBandValues = Index{1} << 17;

Index row_length(const Variable& variable) {
  return variable.dimensions.size() < 2 ? 1 : variable.dimensions.back().length;
}

}  // namespace

Companion Companion::of(Array array) {
  return {array.variable, [length = row_length(array.variable),
                           values = std::make_shared<const std::vector<double>>(std::move(array.values))](
                              Range rows, const Take& take) {
            take(rows, std::span(*values).subspan(rows.first * length, rows.size() * length));
          }};
}

Companion Companion::in_file(const std::string& path, const Variable& stored, Variable described) {
  const Packing packing = Packing::of(stored.type.value_or(NumberType::float64), stored.attributes);
  described.type = packing.double_precision ? NumberType::float64 : NumberType::float32;
  return {std::move(described), [path, stored, packing](Range rows, const Take& take) {
            const NetcdfFile file = NetcdfFile::open(path);
            // Whole chunks, so that each is inflated once.
            const Index height =
                round_up(ceil_div(kBandValues, row_length(stored)), stored.chunks.empty() ? 1 : stored.chunks.front());
            for (Index first = rows.first; first < rows.last; first = round_up(first + 1, height)) {
              const Range band{first, std::min(rows.last, round_up(first + 1, height))};
              std::vector<double> values = file.read_rows(stored, band);
              packing.decode(values);
              take(band, values);
            }
          }};
}

Companion Companion::keeping(const std::string& dimension, std::vector<Index> indices) const {
  Companion kept = *this;
  const auto found = std::ranges::find(kept.variable.dimensions, dimension, &Dimension::name);
  if (found == kept.variable.dimensions.end()) return kept;
  found->length = std::ssize(indices);
  if (found == kept.variable.dimensions.begin()) {
    kept.scan = [whole = scan, indices = std::move(indices)](Range rows, const Take& take) {
      for (Index first = rows.first, last = first; first < rows.last; first = last) {
        const Index shift = indices[first] - first;
        while (last < rows.last && indices[last] - last == shift) ++last;
        whole({first + shift, last + shift}, [&](Range band, std::span<const double> values) {
          take({band.first - shift, band.last - shift}, values);
        });
      }
    };
    return kept;
  }
  kept.scan = [whole = scan, indices = std::move(indices), length = row_length(variable)](Range rows,
                                                                                          const Take& take) {
    whole(rows, [&](Range band, std::span<const double> values) {
      std::vector<double> columns;
      columns.reserve(band.size() * indices.size());
      for (Index row = 0; row < band.size(); ++row) {
        for (const Index column : indices) columns.push_back(values[(row * length) + column]);
      }
      take(band, columns);
    });
  };
  return kept;
}

}  // namespace halocline::io
