cmake_minimum_required(VERSION 4.4)
project(halocline VERSION 0.2.0 LANGUAGES C CXX)

option(HALOCLINE_NEURAL "Build the module for neural networks, if libtorch is found" ON)
option(HALOCLINE_DEVELOPER "Define the tests and benchmarks, and treat warnings as errors" OFF)
option(HALOCLINE_UNITY "Compile each directory as one translation unit" ON)
option(HALOCLINE_SANITIZE "Build with AddressSanitizer and UndefinedBehaviorSanitizer" OFF)

include(cmake/compiler.cmake)
include(cmake/dependencies.cmake)
include(cmake/targets.cmake)

add_layer(core src/core LIBRARIES TBB::tbb halocline::highway indicators::indicators ${CMAKE_DL_LIBS})
add_layer(mpi mpi LAYERS core LIBRARIES MPI::MPI_CXX)
add_layer(decomposition decomposition LAYERS mpi
          LIBRARIES halocline::highway Eigen3::Eigen ${ScaLAPACK_LIBRARY} MPI::MPI_CXX)
add_layer(io src/io LAYERS decomposition
          LIBRARIES PkgConfig::netcdf halocline::HDF5 PkgConfig::libdeflate PkgConfig::libisal MPI::MPI_CXX
                    tomlplusplus::tomlplusplus ZLIB::ZLIB CURL::libcurl nlohmann_json::nlohmann_json)
add_layer(prepare src/prepare LAYERS io)
add_layer(learn src/learn LAYERS mpi
          LIBRARIES halocline::XGBoost halocline::highway nanoflann::nanoflann nlohmann_json::nlohmann_json
                    halocline::libsvm halocline::LightGBM Eigen3::Eigen)
add_layer(evaluate src/evaluate LAYERS decomposition learn)
add_layer(fill src/fill LAYERS evaluate LIBRARIES halocline::highway nanoflann::nanoflann)
add_layer(report src/report LAYERS evaluate prepare LIBRARIES PNG::PNG nlohmann_json::nlohmann_json)
add_layer(retrieve src/retrieve LAYERS evaluate prepare)
add_layer(series src/series LAYERS retrieve LIBRARIES halocline::highway)
add_layer(slurm slurm LAYERS io)
add_layer(jobs jobs LAYERS fill prepare report retrieve series slurm LIBRARIES nlohmann_json::nlohmann_json)

# The report's template, style sheet and script are compiled into the program.
foreach(kind html css js)
  set(asset ${PROJECT_SOURCE_DIR}/src/report/assets/page.${kind})
  file(READ ${asset} page_${kind})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${asset})
endforeach()
configure_file(src/report/assets/page_assets.h.in generated/page_assets.h @ONLY)
target_include_directories(halocline_report SYSTEM PRIVATE ${inja_INCLUDE_DIR} ${PROJECT_BINARY_DIR}/generated)
# A page is rendered once, and optimising the template engine takes long.
set_source_files_properties(src/report/pages/page.cpp PROPERTIES COMPILE_OPTIONS -O0)

list(JOIN found_libraries "," libraries)
set_source_files_properties(jobs/provenance.cpp PROPERTIES COMPILE_DEFINITIONS
                            "HALOCLINE_VERSION=\"${PROJECT_VERSION}\";HALOCLINE_LIBRARIES=\"${libraries}\"")

file(GLOB_RECURSE cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_executable(halocline ${cli_sources})
group_by_directory(halocline)
target_include_directories(halocline PRIVATE src)
target_link_libraries(halocline PRIVATE halocline_jobs CLI11::CLI11)
# Parsing arguments takes no time, and optimising the parser takes long.
target_compile_options(halocline PRIVATE -O0)
target_compile_definitions(halocline PRIVATE CLI11_COMPILE)
install(TARGETS halocline)
install(DIRECTORY jobs/recipes DESTINATION share/halocline)

add_custom_target(modules)
add_module(gdal src/plugins/gdal LIBRARIES GDAL::GDAL)
if(TARGET halocline::torch)
  add_module(neural src/plugins/torch LIBRARIES halocline::torch)
endif()

if(HALOCLINE_DEVELOPER)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(benchmarks)
endif()

