#!/usr/bin/env bash
# run.sh [FOLDER]: finds out why a game drops frames. docs/frames.md tells the story.
# shellcheck source=examples/common.sh
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"
enter_folder frames "$@"

compile "$(nexus flags --compiler)" -std=c++20 -O2 -g "$examples"/frames/game.cpp -pthread -o game
show ./game
show nexus top --mine -n 4 frames.pb
show nexus top --threads --during 1 frames.pb
show nexus flame frames.pb -o frames.html
