#!/usr/bin/env bash
# Installs what the tests need, builds, and runs them all. Arguments go to ctest: ./test/run.sh -R unit
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

./bootstrap.sh --tests
exec ctest --test-dir build --output-on-failure --no-tests=error --parallel "$(nproc)" "$@"
