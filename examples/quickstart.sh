#!/usr/bin/env bash
# Builds Nexus, profiles a little spell checker, prints its hottest lines and writes flamegraph.html here.
# shellcheck source=examples/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

show nexus run -std=c++20 "$(realpath --relative-base="$PWD" "$examples/quickstart/spell_check.cpp")"
