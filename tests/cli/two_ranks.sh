#!/usr/bin/env bash
# Usage: two_ranks.sh STREAMSIM MPIEXEC. Runs two ranks on this machine, over shared memory.
set -euo pipefail
streamsim=$1
mpiexec=${2:-}
folder=$(dirname "$streamsim")
[[ -x $mpiexec && (-f $folder/streamsim_mpi.so || -f $folder/../lib/streamsim/streamsim_mpi.so) ]] || exit 77
[[ $("$mpiexec" --version) =~ Open\ ?(MPI|RTE) ]] || exit 77

scenarios=$(cd "$(dirname "$0")/../../scenarios" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'echo "failed at line $LINENO"; cat ./*.err' ERR
cd "$scratch"

launch=("$mpiexec" --host localhost:2 --oversubscribe --bind-to none --mca pml ob1 --mca btl "self,vader")
(($(id -u) != 0)) || launch+=(--allow-run-as-root)
two_ranks() { "${launch[@]}" -n 2 "$streamsim" "$@"; }
sweep=(sweep "$scenarios/decode-sweep.yaml" --set 'sweep.parallel.tp=[2, 3, 8]')

"$streamsim" "${sweep[@]}" --json --csv one.csv >one.json 2>one.err
two_ranks "${sweep[@]}" --json --csv two.csv >two.json 2>two.err
cmp one.json two.json
cmp one.csv two.csv
[[ $(grep -c 'could not run' two.err) == 1 ]]

for question in decode serving; do
  plan=(plan "$scenarios/plans/$question.yaml" --json --set schedule.policy=serial)
  "$streamsim" "${plan[@]}" >one.json 2>one.err
  two_ranks "${plan[@]}" >two.json 2>two.err
  cmp one.json two.json
done

# A resumed sweep.
"$streamsim" "${sweep[@]}" >one.txt 2>one.err
head -c 1500 one.csv >cut.csv
two_ranks "${sweep[@]}" --csv cut.csv >two.txt 2>two.err
cmp one.txt two.txt
cmp one.csv cut.csv

# A failure of either rank alone ends both, and is told once.
fails_with() {
  local status=0
  "${@:2}" >two.txt 2>two.err || status=$?
  [[ $status == 2 && ! -s two.txt && $(grep -c "$1" two.err) == 1 ]]
}
fails_with 'cannot write' two_ranks "${sweep[@]}" --csv missing/points.csv
fails_with 'on rank 1' "${launch[@]}" -n 1 "$streamsim" "${sweep[@]}" : -n 1 "$streamsim" sweep missing.yaml
