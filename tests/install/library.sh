#!/usr/bin/env bash
# Builds and runs tests/consumer: against an installed streamsim, its Debian package, and one fetched from a git URL.
# shellcheck source=tests/install/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

configure_consumer() { quietly cmake -G Ninja -S "$root/tests/consumer" -B "$@"; }
run_consumer() {
  quietly cmake --build "$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(cores)}"
  "$1/consumer"
}

say "find_package"
install_into prefix
unpack_packages_into unpacked
for prefix in prefix unpacked/usr; do
  [[ $(find "$prefix/include" -type f) == "$prefix/include/streamsim/streamsim.h" ]]
  configure_consumer "found/$prefix" -DCMAKE_PREFIX_PATH="$scratch/$prefix"
  [[ $(cached streamsim_DIR "found/$prefix") == "$scratch/$prefix"/* ]]
  run_consumer "found/$prefix"
done

say "FetchContent"
# A repository of the files as they are now, whatever the state of the checkout's own.
git init --quiet --initial-branch main origin
git -C "$root" ls-files -z --cached --others --exclude-standard |
  tar -C "$root" --null --files-from - --ignore-failed-read -c | tar -C origin -x
git -C origin add --all
git -C origin -c user.name=test -c user.email= -c commit.gpgsign=false commit --quiet --message Snapshot
url=-DSTREAMSIM_URL=file://$scratch/origin

# Left to its defaults, streamsim imposes nothing. Nor does it need Chart.js.
cmake -G Ninja -S "$root/tests/consumer" -B fetched "$url" -DCHART_JS=OFF >configure.txt 2>&1 || {
  cat configure.txt
  false
}
grep -q 'Chart.js 3 is missing' configure.txt
[[ -z $(cached CMAKE_BUILD_TYPE fetched) ]]
lacks 'bin/ccache|-Werror|streamsim_tests|streamsim_mpi' fetched/build.ninja
ninja -C fetched -t commands CMakeFiles/consumer.dir/main.cpp.o >command.txt
lacks '-Wall|streamsim-src' command.txt

# With the main build's flags, and at the same place in the clone, ccache already has nearly every object.
clone=$scratch/fetched/_deps/streamsim-src
export CCACHE_BASEDIR=$clone
configure_consumer "$clone/build" "$url" -DFETCHCONTENT_SOURCE_DIR_STREAMSIM="$clone" \
  -DCMAKE_CXX_COMPILER="$(cached CMAKE_CXX_COMPILER)" -DCMAKE_CXX_COMPILER_LAUNCHER=ccache \
  -DCMAKE_BUILD_TYPE=Release -DCMAKE_CXX_FLAGS_RELEASE="-O2 -DNDEBUG" -DSTREAMSIM_WERROR="$(cached STREAMSIM_WERROR)"
run_consumer "$clone/build"
