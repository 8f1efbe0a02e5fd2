#!/usr/bin/env bash
# as_nobody.sh SCRIPT [ARGUMENT...]: runs a Python script of this folder as a user who is not root, beside a copy of ./a.out.
set -euo pipefail
inputs=$(dirname "${BASH_SOURCE[0]}")
((EUID == 0)) || exec python3 -B "$inputs/$1" "${@:2}"

# That user may not be able to reach the build folder, nor root's own Python.
stage=$(mktemp -d /tmp/nexus-test-XXXXXX)
trap 'rm -rf "$stage"' EXIT
cp "$(command -v nexus)" "$inputs"/*.py "$stage"
[[ ! -e a.out ]] || cp a.out "$stage"
chown -R 65534 "$stage"
(cd "$stage" && PATH=$stage:/usr/bin:/bin setpriv --reuid=65534 --regid=65534 --clear-groups python3 -B "$@")
cp "$stage"/{attached.pb,truth,errors} .
