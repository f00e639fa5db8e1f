# shellcheck shell=bash
# Set-up shared by scripts/run, scripts/test and .ci/run. Everything here reports on standard error, which leaves
# standard output to the program.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=$root/build

build_packages=(g++ cmake ninja-build ccache libboost-graph-dev libeigen3-dev libboost-program-options-dev libyaml-cpp-dev
  libfmt-dev nlohmann-json3-dev zlib1g-dev libjs-chart.js libmimalloc-dev libprotozero-dev)
test_packages=(libgtest-dev libgmock-dev)

say() { echo "streamsim: $*" >&2; }
have() { command -v "$1" >/dev/null; }
cores() { nproc 2>/dev/null || getconf _NPROCESSORS_ONLN; }

# Never fails: what a package provides may be installed some other way, so the build decides.
install_packages() {
  if ! have dpkg-query || ! have apt-get; then
    [[ -x $build/streamsim ]] || say "this is not Debian or Ubuntu; the build needs the equivalents of: $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0
  if (($(id -u) != 0)); then
    if ! have sudo; then
      say "there is no sudo; if the build fails, run as root: apt-get install ${missing[*]}"
      return
    fi
    as_root=(sudo)
  fi
  say "installing ${missing[*]}"
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
  "${apt[@]}" update >&2 </dev/null || say "apt-get update failed; using the package lists as they are"
  "${apt[@]}" install -y --no-install-recommends "${missing[@]}" >&2 </dev/null ||
    say "could not install ${missing[*]}; trying to build anyway"
}

# Runs a command, and shows its output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1 </dev/null) || {
    echo "$output" >&2
    return 1
  }
}

# Takes CMake options. An existing build folder keeps its generator.
configure() {
  local options=(-S "$root" -B "$build" "$@")
  if [[ ! -f $build/CMakeCache.txt ]] && have ninja; then options+=(-G Ninja); fi
  quietly cmake "${options[@]}"
}

# Shows progress only when something is compiled.
build_target() {
  cmake --build "$build" --target "$@" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(cores)}" 2>&1 </dev/null |
    { grep --line-buffered -Ev 'Re-checking globbed|no work to do|Built target' >&2 || true; }
}

build_program() {
  install_packages "${build_packages[@]}"
  [[ -f $build/build.ninja || -f $build/Makefile ]] || configure
  build_target streamsim
}

# Takes CMake options. Always configures, since GoogleTest may have been missing the last time.
build_tests() {
  install_packages "${build_packages[@]}" "${test_packages[@]}"
  configure -DSTREAMSIM_TESTS=ON "$@"
  build_target streamsim streamsim_tests
}
