if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "Halocline needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}. "
                      "Name another with -DCMAKE_CXX_COMPILER.")
endif()

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_INSTALL_RPATH_USE_LINK_PATH ON)

add_compile_options(-Wall -Wextra -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers)
# The sanitizers' checks bring false warnings with them.
if(HALOCLINE_DEVELOPER AND NOT HALOCLINE_SANITIZE)
  add_compile_options(-Werror)
endif()
# No fused multiply-add, so that every vector width rounds alike. The other two change no result, and let loops with
# square roots and choices vectorise.
add_compile_options(-ffp-contract=off -fno-math-errno -fno-trapping-math)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:SHELL:-include ${PROJECT_SOURCE_DIR}/src/core/format_once.h>")
add_link_options(LINKER:--as-needed)

if(HALOCLINE_SANITIZE)
  set(sanitizers -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all)
  add_compile_options(${sanitizers} -D_GLIBCXX_ASSERTIONS -g1)
  add_link_options(${sanitizers})
  set(CMAKE_CXX_FLAGS_RELEASE -O1)
  # Its kernels are unrolled so far that checking each of their temporaries takes the compiler gigabytes.
  set_source_files_properties(src/learn/trees/tree_scorer.cpp PROPERTIES COMPILE_OPTIONS
                              "-fno-sanitize=undefined;-fno-sanitize-address-use-after-scope")
endif()
