find_package(GTest REQUIRED)
find_package(httplib REQUIRED)
add_compile_options(-O0)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
group_by_directory(test_support)
target_include_directories(test_support PUBLIC .)
target_link_libraries(test_support PUBLIC halocline_jobs GTest::gmock nlohmann_json::nlohmann_json
                                   PRIVATE PkgConfig::netcdf httplib::httplib)
target_compile_definitions(test_support PRIVATE HALOCLINE_PROGRAM="$<TARGET_FILE:halocline>"
                           HALOCLINE_SOURCE_DIR="${PROJECT_SOURCE_DIR}" HALOCLINE_MPIEXEC="${MPIEXEC_EXECUTABLE}")

function(add_test_program directory)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${directory}/*.cpp)
  add_executable(${directory}_tests ${sources})
  group_by_directory(${directory}_tests)
  target_sources(${directory}_tests PRIVATE main.cpp)
  target_link_libraries(${directory}_tests PRIVATE test_support ${ARGN})
  add_dependencies(${directory}_tests modules)
endfunction()

# A deadlock fails by its time limit.
function(add_limited_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES TIMEOUT 600)
endfunction()

# serial/ needs no other rank.
add_test_program(serial)
add_limited_test(serial serial_tests)

# parallel/ runs whole on each of these rank counts.
add_test_program(parallel Eigen3::Eigen)
foreach(ranks 1 2 3 5)
  add_limited_test(parallel_${ranks} ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:parallel_tests>)
endforeach()

# commands/ runs the program as a user does.
add_test_program(commands)
add_dependencies(commands_tests halocline failing_rank)
include(GoogleTest)
gtest_discover_tests(commands_tests DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 600)

add_executable(failing_rank failing_rank.cpp)
target_link_libraries(failing_rank PRIVATE halocline_mpi)
