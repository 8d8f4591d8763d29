# shellcheck shell=bash
# Sourced by the other scripts. It prints to stderr only and never reads stdin, so that both are
# left to the program.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build_dir=$root/build
cores=$(getconf _NPROCESSORS_ONLN)

# Installs those of the Debian packages that are missing. Other systems are left to their user.
install_packages() {
  command -v dpkg-query >/dev/null || return 0
  local package missing=() sudo=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null; then
      echo "There is no sudo here. As root, run: apt-get install ${missing[*]}" >&2
      return 2
    fi
    sudo=(sudo)
  fi
  echo "Installing ${missing[*]}" >&2
  local apt=("${sudo[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
  # One dead source fails the update, though the packages may come from another.
  "${apt[@]}" update </dev/null >&2 || true
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" </dev/null >&2
}

# Takes PROGRAM=PACKAGE, or one name for both, and installs the package unless PATH has the program.
install_programs() {
  local entry packages=()
  for entry in "$@"; do
    command -v "${entry%=*}" >/dev/null || packages+=("${entry#*=}")
  done
  install_packages "${packages[@]}"
}

# Sets up a build in $build_dir, unless one is there. Arguments go to CMake.
configure() {
  install_programs c++=g++ cmake esbuild ninja=ninja-build pkg-config python3
  install_packages libasio-dev libeigen3-dev libfarmhash-dev libfmt-dev libgmock-dev libgtest-dev \
    libprotobuf-dev libprotozero-dev libre2-dev libsnappy-dev libtomlplusplus-dev libxxhash-dev \
    nlohmann-json3-dev node-d3-zoom
  local options=("$@")
  if [[ ! -f $build_dir/CMakeCache.txt ]]; then
    if command -v ninja >/dev/null; then options+=(-G Ninja); fi
  elif [[ -f $build_dir/cmake_install.cmake ]]; then
    return 0
  fi
  cmake -S "$root" -B "$build_dir" --log-level=WARNING "${options[@]}" </dev/null >&2
}

# Takes a build type of scripts/cmake/sanitize.cmake, and the name of its folder under build/.
configure_sanitizers() {
  # libclang-rt-dev has the sanitizers' runtime, and llvm puts function names in their stack traces.
  install_packages clang libclang-rt-dev llvm
  build_dir=$root/build/$2
  configure -DCMAKE_BUILD_TYPE="$1" -DCMAKE_CXX_COMPILER=clang++
}

build() {
  cmake --build "$build_dir" --parallel "$cores" --target "$@" </dev/null >&2
}
