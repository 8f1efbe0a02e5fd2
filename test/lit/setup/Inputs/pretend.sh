#!/bin/bash
# Stands in for the tool that it is named after, on a pretended system in $SYSTEM. That has the lists `installed` and
# `not-offered`, of patterns, and a `log` of what was done.
tool=${0##*/}
case $tool in
  id) cat "$SYSTEM/user" ;;
  dpkg-query) sed 's/.*/installed & /' "$SYSTEM/installed" ;;
  cmake) echo "cmake $CC $CXX $*" >> "$SYSTEM/log" ;;
  npm) exit 1 ;;
  clang++*)
    major=$(cat "$0.major")
    if [[ $1 == --version ]]; then echo "clang version $major.1.0"; else echo "$(cat "$0.prefix")/lib/clang/$major"; fi
    ;;
  apt-get)
    [[ $* == *update ]] && exit
    mapfile -t packages < <(printf '%s\n' "$@" | sed '1,/^install$/d; /^-/d')
    for package in "${packages[@]}"; do
      if grep -qxEf "$SYSTEM/not-offered" <<< "$package"; then exit 100; fi
    done
    [[ $1 == --simulate ]] && exit
    for package in "${packages[@]}"; do
      echo "$package" | tee -a "$SYSTEM/installed" >> "$SYSTEM/log"
      if [[ $package =~ ^clang-([0-9]+)$ ]]; then
        "$SYSTEM/add-clang" "clang++-${BASH_REMATCH[1]}" "${BASH_REMATCH[1]}" "/usr/lib/llvm-${BASH_REMATCH[1]}"
      fi
    done
    ;;
  add-clang)
    ln -s "$(realpath "$0")" "$SYSTEM/bin/$1"
    echo "$2" > "$SYSTEM/bin/$1.major"
    echo "$3" > "$SYSTEM/bin/$1.prefix"
    ;;
esac
