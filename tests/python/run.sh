#!/usr/bin/env bash
# Installs the Python package as a user would, into an environment of its own, then tests and lints it.
# STREAMSIM_ENV names the environment, which is made if it is missing. Arguments go to pytest.
set -euo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/common.sh"

environment=${STREAMSIM_ENV:-$root/build-python-env}
python=$environment/bin/python
if [[ ! -x $python ]]; then
  have micromamba || {
    say "micromamba is missing, and the Python tests need it to make their environment"
    exit 1
  }
  quietly micromamba create --yes --prefix "$environment" --override-channels --channel conda-forge python=3.12 \
    'pytorch-cpu>=2.13' transformers pandas matplotlib-base pyyaml pip scikit-build-core nanobind pytest flake8 mypy
fi

# With the main build's compiler and flags, in a folder beside it, ccache already has all but the binding. The
# environment is not activated, so CMake finds the libraries that the main build found.
options=(--config-settings "build-dir=$root/build-python")
for name in STREAMSIM_WERROR CMAKE_CXX_COMPILER CMAKE_CXX_COMPILER_LAUNCHER; do
  value=$(sed -n "s/^$name:[A-Z]*=//p" "$build/CMakeCache.txt" 2>/dev/null) || true
  [[ -z $value ]] || options+=(--config-settings "cmake.define.$name=$value")
done
# In the C locale Python sets LC_CTYPE, which ccache would take for another compilation.
PYTHONCOERCECLOCALE=0 quietly "$python" -m pip install --no-build-isolation --no-index --no-deps --force-reinstall \
  "${options[@]}" "$root"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
"$python" -m pytest --quiet -p no:cacheprovider "$root/tests/python" "$@"
MPLBACKEND=agg "$python" "$root/scenarios/python/new_block.py"
[[ -s new_block.png ]]

cd "$root"
"$python" -m flake8 --config scripts/setup.cfg sim/python scenarios/python tests/python
MYPYPATH=sim/python "$python" -m mypy --config-file scripts/setup.cfg sim/python/streamsim scenarios/python
