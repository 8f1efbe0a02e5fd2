#!/usr/bin/env bash
# count_calls.sh FILES CALLS: the folder has so many profiles and so many traces, with so many calls in each kind.
# Removes them.
set -euo pipefail
profiles=(work*.pb)
traces=(trace*.txt)
ls -l --full-time "${profiles[@]}" "${traces[@]}"
((${#profiles[@]} == $1 && ${#traces[@]} == $1))
nexus top --json "${profiles[@]}" | grep -E "\"calls\": *$2[,}]"
(($(cat "${traces[@]}" | grep -c work) == 2 * $2))
rm "${profiles[@]}" "${traces[@]}"
