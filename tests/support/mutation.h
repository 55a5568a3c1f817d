#pragma once

#include <string>
#include <string_view>

#include "core/index.h"
#include "core/random.h"

/// Seeded damage to valid input, for the fuzzers.
namespace halocline::test {

/// `usual`, times HALOCLINE_FUZZ from the environment.
Index fuzz_rounds(Index usual);

/// Changes, cuts, repeats or inserts in a few places. It favours the marks and numbers that parsers stumble on.
std::string mutated_text(std::string_view text, Random random);

/// Puts an extreme or random value in place of one of the numbers in `bytes`, or changes how many there are. `type` is
/// a number's size in bytes, negative for floating point.
std::string mutated_numbers(std::string_view bytes, int type, Random random);

}  // namespace halocline::test
