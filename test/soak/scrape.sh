#!/usr/bin/env bash
# Builds Nexus, and scrapes one program for a long time. --help lists the options.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

./bootstrap.sh --install python3
./bootstrap.sh
exec python3 -B test/soak/scrape.py "$@"
