# shellcheck shell=bash
# Shared by ./run and its scripts: the conda-forge environment, the Python tools and the CMake builds.
# Everything made here lives in the user's cache folder, so a second clone reuses it.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${XDG_CACHE_HOME:-$HOME/.cache}/watchword
export WATCHWORD_ARCH=$HOSTTYPE
platform=linux-${WATCHWORD_ARCH/x86_64/64}

say() { echo "watchword: $*" >&2; }

fingerprint() { cat "$@" | sha256sum | cut -c1-12; }

# make_once FOLDER COMMAND...: runs the command unless an earlier run finished. Safe beside other clones.
make_once() {
  local folder=$1
  shift
  [[ -e $folder/.complete ]] && return
  mkdir -p "$cache"
  (
    flock 9
    [[ -e $folder/.complete ]] && exit
    rm -rf "$folder"
    "$@" >&2
    touch "$folder/.complete"
  ) 9>"$folder.lock"
}

fetch_micromamba() {
  local address=https://github.com/mamba-org/micromamba-releases/releases/latest/download/micromamba-$platform
  local program=$cache/bin/micromamba
  [[ -x $program ]] && return
  say "getting micromamba"
  mkdir -p "$cache/bin"
  if ! curl -fsSL --connect-timeout 10 -o "$program.part" "$address"; then
    say "could not get micromamba. Put micromamba, mamba or conda on PATH, or run this where it works:"
    echo "curl -fL --create-dirs -o '$program' $address && chmod +x '$program'" >&2
    exit 1
  fi
  chmod +x "$program.part"
  mv "$program.part" "$program"
}

# install_packages FOLDER FILE: makes the conda environment that the file describes.
install_packages() {
  local manager
  manager=$(type -P micromamba || type -P mamba || type -P conda || true)
  if [[ -z $manager ]]; then
    fetch_micromamba
    manager=$cache/bin/micromamba
  fi
  MAMBA_ROOT_PREFIX=${MAMBA_ROOT_PREFIX:-$cache/mamba} CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
    "$manager" env create --quiet --prefix "$1" --file "$2"
}

# create_environment FOLDER EDIT
create_environment() {
  say "installing the compiler and libraries into $1 (once; several GB)"
  sed "$2" "$root/environment.yml" >"$1.yml"
  install_packages "$1" "$1.yml"
}

# use_environment [EDIT]: EDIT is a sed script for environment.yml.
use_environment() {
  if [[ ! $(uname -sm) =~ ^Linux\ (x86_64|aarch64)$ ]]; then
    say "this build needs Linux on x86-64 or aarch64, and this is $(uname -sm)"
    exit 1
  fi
  local edit="s/gxx_linux-64/gxx_$platform/; ${1:-}"
  WATCHWORD_ENV=$cache/env-$(sed "$edit" "$root/environment.yml" | fingerprint -)
  make_once "$WATCHWORD_ENV" create_environment "$WATCHWORD_ENV" "$edit"
  export WATCHWORD_ENV PATH=$WATCHWORD_ENV/bin:$PATH
  use_ccache
}

# conda-forge has no CUDA build of the ONNX Runtime that environment.yml pins, and the later one does not bring NVIDIA's
# libraries with it. The override lets a machine with no driver build for one that has.
use_cuda_environment() {
  local packages
  packages=$(printf '\\n  - %s' cuda-version=12.9 cuda-cudart libcublas libcufft cudnn=9)
  CONDA_OVERRIDE_CUDA=${CONDA_OVERRIDE_CUDA:-12.9} \
    use_environment "s/onnxruntime-cpp=.*/onnxruntime-cpp=1.26=*cuda129$packages/"
}

use_ccache() {
  export CCACHE_DIR=${CCACHE_DIR:-$cache/ccache} CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1
  export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
}

create_python() {
  say "installing the Python tools from $(basename "$2")"
  "$WATCHWORD_ENV/bin/python" -m venv "$1"
  "$1/bin/pip" install --quiet --requirement "$2"
}

# use_python [REQUIREMENTS]: puts the tools for tests, lint and benchmarks on PATH.
use_python() {
  local requirements=${1:-$root/tests/requirements.txt} folder
  folder=$cache/python-$(fingerprint "$root/environment.yml" "$requirements")
  make_once "$folder" create_python "$folder" "$requirements"
  export PATH=$folder/bin:$PATH
}

# The compilers spend less time in page faults with this.
huge_pages=glibc.malloc.hugetlb=1

build_folder() { if [[ $1 == release ]]; then echo "$root/build"; else echo "$root/build/$1"; fi; }

# configure PRESET: configures again from nothing when the environment has changed.
configure() {
  local folder
  folder=$(build_folder "$1")
  [[ -e $folder/build.ninja ]] && grep -qF "$WATCHWORD_ENV" "$folder/CMakeCache.txt" && return
  cmake -S "$root" --preset "$1" --fresh --log-level=WARNING >&2
}

# build PRESET [TARGET...]
build() {
  local folder
  folder=$(build_folder "$1")
  mkdir -p "$folder"
  (
    flock 9
    configure "$1"
    GLIBC_TUNABLES=$huge_pages ninja -C "$folder" -j "$(nproc)" "${@:2}" >&2
  ) 9>"$folder/.lock"
}
