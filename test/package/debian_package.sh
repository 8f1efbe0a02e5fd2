#!/usr/bin/env bash
# The .deb names the libraries that it needs, and its files work.
# shellcheck source=test/package/common.sh
source "${BASH_SOURCE[0]%/*}/common.sh"

cpack --config "$BUILD/CPackConfig.cmake" -G DEB -B packed
dpkg-deb --field packed/*.deb Depends | grep "libclang-cpp$CLANG_MAJOR"
dpkg-deb --extract packed/*.deb root

"$CXX" -O2 consumer/*.cpp -fplugin=root/usr/lib/libNexusPlugin.so -fplugin-arg-nexus-profile=shop::restock \
  '-fplugin-arg-nexus-trace=shop::op*' -Iroot/usr/include -Lroot/usr/lib -lnexus_rt -Wl,-rpath,"$PWD/root/usr/lib"
check_consumer ./a.out root/usr/bin/nexus
