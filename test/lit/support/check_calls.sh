#!/usr/bin/env bash
# %{check_calls} SOURCE [COMPILER FLAG...]: builds SOURCE at -O0 and -O2 and runs it; without a compiler, runs ./a.out.
# The profiles and the trace must each count exactly what the source's "// calls: COUNT NAME" comments say, where
# @LINE is the comment's line. The source's CHECK lines, if any, are matched against the trace, less its thread ids.
set -euo pipefail
check_trace=$1 python=$2 source=$3
shift 3

awk 'sub(/.*\/\/ calls: /, "") { gsub(/@LINE/, "@" NR); print }' "$source" | sort > expected.txt
test -s expected.txt
# In a trace, overloads share their name.
sed -E '/operator\(\)$/! s/\([a-z, ]*\)$//' expected.txt |
  awk '{ n = $1; sub(/^[0-9]+ /, ""); sum[$0] += n } END { for (name in sum) print sum[name], name }' |
  sort > expected-in-trace.txt

run_and_check() {
  rm -f ./*.pb
  NEXUS_OPTIONS="quiet trace=emit" ./a.out 2> trace.txt || { cat trace.txt >&2; exit 1; }
  "$python" "${BASH_SOURCE[0]%/*}/calls.py" ./*.pb | sort | diff -u expected.txt - >&2
  # A trace has a slice for each running stretch of a coroutine.
  "$check_trace" trace.txt | awk -F '[= ]' '/^calls=/ { n = $2 - $6; sub(/.* function=/, ""); print n, $0 }' |
    sort | diff -u expected-in-trace.txt - >&2
  if grep -q '// CHECK' "$source"; then
    sed 's/^\[[0-9]*\]//' trace.txt | FileCheck --match-full-lines --strict-whitespace "$source"
  fi
}

if (($# == 0)); then
  run_and_check
  exit
fi
for level in -O0 "-O2 -g"; do
  echo "with $level" >&2
  # shellcheck disable=SC2086 # the level may be two flags
  "$1" "$source" $level -Wall -Wextra -Werror -fplugin-arg-nexus-debug=verify,deterministic "${@:2}"
  run_and_check
done
