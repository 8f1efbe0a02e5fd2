#!/usr/bin/env bash
# run.sh [FOLDER]: traces a calculator on stderr, with other modes, and into a timeline.
# shellcheck source=examples/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"
enter_folder tracing "$@"

compile "$(nexus flags --compiler)" -std=c++20 -O2 "$examples/tracing/calculator.cpp" -o calculator
show ./calculator '2*(3+4)' '1/0'
show env NEXUS_OPTIONS='trace=none trace@calc::accept=timestamp' ./calculator 7
show env NEXUS_OPTIONS='trace_file=trace.json' ./calculator '2*(3+4)' '1/0'
show env NEXUS_OPTIONS='trace_file=trace.log trace=timestamp' ./calculator '2*(3+4)'
show nexus top trace.log
