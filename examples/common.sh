# shellcheck shell=bash
# What the example scripts share. They use the Nexus under NEXUS_PREFIX if that is set, and else build this checkout.
set -euo pipefail

examples=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
if [[ -z ${NEXUS_PREFIX-} ]]; then
  "$examples/../bootstrap.sh"
  NEXUS_PREFIX=$examples/../build
fi
PATH=$(realpath "$NEXUS_PREFIX")/bin:$PATH

# Prints a command, then runs it.
show() {
  printf '\n$ %s\n' "$*" >&2
  "$@"
}

# compile COMPILER ARGUMENTS...
compile() {
  local flags
  flags=$(nexus flags)
  printf '\n$ %s %s\n' "$*" "\$(nexus flags)" >&2
  # The flags come quoted for a shell, since a path may hold spaces.
  eval '"$@"' "$flags"
}

# enter_folder NAME [FOLDER]: goes where the example's files are to be, by default build/examples/NAME.
enter_folder() {
  local folder=${2:-$examples/../build/examples/$1}
  mkdir -p "$folder"
  cd "$folder"
  printf 'The files are in %s\n' "$PWD" >&2
}
