# Most of a file's compile time goes to the standard headers and their templates, so a directory shares one translation
# unit. Names in anonymous namespaces must therefore be unique within a directory.
function(group_by_directory target)
  get_target_property(sources ${target} SOURCES)
  foreach(source IN LISTS sources)
    # Highway includes its kernels' files once for each vector set.
    file(STRINGS ${source} kernel REGEX "^#include <hwy/foreach_target.h>" LIMIT_COUNT 1)
    if(NOT kernel)
      cmake_path(GET source PARENT_PATH directory)
      cmake_path(GET directory FILENAME group)
      set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endif()
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${HALOCLINE_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()

# A layer is a directory, and a library that may use only the layers that it names.
function(add_layer name directory)
  cmake_parse_arguments(PARSE_ARGV 2 layer "" "" "LAYERS;LIBRARIES")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${directory}/*.cpp)
  add_library(halocline_${name} STATIC ${sources})
  group_by_directory(halocline_${name})
  list(TRANSFORM layer_LAYERS PREPEND halocline_)
  target_link_libraries(halocline_${name} PUBLIC ${layer_LAYERS} PRIVATE ${layer_LIBRARIES})
  # Each layer's headers are reached through a link of its own, so including one from above does not compile.
  cmake_path(GET directory FILENAME prefix)
  set(headers ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${headers})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${directory} ${headers}/${prefix} SYMBOLIC)
  target_include_directories(halocline_${name} PUBLIC ${headers})
endfunction()

# A module holds the code for a library that is slow to load, and the program opens it when it is first needed. It uses
# only the headers of the layers, so it holds no second copy of their state.
function(add_module name directory)
  cmake_parse_arguments(PARSE_ARGV 2 module "" "" "LIBRARIES")
  file(GLOB sources CONFIGURE_DEPENDS ${directory}/*.cpp)
  add_library(halocline_${name} MODULE ${sources})
  group_by_directory(halocline_${name})
  target_include_directories(halocline_${name} PRIVATE src)
  target_link_libraries(halocline_${name} PRIVATE ${module_LIBRARIES})
  target_link_options(halocline_${name} PRIVATE LINKER:--no-undefined)
  set_target_properties(halocline_${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/halocline PREFIX "")
  install(TARGETS halocline_${name} DESTINATION lib/halocline)
  add_dependencies(modules halocline_${name})
endfunction()
