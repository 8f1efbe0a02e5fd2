#!/usr/bin/env bash
# Nexus's own `nexus`, built with every function traced and both debug checks, does what the plain one does.
# shellcheck source=test/package/common.sh
source "${BASH_SOURCE[0]%/*}/common.sh"

cmake -S "$SOURCE" -B traced -DCMAKE_BUILD_TYPE=Unoptimized \
  -DCMAKE_CXX_FLAGS="'-fplugin=$BUILD/lib/libNexusPlugin.so' '-fplugin-arg-nexus-trace=*' -fplugin-arg-nexus-debug=verify,deterministic" \
  -DCMAKE_EXE_LINKER_FLAGS="-Wl,--no-as-needed '$BUILD/lib/libnexus_rt.so' '-Wl,-rpath,$BUILD/lib'"
chrt --idle 0 cmake --build traced --target nexus --parallel "$(nproc)"

"$CXX" -O2 -g consumer/*.cpp -fplugin="$BUILD/lib/libNexusPlugin.so" -I"$BUILD/include" "$BUILD/lib/libnexus_rt.so" \
  -Wl,-rpath,"$BUILD/lib"
./a.out
ln -s "$BUILD" plain

# same_output ARGUMENT...: the exit status, both streams and any file named out.* agree, and the trace is well nested.
same_output() {
  local name
  for name in plain traced; do
    rm -f out.* trace.txt
    { NEXUS_OPTIONS=quiet,trace_file=trace.txt "$name/bin/nexus" "$@" 2>&1 || echo "status $?"; } > "$name.txt"
    find . -maxdepth 1 -name 'out.*' -exec cat {} + >> "$name.txt"
  done
  cmp plain.txt traced.txt
  "$BUILD/test/trace_check/check-trace" trace.txt | grep -E '^total calls=[0-9]{2,} open=0 '
}
same_output top --json checkout.pb
same_output diff checkout.pb checkout.pb
for format in pb.gz folded svg html; do same_output convert checkout.pb -o "out.$format"; done
same_output top consumer/shop.h
same_output top --no-such-option
