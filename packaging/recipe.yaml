context:
  version: 0.2.0

package:
  name: halocline
  version: ${{ version }}

source:
  path: ..

build:
  number: 0
  skip: not linux
  script:
    - cmake $CMAKE_ARGS -S . -B build -G Ninja -DCMAKE_INSTALL_PREFIX="$PREFIX" -DCMAKE_PREFIX_PATH="$PREFIX"
    - cmake --build build -j "$CPU_COUNT"
    - cmake --install build

requirements:
  build:
    - ${{ compiler('c') }}
    - ${{ compiler('cxx') }}
    - ${{ stdlib('c') }}
    - cmake >=4.4
    - ninja
    - pkg-config
  # The same libraries as in environment.yml.
  host:
    - openmpi 5.*
    - libpnetcdf 1.14.* mpi_openmpi*
    - hdf5 2.* mpi_openmpi*
    - libnetcdf 4.10.* mpi_openmpi*
    - libdeflate 1.*
    - isa-l 2.*
    - zlib 1.*
    - scalapack 2.2.*
    - tbb-devel
    - libxgboost 3.4.* cpu*
    - liblightgbm 4.* cpu*
    - libsvm
    - libtorch 2.* cpu_generic*
    - libhwy 1.4.*
    - eigen 5.*
    - nanoflann 1.*
    - libgdal-core 3.13.*
    - libcurl 8.*
    - libpng 1.6.*
    - cli11 2.*
    - tomlplusplus 3.*
    - nlohmann_json 3.*
    - indicators 2.*
    - inja 3.*
  # The other libraries ask for themselves. Naming a build keeps CUDA out.
  run:
    - libxgboost 3.4.* cpu*
    - liblightgbm 4.* cpu*
    - libtorch * cpu_generic*

tests:
  - script:
      - halocline --version | grep -x 'halocline ${{ version }}'
      - bash try_installed.sh
    files:
      recipe: [try_installed.sh]

about:
  summary: Fills the cloud gaps in satellite images of the sea, with calibrated error bars
