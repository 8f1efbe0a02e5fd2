#!/usr/bin/env bash
# test/fuzz/run.sh NAME [SECONDS]: fuzzes for five minutes, starting from corpus/NAME/.
# New inputs and findings go to build/fuzz/NAME/. Add a finding to the corpus once it is fixed.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

name=${1-}
if [[ ! -f test/fuzz/${name}_fuzzer.cpp ]]; then
  echo "usage: test/fuzz/run.sh NAME [SECONDS], where NAME is one of: $(cd test/fuzz/corpus && echo *)" >&2
  exit 2
fi
[[ -x build/test/sanitized/build.sh ]] || ./bootstrap.sh --tests
cmake -B build > /dev/null # Brings that script up to date.
build/test/sanitized/build.sh -O2 "${name}_fuzzer"
mkdir -p "build/fuzz/$name/corpus"
exec "build/sanitized-O2/bin/${name}_fuzzer" -max_total_time="${2:-300}" -timeout=10 \
  -artifact_prefix="build/fuzz/$name/" "build/fuzz/$name/corpus" "test/fuzz/corpus/$name"
