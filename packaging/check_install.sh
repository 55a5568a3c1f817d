#!/usr/bin/env bash
# Installs the last commit from a clone and from empty caches, and runs it away from the checkout. It needs micromamba,
# and rattler-build for the package. FOLDER must be new, and is left for you to look at and delete.
set -euo pipefail

usage() {
  echo "usage: $0 package FOLDER | cmake FOLDER [ENVIRONMENT.yml]" >&2
  exit 2
}
(($# >= 2)) || usage
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
environment=$(realpath "${3:-$root/environment.yml}")
[[ $1 == package || $1 == cmake ]] || usage

mkdir "$2"
cd "$2"
export MAMBA_ROOT_PREFIX=$PWD/cache/mamba CONDA_PKGS_DIRS=$PWD/cache/packages RATTLER_CACHE_DIR=$PWD/cache/rattler
git clone --quiet "file://$root" source

if [[ $1 == package ]]; then
  rattler-build build --recipe source/packaging --channel conda-forge --output-dir packages
  micromamba create --yes --quiet --prefix "$PWD/env" --channel "$PWD/packages" --channel conda-forge halocline
else
  micromamba env create --yes --quiet --prefix "$PWD/env" --file "$environment"
  (
    export PATH=$PWD/env/bin:$PATH CMAKE_PREFIX_PATH=$PWD/env
    compilers=$PWD/env/bin/$(uname -m)-conda-linux-gnu
    CC=$compilers-gcc CXX=$compilers-g++ cmake -S source -B source/build -G Ninja -DCMAKE_INSTALL_PREFIX="$PWD/installed"
    cmake --build source/build -j "$(nproc)"
    cmake --install source/build
  )
fi

# What is installed must not lean on the sources, the build or the caller's environment.
mv source moved
env -i HOME="$PWD" PATH="$PWD/installed/bin:$PWD/env/bin:/usr/bin:/bin" moved/packaging/try_installed.sh
