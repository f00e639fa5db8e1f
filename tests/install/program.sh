#!/usr/bin/env bash
# Runs the program from an installed prefix, and from its unpacked Debian packages.
# shellcheck source=tests/install/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

check_prefix() {
  local program=$1/bin/streamsim examples=$1/share/streamsim/scenarios
  [[ $("$program" --version) == "streamsim $(cached CMAKE_PROJECT_VERSION)" ]]
  "$build/streamsim" compare "$root/scenarios/qwen3-32b-prefill.yaml" >expected.txt
  "$program" compare "$examples/qwen3-32b-prefill.yaml" --html page.html | cmp - expected.txt
  grep -q 'Chart.js Contributors' page.html
  grep -q 'Chart.js Contributors' "$1/share/doc/streamsim/chart.js-notice.txt"
  diff -r "$root/scenarios" "$examples"
  diff -r "$root/docs" "$1/share/doc/streamsim/docs"
  "$root/tests/install/completion.sh" "$1"
  "$root/tests/cli/two_ranks.sh" "$program" "$(cached MPIEXEC_EXECUTABLE)"
}

say "cmake --install"
install_into "$scratch/a prefix"
check_prefix "$scratch/a prefix"

say "Debian packages"
unpack_packages_into unpacked
check_prefix "$scratch/unpacked/usr"
dpkg-deb --field packages/streamsim_*.deb Depends >depends.txt
grep -q libyaml-cpp depends.txt
lacks 'mpi|-dev' depends.txt
[[ $(dpkg-deb --field packages/streamsim_*.deb Suggests) == streamsim-mpi ]]
dpkg-deb --field packages/streamsim-mpi_*.deb Depends | grep -q libopenmpi

say "every installed example"
for example in unpacked/usr/share/streamsim/scenarios/{,*/}*.yaml; do
  command=run
  if grep -q '^sweep:' "$example"; then command=sweep; fi
  if [[ $example == */plans/* ]]; then command=plan; fi
  if [[ $example == */frontier.yaml ]]; then command=pareto; fi
  # Some published runs are predicted not to fit, which is status 1.
  if [[ $example == */published/* ]]; then
    unpacked/usr/bin/streamsim run "$example" >step.txt 2>&1 || (($? == 1))
    grep -q 'Step time' step.txt
    continue
  fi
  if [[ $example == */runs/* ]]; then
    unpacked/usr/bin/streamsim validate "$example" >scores.txt 2>&1 || (($? == 1))
    grep -q '^Scored' scores.txt
    continue
  fi
  quietly unpacked/usr/bin/streamsim "$command" "$example"
done
