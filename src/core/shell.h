#pragma once

#include <string>
#include <string_view>

namespace halocline {

/// Quotes the text, if a shell would otherwise do anything but take it as one word.
std::string shell_word(std::string_view text);

}  // namespace halocline
