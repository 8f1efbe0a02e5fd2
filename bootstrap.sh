#!/usr/bin/env bash
# Installs what is missing and builds an optimised build/.
#   ./bootstrap.sh [--tests] [-DNAME=VALUE...]   --tests adds the tests and all that they need
#   ./bootstrap.sh --install PACKAGE...          only installs these Debian packages, where missing
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

readonly CLANG=19
readonly BUILD_PACKAGES=(
  "clang-$CLANG" "libclang-$CLANG-dev" "libclang-cpp$CLANG-dev" "llvm-$CLANG-dev" "llvm-$CLANG-tools"
  cmake g++ ninja-build pkg-config
  libabsl-dev libcli11-dev libdw-dev liblzma-dev libprotobuf-dev libzstd-dev protobuf-compiler zlib1g-dev
)

say() { printf 'bootstrap: %s\n' "$*" >&2; }

# Shows a command's output only when it fails.
quietly() {
  local output
  output=$("$@" 2>&1) && return
  printf '%s\n' "$output" >&2
  return 1
}

install_missing() {
  if ! command -v apt-get > /dev/null; then
    say "this system has no apt; install its equivalents of these Debian packages: $*"
    return
  fi
  local package missing=() as_root=()
  for package in "$@"; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2> /dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]} > 0)) || return 0

  if ((EUID != 0)); then
    if ! command -v sudo > /dev/null; then
      say "there is no sudo; run this as root and try again: apt-get update && apt-get install ${missing[*]}"
      exit 1
    fi
    as_root=(sudo)
  fi
  say "installing ${missing[*]}"
  local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -y -o DPkg::Lock::Timeout=600)
  # One unreachable source need not stop packages that come from another.
  quietly "${apt[@]}" update || say "apt-get update failed; trying with the lists at hand"
  if ! quietly "${apt[@]}" install --no-install-recommends "${missing[@]}"; then
    say "apt could not install the packages; the names are those of Debian 12"
    exit 1
  fi
}

install_for_tests() {
  local packages
  mapfile -t packages < <(sed 's/#.*//' test/packages.txt | xargs -n 1)
  command -v npm > /dev/null || packages+=(nodejs npm)
  install_missing "${BUILD_PACKAGES[@]}" "${packages[@]}"
  if [[ test/package-lock.json -nt test/node_modules/.package-lock.json ]]; then
    say "installing the npm packages of test/package.json"
    quietly npm ci --prefix test --ignore-scripts --no-audit --no-fund
  fi
}

tests=false
cmake_arguments=()
while (($# > 0)); do
  case $1 in
    --install) install_missing "${@:2}"; exit ;;
    --tests) tests=true; cmake_arguments+=(-DNEXUS_BUILD_TESTS=ON) ;;
    -D*) cmake_arguments+=("$1") ;;
    -h | --help) sed -n '2,4s/^# //p' bootstrap.sh; exit ;;
    *) say "unknown argument '$1'; see ./bootstrap.sh --help"; exit 2 ;;
  esac
  shift
done

if $tests; then install_for_tests; else install_missing "${BUILD_PACKAGES[@]}"; fi

if command -v "clang++-$CLANG" > /dev/null; then
  export CC=${CC:-clang-$CLANG} CXX=${CXX:-clang++-$CLANG}
fi
quietly cmake -G Ninja -S . -B build "${cmake_arguments[@]}"
# One job per core: a file that includes Clang's headers takes a gigabyte.
cmake --build build --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" >&2
