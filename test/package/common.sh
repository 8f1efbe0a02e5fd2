# shellcheck shell=bash
# Sourced by each test: moves into a new folder outside the checkout, which holds a copy of the consumer project.
set -euo pipefail
: "${SOURCE:?}" "${BUILD:?}" "${LLVM:?}" "${CLANG_MAJOR:?}"

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
cp -r "$SOURCE/test/package/consumer" .
export CC=$LLVM/bin/clang CXX=$LLVM/bin/clang++ CMAKE_GENERATOR=Ninja

fail() {
  echo "$*" >&2
  exit 1
}

# unpack_into PREFIX: makes the tarball, unpacks it, and moves it there.
unpack_into() {
  cpack --config "$BUILD/CPackConfig.cmake" -G TGZ -B packed
  tar -xf packed/*.tar.gz
  mv nexus-profiler-* "$1"
}

# Runs a command, and fails if it or a process that it starts uses a file of the checkout or of its build tree.
on_its_own() {
  strace --follow-forks --seccomp-bpf --quiet=all --trace=execve,openat --signal=none --output=files.txt "$@"
  grep -q execve files.txt
  if grep -F -e "\"$SOURCE/" -e "\"$BUILD/" files.txt; then fail "$1 used the files above"; fi
}

# check_consumer PROGRAM NEXUS: the attribute and the globs all work, and the profile has samples with names.
check_consumer() {
  rm -f ./*.pb
  on_its_own "$1" 2> stderr.txt
  grep 'enter shop::operator>' stderr.txt
  "$2" top --json checkout.pb | tee top.json
  grep -q '"function": *"shop::checkout", *"calls": *3\b' top.json
  grep -q 'shop::add_up' top.json
  "$2" top --json restock.pb | grep '"calls": *1\b'
}
