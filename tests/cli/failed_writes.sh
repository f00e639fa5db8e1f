#!/usr/bin/env bash
# A write that fails must give status 2 and a message, and leave the old file. Takes the program.
set -uo pipefail
run=("$1" run --model qwen3-0.6b --device l40s --set 'workload={phase: decode, batch: 1, context: 8}')
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT
cd "$folder" || exit

expect_failure() {
  [[ $1 == 2 ]] && grep -q 'cannot write' err && return
  echo "$2: status $1, $(cat err)"
  exit 1
}

if [[ -c /dev/full ]]; then
  "${run[@]}" >/dev/full 2>err
  expect_failure $? "a full standard output"
fi

"${run[@]}" --json --ops 2>err | head -c 1 >/dev/null
expect_failure "${PIPESTATUS[0]}" "a closed pipe"

echo old >trace.json
(ulimit -f 1 && exec "${run[@]}" --trace trace.json) >/dev/null 2>err
expect_failure $? "a file that grows too large"
[[ $(cat trace.json) == old && $(find . -type f | wc -l) == 2 ]]
