#!/usr/bin/env bash
# Builds Nexus, installs its peers, measures them side by side and prints Markdown. --help lists the options.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

./bootstrap.sh --install git golang-go libbenchmark-dev "libclang-rt-{clang}-dev" libgoogle-perftools-dev libunwind8 \
  linux-perf nlohmann-json3-dev postgresql python3 tcl uftrace valgrind
./bootstrap.sh
if [[ ! -d build/bench/tracy/include ]] && command -v micromamba > /dev/null; then
  micromamba create --quiet --yes --prefix "$PWD/build/bench/tracy" --override-channels --channel conda-forge \
    --no-deps tracy-profiler-client >&2 || echo "Tracy's client could not be installed; it will be absent" >&2
fi
exec python3 test/bench/bench.py "$@"
