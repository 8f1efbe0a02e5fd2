#!/usr/bin/env bash
# Builds Nexus with the libraries of each supported Clang, and with conda-forge's current protobuf, abseil and CLI11.
# Each row runs its part of the tests and one whole profile. It takes about half an hour, and is not part of CI.
#   test/matrix.sh [ROW...]    rows: 18 19 20 21 22 protobuf
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
source plugin/package/conda.sh

readonly WORK=$PWD/build/matrix
rows=("$@")
((${#rows[@]} > 0)) || rows=(18 19 20 21 22 protobuf)

cached() { sed -n "s/^$1:[A-Z]*=//p" build/CMakeCache.txt; }

# Prints the prefix of that Clang: Debian's if it is installed, else conda-forge's.
find_or_fetch() {
  if [[ -f /usr/lib/llvm-$1/include/clang/Basic/Version.inc ]]; then
    echo "/usr/lib/llvm-$1"
    return
  fi
  # The runtime needs this glibc, and Clang 18 cannot read the newest libstdc++.
  echo "{channels: [conda-forge, nodefaults], dependencies: [clangdev=$1, clangxx, lld=$1, nlohmann_json,
         sysroot_linux-64=2.34, libstdcxx-devel_linux-64=13, libgcc-devel_linux-64=13]}" > "$WORK/clang-$1.yml"
  conda_environment "$WORK/clang-$1.yml" "$WORK/clang-$1"
  # Its GNU ld cannot do Clang's LTO.
  sed -i '/-fuse-ld=lld/d; 1i -fuse-ld=lld -isystem <CFGDIR>/../include' "$WORK/clang-$1"/bin/*.cfg
  echo "$WORK/clang-$1"
}

clang_row() {
  local root link_flags=""
  root=$(find_or_fetch "$1")
  # Its libraries need its own libstdc++.
  if [[ -d $root/conda-meta ]]; then link_flags="-L$root/lib -Wl,-rpath,$root/lib"; fi
  "$root/bin/clang" --version | sed -n 's/.*clang version \([0-9.]*\).*/matrix: Clang \1/p'
  cmake -G Ninja -S . -B "$WORK/$1" -DCMAKE_BUILD_TYPE=Unoptimized -DNEXUS_BUILD_TESTS=ON -DNEXUS_WERROR=ON \
    -DCMAKE_CXX_COMPILER="$(cached CMAKE_CXX_COMPILER)" -DNEXUS_LIT="$(cached NEXUS_LIT)" \
    -DNEXUS_CLANG_MAJOR="$1" "-DNEXUS_LLVM_ROOT_$1=$root" -DNEXUS_ALL_CLANGS=OFF -DCMAKE_EXE_LINKER_FLAGS="$link_flags"
  cmake --build "$WORK/$1" --parallel "$(nproc)" \
    --target nexus nexus_rt nexus_rt_static nexus_plugin "nexus_sabotaged_$1" nexus-rewrite check-trace
  "$WORK/$1/test/lit/run" plugin rewrite examples/quickstart.test
}

protobuf_row() {
  plugin/package/portable.sh
  local portable=$PWD/build/portable
  PATH=$portable/toolchain/bin:$PATH cmake --build "$portable/build" --target nexus_rt
  "$portable/toolchain/bin/protoc" --version | sed 's/libprotoc/matrix: protobuf/'
  build/test/lit/run --param "prefix=$portable/build" cli/{convert,diff,top,usage}.test released trace/with_profile.cpp
}

./bootstrap.sh --tests
# Only what includes LLVM's headers differs from row to row.
if command -v ccache > /dev/null; then
  export CCACHE_BASEDIR=$PWD CMAKE_CXX_COMPILER_LAUNCHER=${CMAKE_CXX_COMPILER_LAUNCHER:-ccache}
fi
mkdir -p "$WORK"
printf '| row | result | passed | unsupported | failed |\n|---|---|---|---|---|\n'
status=0
for row in "${rows[@]}"; do
  log=$WORK/$row.log
  # Apart from the `if`, in which no error would end the row.
  if [[ $row == protobuf ]]; then protobuf_row; else clang_row "$row"; fi &> "$log" &
  if wait $!; then result=passes; else result="fails: see $log" status=1; fi
  printf '| %s | %s |' "$(sed -n 's/^matrix: //p' "$log" | grep . || echo "$row")" "$result"
  for outcome in Passed Unsupported Failed; do
    printf ' %d |' "$(sed -n "s/^ *$outcome *: *\([0-9]*\).*/\1/p" "$log" | grep . || echo 0)"
  done
  echo
done
exit "$status"
