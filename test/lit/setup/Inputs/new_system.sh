#!/usr/bin/env bash
# new_system.sh [PATTERN...]: makes a bare Debian in $SYSTEM, whose apt offers all packages but these.
set -eu
pretend=$(realpath "${0%/*}/pretend.sh")
rm -rf "$SYSTEM"
mkdir -p "$SYSTEM/bin"
cd "$SYSTEM"
for tool in bash cat dirname echo env grep ln nproc realpath rm sed tee tr xargs; do ln -s "$(type -P "$tool")" bin; done
for tool in apt-get cmake dpkg-query id npm; do ln -s "$pretend" "bin/$tool"; done
ln -s "$pretend" add-clang
echo 0 > user
echo base-files > installed
printf '%s\n' none "$@" > not-offered
touch log
