#!/usr/bin/env bash
# Installs what is missing and builds an optimised build/.
#   ./bootstrap.sh [--tests] [-DNAME=VALUE...]   --tests adds the tests and all that they need
#   ./bootstrap.sh --install PACKAGE...          only installs these Debian packages, where missing
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

# The supported Clangs, in the order in which they are preferred.
readonly MAJORS=(19 22 21 20 18)
readonly CLANG_PACKAGES=("clang-{clang}" "libclang-{clang}-dev" "libclang-cpp{clang}-dev" "llvm-{clang}-dev")
readonly BUILD_PACKAGES=(
  cmake g++ ninja-build pkg-config
  libabsl-dev libcli11-dev libdw-dev libevent-dev liblzma-dev libprotobuf-dev libzstd-dev protobuf-compiler zlib1g-dev
)
readonly CONDA_HINT="conda-forge has the whole toolchain: conda env create -f environment.yml && conda activate nexus"

say() { printf 'bootstrap: %s\n' "$*" >&2; }
has() { command -v "$1" > /dev/null; }

stop() {
  local line
  for line in "$@"; do say "$line"; done
  exit 1
}

# Shows a command's output only when it fails.
quietly() {
  local output
  output=$("$@" 2>&1) && return
  printf '%s\n' "$output" >&2
  return 1
}

may_install() { [[ $(id -u) == 0 ]] || has sudo; }

apt_get() {
  local as_root=()
  [[ $(id -u) == 0 ]] || as_root=(sudo)
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -y -o DPkg::Lock::Timeout=600 "$@"
}

has_fresh_lists=false
update_lists() {
  if $has_fresh_lists || ! may_install; then return; fi
  # One unreachable source need not stop packages that come from another.
  quietly apt_get update || say "apt-get update failed; trying with the lists at hand"
  has_fresh_lists=true
}

is_offered() { apt-get --simulate --no-install-recommends install "$@" &> /dev/null; }

# Sets `missing` to those of the packages that nothing installed is or provides.
find_missing() {
  local installed package
  # shellcheck disable=SC2016 # dpkg-query expands these.
  installed=$(dpkg-query -W -f '${db:Status-Status} ${Package} ${Provides} \n' | grep '^installed ' | tr ',\n' ' ')
  missing=()
  for package in "${@//\{clang\}/$major}"; do
    [[ $installed == *" $package "* ]] || missing+=("$package")
  done
}

install_required() {
  if ! has apt-get; then
    say "this system has no apt; it needs its equivalents of these Debian packages: ${*//\{clang\}/$major}"
    return
  fi
  find_missing "$@"
  ((${#missing[@]} > 0)) || return 0
  may_install || stop "there is no sudo; run this as root and try again: apt-get update && apt-get install ${missing[*]}" \
    "without root, $CONDA_HINT"
  say "installing ${missing[*]}"
  update_lists
  quietly apt_get install --no-install-recommends "${missing[@]}" ||
    stop "apt could not install the packages; $CONDA_HINT"
}

install_optional() {
  has apt-get || return 0
  find_missing "$@"
  ((${#missing[@]} > 0)) || return 0
  if may_install; then
    say "installing ${missing[*]}"
    update_lists
    local package
    # apt installs none if it lacks one.
    if ! apt_get install --no-install-recommends "${missing[@]}" &> /dev/null; then
      for package in "${missing[@]}"; do apt_get install --no-install-recommends "$package" &> /dev/null || true; done
    fi
    find_missing "$@"
  fi
  ((${#missing[@]} == 0)) || say "cannot install ${missing[*]}; the tests that need them are unsupported"
}

# packages_in SECTION: those of test/packages.txt.
packages_in() { sed -n "s/#.*//; /^\[$1\]/,/^\[/ { /^\[/!p }" test/packages.txt | xargs -n 1; }

install_for_tests() {
  local packages
  mapfile -t packages < <(packages_in required)
  install_required "${packages[@]}"
  mapfile -t packages < <(packages_in optional)
  has npm || packages+=(nodejs npm)
  if [[ -n ${NEXUS_REQUIRE_TOOLS-} ]]; then install_required "${packages[@]}"; else install_optional "${packages[@]}"; fi
  if [[ test/package-lock.json -nt test/node_modules/.package-lock.json ]]; then
    say "installing the npm packages of test/package.json"
    if ! quietly npm ci --prefix test --ignore-scripts --no-audit --no-fund; then
      [[ -z ${NEXUS_REQUIRE_TOOLS-} ]] || exit 1
      say "cannot install them; the tests that need a browser are unsupported"
    fi
  fi
}

# Sets `clang`, `major` and `prefix` to a supported Clang that is there: $CXX, else the default one, else any.
find_clang() {
  local candidate
  for candidate in "${CXX-}" clang++ "${MAJORS[@]/#/clang++-}"; do
    [[ $("$candidate" --version 2> /dev/null) =~ clang\ version\ ([0-9]+) ]] || continue
    [[ " ${MAJORS[*]} " == *" ${BASH_REMATCH[1]} "* ]] || continue
    major=${BASH_REMATCH[1]} clang=$(command -v "$candidate")
    prefix=$(realpath -m "$("$clang" -print-resource-dir)/../../..")
    return
  done
  return 1
}

choose_offered_clang() {
  update_lists
  for major in "${MAJORS[@]}"; do
    if is_offered "${CLANG_PACKAGES[@]//\{clang\}/$major}"; then return; fi
  done
  stop "apt offers no Clang from 18 to 22; $CONDA_HINT"
}

install_toolchain() {
  if ! find_clang; then
    has apt-get || stop "there is no Clang from 18 to 22, and no apt to install one; $CONDA_HINT"
    choose_offered_clang
    install_required "${CLANG_PACKAGES[@]}" "${BUILD_PACKAGES[@]}"
    find_clang || stop "apt has installed clang-$major, but clang++-$major does not run"
  elif [[ -d $prefix/conda-meta ]]; then
    # That compiler sees only its environment's libraries.
    cmake_arguments+=("-DCMAKE_PREFIX_PATH=$prefix")
  elif [[ $prefix != /usr/lib/llvm-* && -f $prefix/include/clang/Basic/Version.inc ]]; then
    install_required "${BUILD_PACKAGES[@]}"
  else
    install_required "${CLANG_PACKAGES[@]}" "${BUILD_PACKAGES[@]}"
  fi
}

tests=false major=${MAJORS[0]}
cmake_arguments=()
while (($# > 0)); do
  case $1 in
    --install) find_clang || true; install_required "${@:2}"; exit ;;
    --tests) tests=true; cmake_arguments+=(-DNEXUS_BUILD_TESTS=ON) ;;
    -D*) cmake_arguments+=("$1") ;;
    -h | --help) sed -n '2,4s/^# //p' bootstrap.sh; exit ;;
    *) say "unknown argument '$1'; see ./bootstrap.sh --help"; exit 2 ;;
  esac
  shift
done

install_toolchain
if $tests; then install_for_tests; fi

name=${clang##*/}
export CC=${CC:-${clang%/*}/${name/++/}} CXX=${CXX:-$clang}
if ! quietly cmake -G Ninja -S . -B build "${cmake_arguments[@]}"; then
  # The next try may be with another compiler, which CMake would not take.
  [[ -f build/build.ninja ]] || rm -f build/CMakeCache.txt
  stop "CMake failed; if it lacks a tool or a library, $CONDA_HINT"
fi
# One job per core: a file that includes Clang's headers takes a gigabyte.
cmake --build build --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" >&2
