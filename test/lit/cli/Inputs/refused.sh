#!/bin/sh
# refused.sh PATTERN COMMAND...
pattern=$1
shift
"$@" > refused.out 2> refused.err
status=$?
[ $status -eq 2 ] && [ ! -s refused.out ] && [ "$(wc -l < refused.err)" -eq 1 ] &&
  grep -q -e "^nexus: $pattern" refused.err && exit 0
echo "expected exit 2 and one line with '$pattern'; got exit $status and:" >&2
cat refused.out refused.err >&2
exit 1
