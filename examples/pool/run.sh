#!/usr/bin/env bash
# run.sh [FOLDER]: finds out what a request's future was waiting for. docs/waits.md tells the story.
# shellcheck source=examples/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"
enter_folder pool "$@"

compile "$(nexus flags --compiler)" -std=c++20 -O2 -g "$examples"/pool/main.cpp -pthread -o pool
show ./pool
show nexus top --mine -n 4 slow.pb
show nexus flame slow.pb -o slow.html
