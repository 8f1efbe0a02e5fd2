#!/usr/bin/env bash
# FetchContent of a git URL, with no Nexus installed or built.
# shellcheck source=test/package/common.sh
source "${BASH_SOURCE[0]%/*}/common.sh"

# From the working tree, so that changes are tested before they are committed.
git init --quiet --initial-branch=main nexus
cp -r "$SOURCE"/{CMakeLists.txt,include,plugin,runtime} nexus
git -C nexus add .
git -C nexus -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit --quiet --message=Nexus

on_its_own cmake -S consumer -B build -DNEXUS_URL="file://$PWD/nexus"
chrt --idle 0 cmake --build build --parallel "$(nproc)"
if grep -F -e "$SOURCE/" -e "$BUILD/" build/build.ninja; then fail "the build used the files above"; fi
check_consumer build/app build/_deps/nexus-build/bin/nexus
