#!/usr/bin/env bash
# run.sh [FOLDER]: finds out why a few of a server's requests are slow. docs/slow-requests.md tells the story.
# shellcheck source=examples/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"
enter_folder server "$@"

compile "$(nexus flags --compiler)" -std=c++20 -O2 -g "$examples"/server/{main,handler}.cpp -pthread -o server
show ./server
show nexus top --mine -n 5 slow.pb
show nexus top --by request.path slow.pb
show nexus flame slow.pb -o slow.html
