#!/usr/bin/env bash
# run.sh [FOLDER]: finds out what the slow requests of an Asio server waited for. docs/coroutines.md tells the story.
# It needs Debian's libasio-dev.
# shellcheck source=examples/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"
enter_folder async_server "$@"

compile "$(nexus flags --compiler)" -std=c++20 -O2 -g "$examples"/async_server/server.cpp -pthread -o server
show ./server
show nexus top --mine -n 8 slow.pb
show nexus top --by request.path slow.pb
show nexus top --by loop slow.pb
show nexus flame slow.pb -o slow.html
