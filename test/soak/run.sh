#!/usr/bin/env bash
# Builds Nexus, profiles one program for a long time, then kills many. --help lists the options.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

./bootstrap.sh --install python3
./bootstrap.sh
exec python3 -B test/soak/soak.py "$@"
