"""judge_phases.py PHASES PROFILE: each line of PHASES is a function with its start and end since the epoch.

The profile must have the function's time between them, and two ranges that split the run must add up to it.
"""

import json
import re
import subprocess
import sys
from datetime import datetime

MS = 1_000_000
phases_file, profile = sys.argv[1:]


def top(*options):
    return json.loads(subprocess.check_output(["nexus", "top", "--json", *options, profile]))


def time_of(name, report):
    """A wait for a CPU has the stack of the thread's next sample, which may be that of the next phase."""
    row = next((row for row in report["functions"] if row["name"] == name), {"total": 0})
    return row.get("blocked", 0) if name == "sleeps" else row["total"] - row.get("blocked", 0)


def start_of_profile():
    raw = subprocess.check_output(["go", "tool", "pprof", "-raw", "-symbolize=none", profile], text=True)
    seconds, fraction, zone = re.search(r"^Time: (\S+ [\d:]+)\.?(\d*) (\S+)", raw, re.MULTILINE).groups()
    whole = datetime.strptime(seconds + zone, "%Y-%m-%d %H:%M:%S%z").timestamp()
    return int(whole) * 10**9 + int(fraction.ljust(9, "0"))


origin = start_of_profile()
whole = top()
# Without perf events a sample stands for a tick, which may be 10 ms.
margin = 2 * MS if whole["rate_hz"] >= 500 else 10 * MS
with open(phases_file) as lines:
    for name, *edges in map(str.split, lines):
        start, end = (int(edge) - origin for edge in edges)
        assert start > -margin, (name, start)
        inside = time_of(name, top("--from", f"{max(start - margin, 0)}ns", "--to", f"{end + margin}ns"))
        # A thread that has woken may wait for a CPU before it goes on.
        assert inside > 50 * MS and time_of(name, whole) - inside <= (MS if name == "sleeps" else 0), (name, inside)
        before, after = top("--to", f"{end}ns"), top("--from", f"{end}ns")
        assert all(before[key] + after[key] == whole[key] for key in ("total", "samples")), name
