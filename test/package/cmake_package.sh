#!/usr/bin/env bash
# find_package, from the tarball moved to another prefix: with Clang through the plugin, and with GCC through the rewriter.
# shellcheck source=test/package/common.sh
source "${BASH_SOURCE[0]%/*}/common.sh"

prefix="$PWD/another prefix"
unpack_into "$prefix"

build_and_check() {
  on_its_own cmake -S consumer -B "$1" -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_BUILD_TYPE=Release \
    -DCMAKE_CXX_FLAGS="-Wall -Werror" "${@:2}"
  on_its_own cmake --build "$1"
  check_consumer "$1/app" "$prefix/bin/nexus"
  "$prefix/bin/nexus" top --json restock.pb | grep '"kept": *0\b'
}
build_and_check with-clang
# GNU ld's dependency file does not escape the prefix's space, so CMake 3.27 and later would link at every build.
build_and_check with-gcc -DCMAKE_CXX_COMPILER=g++ -DCMAKE_LINK_DEPENDS_USE_LINKER=OFF
build_and_check with-clang -DKEYWORD=COUNT
"$prefix/bin/nexus" top --json checkout.pb | grep '"work": *[1-9]'
if cmake -S consumer -B counted -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_CXX_COMPILER=g++ -DKEYWORD=COUNT 2> error.txt; then
  fail "COUNT was accepted with GCC"
fi
grep 'COUNT needs Clang' error.txt
# A static runtime has no library to look beside.
NEXUS_OPTIONS="collector='$prefix/bin/nexus'" build_and_check static -DKEYWORD=STATIC
if readelf --dynamic static/app | grep nexus_rt; then fail "STATIC linked the shared runtime"; fi
if grep -F "$BUILD" < <(strings --data "$prefix/lib/libnexus_rt.so"); then fail "the runtime knows the build tree"; fi

# The rewritten build follows the original headers, and nothing else.
cmake --build with-gcc | grep 'no work to do'
touch consumer/shop.h
cmake --build with-gcc | grep 'Building.*shop.cpp'
