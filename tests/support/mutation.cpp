#include "support/mutation.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <limits>
#include <vector>

#include "core/text.h"

namespace halocline::test {
namespace {

template <class T>
void put_extreme(char* place, Random random) {
  using Limits = std::numeric_limits<T>;
  const std::array<T, 9> extremes = {0,
                                     1,
                                     -1,
                                     Limits::max(),
                                     Limits::lowest(),
                                     Limits::quiet_NaN(),
                                     Limits::infinity(),
                                     static_cast<T>(random.below(100, 0)),
                                     static_cast<T>(random.below(Index{1} << 30, 1))};
  std::memcpy(place, &extremes.at(random.below(extremes.size(), 2)), sizeof(T));
}

void mutate_once(std::string& text, Random random) {
  static const std::vector<std::string> tokens = split(
      "\n~\r~\r\n~\t~ ~\"~'~,~;~|~=~[~]~(~)~{~}~:~#~!~/~-~+~.~0~-1~99~1e308~1e-320~nan~inf~2147483648~"
      "9223372036854775807~99999999999999999999~\xEF\xBB\xBF~\xFF\xFE~T~Z~end",
      "~");
  const auto size = static_cast<Index>(text.size());
  const Index at = random.below(size + 1, 0);
  const Index length = random.below(random.below(4, 1) == 0 ? 60 : 5, 2);
  const std::string& token = tokens[random.below(std::ssize(tokens), 3)];
  switch (random.below(7, 4)) {
    case 0: text.replace(at, 1, 1, static_cast<char>(random.bits(5))); break;
    case 1: text.erase(at, length); break;
    case 2: text.insert(at, text.substr(random.below(size + 1, 5), length)); break;
    case 3: text.resize(std::max(at, random.below(size + 1, 5))); break;
    case 4: text.insert(at, token); break;
    default: text.replace(at, length, token);
  }
}

}  // namespace

Index fuzz_rounds(Index usual) {
  const char* factor = std::getenv("HALOCLINE_FUZZ");
  return usual * static_cast<Index>(parse_number(factor == nullptr ? "" : factor).value_or(1));
}

std::string mutated_text(std::string_view text, Random random) {
  std::string changed(text);
  for (Index step = random.below(4, -1); step >= 0; --step) mutate_once(changed, random.branch(step));
  return changed;
}

std::string mutated_numbers(std::string_view bytes, int type, Random random) {
  const int width = std::abs(type);
  const Index count = std::ssize(bytes) / width;
  std::string changed(bytes);
  if (count == 0 || random.below(4, 0) == 0) {
    changed.resize(width * random.below((2 * count) + 2, 1));
    return changed;
  }
  char* place = &changed[width * random.below(count, 1)];
  switch (type) {
    case -8: put_extreme<double>(place, random.branch(2)); break;
    case -4: put_extreme<float>(place, random.branch(2)); break;
    case 8: put_extreme<std::int64_t>(place, random.branch(2)); break;
    case 4: put_extreme<std::int32_t>(place, random.branch(2)); break;
    case 2: put_extreme<std::int16_t>(place, random.branch(2)); break;
    default: put_extreme<std::int8_t>(place, random.branch(2));
  }
  return changed;
}

}  // namespace halocline::test
