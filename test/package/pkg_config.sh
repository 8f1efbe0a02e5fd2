#!/usr/bin/env bash
# pkg-config, from a prefix that cmake --install filled and that was then moved.
# shellcheck source=test/package/common.sh
source "${BASH_SOURCE[0]%/*}/common.sh"

cmake --install "$BUILD" --prefix installed
mv installed moved
export PKG_CONFIG_PATH=$PWD/moved/lib/pkgconfig

read -ra flags < <(pkg-config --cflags --libs nexus)
on_its_own "$CXX" -O2 consumer/*.cpp -fplugin-arg-nexus-profile=shop::restock '-fplugin-arg-nexus-trace=shop::operator>' \
  "${flags[@]}" -o with-clang
check_consumer ./with-clang moved/bin/nexus

read -ra flags < <(pkg-config --cflags --libs nexus-runtime)
on_its_own moved/bin/nexus-rewrite --profile shop::restock --trace 'shop::operator>' \
  --compile g++ -O2 consumer/*.cpp "${flags[@]}" -o with-gcc
check_consumer ./with-gcc moved/bin/nexus
