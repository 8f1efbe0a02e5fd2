#!/usr/bin/env bash
# lit.sh BUILD [TEST...]: runs lit tests, by default those of tests.txt, against the sanitized `nexus`.
set -euo pipefail
prefix=$(realpath "$1")/sanitized
tests=("${@:2}")
((${#tests[@]} > 0)) || mapfile -t tests < <(grep -v '^#' "$(dirname "${BASH_SOURCE[0]}")/tests.txt")

# The ordinary probe and plugin beside it make a whole prefix, in which the probe finds this collector.
mkdir -p "$prefix/lib"
cp --update --no-dereference "$1"/lib/libnexus_rt* "$1"/lib/libNexusPlugin*.so "$prefix/lib"

# No test sees the collector's exit status, so findings go to files.
findings=$prefix/findings
rm -rf "$findings"
mkdir -m 777 "$findings"
status=0
ASAN_OPTIONS="log_path='$findings/asan'" UBSAN_OPTIONS="log_path='$findings/ubsan':print_stacktrace=1" \
  "$1/test/lit/run" --param "prefix=$prefix" "${tests[@]}" || status=1
for finding in "$findings"/*; do
  [[ -f $finding ]] || continue
  cat "$finding"
  status=1
done
exit "$status"
