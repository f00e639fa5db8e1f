#!/usr/bin/env bash
# Usage: completion.sh PREFIX. Asks each shell to complete lines with the scripts that are installed there.
share=$(cd "$1/share" && pwd)
# shellcheck source=tests/install/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
PATH=$share/../bin:$PATH
touch my-file.yaml

# Each prints what the last word of a line becomes: nothing, where it has no completion.
in_bash() {
  set +e # as at a prompt
  trap - ERR
  # shellcheck source=/dev/null
  source "$share/bash-completion/completions/streamsim"
  read -ra COMP_WORDS <<<"${1//=/ = }"
  COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
  _streamsim
  echo "${COMPREPLY[*]}"
}

in_fish() {
  # shellcheck disable=SC2016
  fish --no-config -c 'source $argv[1]; complete --do-complete $argv[2]' \
    "$share/fish/vendor_completions.d/streamsim.fish" "$1" | cut -f 1 | sed 's/.*=//'
}

# It completes only at a terminal.
in_zsh() {
  folder=$share/zsh/vendor-completions timeout 60 zsh -f -s "$1" <<'END'
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell 'fpath=($folder $fpath); autoload compinit; compinit -u -D; bindkey -e; echo RE""ADY'
zpty -r shell screen '*READY*'
zpty -w shell "$1"$'\t\C-a''print -rl -- >line.txt '$'\C-e''; echo DO""NE'
zpty -r shell screen '*DONE*'
word=$(tail -n 1 line.txt)
[[ $word == ${1##* } ]] || print -r -- ${word##*=}
END
}

while IFS='|' read -r line expected; do
  for shell in bash fish zsh; do
    found=$("in_$shell" "streamsim $line" </dev/null)
    [[ $found == "$expected" ]] || {
      say "$shell completes '$line' to '$found', not '$expected'"
      exit 1
    }
  done
done <<'END'
calib|calibrate
--vers|--version
help swe|sweep
list oper|operators
show mistral|mistral-7b
run my-f|my-file.yaml
validate my-f|my-file.yaml
run my-file.yaml --no-f|--no-fold
run --chec|
calibrate --chec|--check
calibrate --op reduce_s|reduce_scatter
run --device mi30|mi300x
run --device=mi30|mi300x
run --model mi3|
run --json --model phi|phi-4
run --model my-f|my-file.yaml
run --jobs my-f|
END
