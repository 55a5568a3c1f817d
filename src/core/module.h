#pragma once

#include <string>
#include <string_view>

namespace halocline {

/// Loads ../lib/halocline/NAME.so from beside the program, and returns what its `extern "C" const void* NAME()` does.
/// Libraries that are slow to load live in such modules. `purpose` and `cure` are for the error.
const void* module_entry(const std::string& name, std::string_view purpose, std::string_view cure);

}  // namespace halocline
