include(${CMAKE_CURRENT_LIST_DIR}/finding.cmake)

set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS C CXX)
record_library(MPI MPI_FOUND "${MPI_CXX_VERSION}" 3.1)
# ScaLAPACK goes by several names, and its own package file is often missing.
find_library(ScaLAPACK_LIBRARY NAMES scalapack scalapack-openmpi scalapack-mpich)
record_library(ScaLAPACK ScaLAPACK_LIBRARY "" 0)

need_pkg_config(netcdf 4.8)
if(netcdf_FOUND)
  find_path(netcdf_INCLUDE_DIR netcdf_meta.h HINTS ${netcdf_INCLUDE_DIRS} REQUIRED)
  file(STRINGS ${netcdf_INCLUDE_DIR}/netcdf_meta.h has_pnetcdf REGEX "^#define +NC_HAS_PNETCDF +1")
  if(NOT has_pnetcdf)
    list(APPEND missing_libraries "netcdf built with PnetCDF: the one in ${netcdf_PREFIX} is not")
  endif()
endif()
need_plain_library(HDF5 1.10.5 HEADER hdf5.h LIBRARIES hdf5
                   VERSION_HEADER H5public.h VERSION_MACROS "H5_VERS_(MAJOR|MINOR|RELEASE)")
need_pkg_config(libdeflate 0)
need_pkg_config(libisal 0)
need_package(ZLIB 0)
need_package(GDAL 3.9 CONFIG)
# The netCDF library loads libcurl in any case, so linking it adds nothing to the start.
need_package(CURL 7.85)
need_package(PNG 1.6)

need_package(TBB 2021)
need_package(hwy 1.2)
need_package(Eigen3 3.4 NO_MODULE)
need_package(nanoflann 1.5)
need_plain_library(XGBoost 3.0 HEADER xgboost/c_api.h LIBRARIES xgboost
                   VERSION_HEADER xgboost/version_config.h VERSION_MACROS "XGBOOST_VER_[A-Z]+")
need_plain_library(LightGBM 0 HEADER LightGBM/c_api.h LIBRARIES _lightgbm)
need_plain_library(libsvm 0 HEADER svm.h LIBRARIES svm VERSION_HEADER svm.h VERSION_MACROS LIBSVM_VERSION)

need_package(CLI11 2.7)
need_package(tomlplusplus 3)
need_package(nlohmann_json 3.11)
need_package(indicators 0)
need_plain_library(inja 0 HEADER inja/inja.hpp)

if(HALOCLINE_NEURAL)
  # Torch's own package file looks for CUDA and protobuf, and sets flags. The tensor library needs none of that.
  find_plain_library(torch HEADER ATen/ATen.h LIBRARIES torch_cpu c10
                     VERSION_HEADER torch/headeronly/version.h VERSION_MACROS "TORCH_VERSION_(MAJOR|MINOR|PATCH)")
endif()
if(torch_FOUND)
  record_library(libtorch torch_FOUND "${torch_VERSION}" 2)
else()
  message(STATUS "Building without libtorch, and so without lstm and dincae")
endif()

if(missing_libraries)
  list(JOIN missing_libraries "\n  " lines)
  message(FATAL_ERROR "These libraries are missing or too old:\n  ${lines}\n"
                      "Load their modules, or add their directories to CMAKE_PREFIX_PATH. See docs/install.md.")
endif()

# Kernels are built for AVX2, for AVX-512 with and without byte permutes, and for the baseline. They need vectors
# whose size is known when compiling.
add_library(halocline::highway INTERFACE IMPORTED)
target_link_libraries(halocline::highway INTERFACE hwy::hwy)
target_compile_definitions(halocline::highway INTERFACE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SSE4|HWY_AVX3_ZEN4|HWY_AVX3_SPR|HWY_AVX10_2|HWY_ALL_SVE|HWY_RVV)")
