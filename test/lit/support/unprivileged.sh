#!/usr/bin/env bash
# unprivileged.sh PREFIX PROGRAM [ARGUMENT...]: runs a program of this folder as a user who is not root.
set -euo pipefail
prefix=$1
shift
((EUID == 0)) || exec "$@"

# That user may not be able to reach the build folder.
stage=$(mktemp -d /tmp/nexus-test-XXXXXX)
trap 'rm -rf "$stage"' EXIT
mkdir "$stage"/{bin,lib,work}
cp "$prefix/bin/nexus" "$stage/bin"
cp "$prefix"/lib/libnexus_rt.so* "$stage/lib"
cp "$1" "$stage/work"
chown -R 65534 "$stage"
status=0
(cd "$stage/work" && LD_LIBRARY_PATH=$stage/lib setpriv --reuid=65534 --regid=65534 --clear-groups "$@") || status=$?
cp "$stage"/work/*.pb .
exit "$status"
