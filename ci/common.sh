# Shared by the scripts in this folder, which run from the root of the checkout.
# shellcheck shell=bash

# shellcheck disable=SC2034  # used by the scripts
BUILD_PACKAGES=(gcc libc6-dev make cmake pkg-config openmpi-bin libopenmpi-dev zlib1g-dev
  libjansson-dev librandom123-dev libhdf5-openmpi-dev libexpat1-dev liblapacke-dev libfftw3-dev)
jobs=$(nproc)
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$jobs}

say() { printf '\n== %s\n' "$*"; }
have() { command -v "$1" >/dev/null; }
can_install() { [[ $EUID -eq 0 ]] && have apt-get; }

# Installs those of the Debian packages that are missing, or names them.
install_packages() {
  local package missing=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  if [[ ${#missing[@]} -eq 0 ]]; then
    return
  elif can_install; then
    say "installing ${missing[*]}"
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}"
  else
    say "without root and apt, going on with what is here. On Debian 12 this is needed:"
    echo "   apt-get install ${missing[*]}"
  fi
}

# build PRESET [CMAKE_OPTIONS]
build() {
  say "building $1"
  cmake --preset "$@"
  cmake --build --preset "$1" -- --no-print-directory --silent
}
