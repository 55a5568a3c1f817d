# Ways to look for a library. Each adds to `found_libraries`, which `--version` prints, or to `missing_libraries`, so
# that one message can name all that are wanting.

find_package(PkgConfig REQUIRED)

# `version` is empty where a library does not tell it. `lowest` is 0 where any will do.
macro(record_library name found version lowest)
  if(NOT ${found})
    string(REGEX REPLACE " 0 or later" "" wanted "${name} ${lowest} or later")
    list(APPEND missing_libraries "${wanted}: not found")
  elseif(NOT "${version}" STREQUAL "" AND "${version}" VERSION_LESS ${lowest})
    list(APPEND missing_libraries "${name} ${lowest} or later: found ${version}")
  else()
    list(APPEND found_libraries "${name} ${version}")
  endif()
endmacro()

macro(need_package name lowest)
  find_package(${name} QUIET ${ARGN})
  # CMake's older modules use the second name.
  if(NOT ${name}_VERSION)
    set(${name}_VERSION ${${name}_VERSION_STRING})
  endif()
  record_library(${name} ${name}_FOUND "${${name}_VERSION}" ${lowest})
endmacro()

macro(need_pkg_config name lowest)
  pkg_check_modules(${name} QUIET IMPORTED_TARGET ${name})
  record_library(${name} ${name}_FOUND "${${name}_VERSION}" ${lowest})
endmacro()

# Defines halocline::NAME, for a library whose own package file asks for more than linking needs. Its version is the
# values of the macros in VERSION_HEADER that match VERSION_MACROS.
function(find_plain_library name)
  cmake_parse_arguments(PARSE_ARGV 1 plain "" "HEADER;VERSION_HEADER;VERSION_MACROS" "LIBRARIES")
  set(${name}_FOUND FALSE PARENT_SCOPE)
  find_path(${name}_INCLUDE_DIR ${plain_HEADER})
  if(NOT ${name}_INCLUDE_DIR)
    return()
  endif()
  foreach(library IN LISTS plain_LIBRARIES)
    find_library(${library}_LIBRARY ${library})
    if(NOT ${library}_LIBRARY)
      return()
    endif()
    list(APPEND paths ${${library}_LIBRARY})
  endforeach()
  add_library(halocline::${name} INTERFACE IMPORTED)
  target_include_directories(halocline::${name} INTERFACE ${${name}_INCLUDE_DIR})
  target_link_libraries(halocline::${name} INTERFACE ${paths})
  set(${name}_FOUND TRUE PARENT_SCOPE)

  if(plain_VERSION_HEADER AND EXISTS ${${name}_INCLUDE_DIR}/${plain_VERSION_HEADER})
    file(STRINGS ${${name}_INCLUDE_DIR}/${plain_VERSION_HEADER} parts REGEX "^#define +${plain_VERSION_MACROS} +[0-9]")
    list(TRANSFORM parts REPLACE "^#define +[A-Z0-9_]+ +([0-9]+).*" "\\1")
    list(JOIN parts . version)
    set(${name}_VERSION ${version} PARENT_SCOPE)
  endif()
endfunction()

macro(need_plain_library name lowest)
  find_plain_library(${name} ${ARGN})
  record_library(${name} ${name}_FOUND "${${name}_VERSION}" ${lowest})
endmacro()
