#!/usr/bin/env bash
# CMake refuses a Clang that Nexus cannot work with, and says why.
# shellcheck source=test/package/common.sh
source "${BASH_SOURCE[0]%/*}/common.sh"

# refuses PATTERN CMAKE_ARGUMENT...
refuses() {
  if cmake "${@:2}" 2> error.txt; then fail "cmake ${*:2} succeeded"; fi
  tr -s ' \n' ' ' < error.txt | grep -e "$1" || fail "$(cat error.txt)"
}

refuses "does not support Clang 16: it drops the arguments .* Use Clang 18 to 22" -S "$SOURCE" -B nexus -DNEXUS_CLANG_MAJOR=16

unpack_into prefix
for major in 16 99; do
  echo "set(CMAKE_CXX_COMPILER_VERSION $major.0.1)" > pretend.cmake
  refuses "compiler is Clang $major, but this Nexus has plugins for Clang .*$CLANG_MAJOR.* does not support Clang $major" \
    -S consumer -B build -DCMAKE_PREFIX_PATH="$PWD/prefix" -DCMAKE_PROJECT_INCLUDE="$PWD/pretend.cmake"
done
