# shellcheck shell=bash
# Set-up shared by the checks of this folder. They need a finished build, and work in a scratch folder outside the
# checkout.
set -Eeuo pipefail
# shellcheck source=scripts/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/common.sh"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
trap 'say "failed at ${BASH_SOURCE[0]}:$LINENO: $BASH_COMMAND"' ERR
cd "$scratch"

cached() { sed -n "s/^$1:[A-Z]*=//p" "${2:-$build}/CMakeCache.txt"; }

# Unlike `! grep`, this stops the script.
lacks() { ! grep -E -m 3 -- "$@"; }

# It is moved afterwards, since nothing in it may depend on where it was installed.
install_into() {
  local manifest=$build/install_manifest.txt # of the developer's own install, if any
  [[ ! -e $manifest ]] || mv "$manifest" "$scratch/manifest"
  quietly cmake --install "$build" --prefix "$scratch/first"
  rm "$manifest"
  [[ ! -e $scratch/manifest ]] || mv "$scratch/manifest" "$manifest"
  mv "$scratch/first" "$1"
}

unpack_packages_into() {
  local package
  quietly cpack --config "$build/CPackConfig.cmake" -B "$scratch/packages"
  for package in "$scratch"/packages/*.deb; do dpkg-deb --extract "$package" "$1"; done
}
