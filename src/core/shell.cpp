#include "core/shell.h"

#include <algorithm>
#include <cctype>

namespace halocline {

std::string shell_word(std::string_view text) {
  const auto plain = [](unsigned char letter) {
    return std::isalnum(letter) != 0 || std::string_view("-_./=,:@#+").contains(static_cast<char>(letter));
  };
  if (!text.empty() && text.front() != '#' && std::ranges::all_of(text, plain)) return std::string(text);
  std::string word = "'";
  for (const char letter : text) word += letter == '\'' ? R"('\'')" : std::string(1, letter);
  return word + "'";
}

}  // namespace halocline
