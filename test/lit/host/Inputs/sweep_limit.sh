#!/usr/bin/env bash
# sweep_limit.sh LETTER VALUE...: runs ./a.out under each value of that ulimit. The first must be too low for Nexus,
# and the last enough.
set -euo pipefail
letter=$1
shift

stage=$(mktemp -d /tmp/nexus-test-XXXXXX)
trap 'rm -rf "$stage"' EXIT
prefix=$(dirname "$(command -v nexus)")/..
cp a.out "$prefix/bin/nexus" "$prefix/lib/libnexus_rt.so" "$stage"
chmod 777 "$stage"
cd "$stage"

outcomes=
for value; do
  rm -f work.pb
  # Each run gets a user who has no other process.
  user=()
  [[ $letter == u ]] && user=(setpriv --reuid=$((1000000 + $$ * 64 + value)) --regid=65534 --clear-groups)
  said=$(LD_LIBRARY_PATH=. "${user[@]}" bash -c "ulimit -$letter $value && exec ./a.out" 2>&1)
  printf 'ulimit -%s %s:\n%s\n' "$letter" "$value" "$said"
  [[ $said == *'ran on'* ]]
  (($(grep -vc '^nexus: ' <<< "$said") == 1))
  causes=$(grep -c "(ulimit -$letter" <<< "$said" || true)
  if [[ -f work.pb ]]; then
    ((causes <= 1))
    outcomes+=w
  else
    ((causes == 1 && $(wc -l <<< "$said") == 2))
    outcomes+=r
  fi
done
[[ $outcomes == r*w ]]
