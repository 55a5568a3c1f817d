#pragma once

// The build puts this before every file. Without it, each compiles all of `std::format` anew, which is most of its
// time. libstdc++ 16 declares the same itself, but only for C++20.
#include <format>
#include <string_view>

#if defined(_GLIBCXX_RELEASE) && _GLIBCXX_RELEASE == 16 && !defined(__clang__)
#define HALOCLINE_FORMAT_ENGINE                                                                            \
  std::__format::_Sink_iter<char> std::__format::__do_vformat_to<char, 1>(std::__format::_Sink_iter<char>, \
                                                                          std::string_view, std::format_context&)
extern template HALOCLINE_FORMAT_ENGINE;
#endif
